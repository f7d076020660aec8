#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "server/dsp/kernels.hpp"

namespace cued::dsp {

// Keeps the output within ±1 by turning all channels down together, just ahead of each peak.
class Limiter {
public:
    Limiter(int rate, int block, int channels);

    int latency() const noexcept { return lookAhead_; }
    // Returns the lowest gain in the block. Samples that are not finite become silence.
    float process(const Planes& mix, std::span<float> interleaved) noexcept;

private:
    // The logarithm of 1 / gain. Fixed point, so that running sums return to exactly 0.
    using Cut = std::int64_t;

    class MovingAverage {
    public:
        explicit MovingAverage(int length) : recent_(length) {}
        Cut next(Cut cut) noexcept;
        bool empty() const noexcept { return sum_ == 0; }

    private:
        std::vector<Cut> recent_;
        std::size_t oldest_ = 0;
        Cut sum_ = 0;
    };

    bool resting() const noexcept;
    Cut hold(float peak) noexcept;
    Cut release(Cut held) noexcept;
    float limit(std::span<float> interleaved) noexcept;

    int block_;
    int channels_;
    int lookAhead_;
    int holdFrames_;
    int releaseFrames_;
    std::vector<float> delayed_;  // interleaved: the look-ahead, then the block

    // The highest peaks of this stretch of `holdFrames_` and of the last one.
    float stretchPeak_ = 1;
    Cut stretchCut_ = 0;
    Cut lastStretchCut_ = 0;
    int stretchFrames_ = 0;

    Cut cut_ = 0;
    Cut releaseStep_ = 0;
    MovingAverage firstSmoother_;
    MovingAverage secondSmoother_;
};

}  // namespace cued::dsp
