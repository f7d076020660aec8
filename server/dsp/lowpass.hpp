#pragma once

#include <array>

#include "server/dsp/kernels.hpp"

namespace cued::dsp {

// One voice's second-order Butterworth filter. A cut-off of 0, or near half the rate, leaves it open.
class Lowpass {
public:
    using Memory = std::array<float, 2>;

    // At rest, with the cut-off already in place.
    void start(float hz, int rate) noexcept;
    void glideTo(float hz, int rate) noexcept;
    // The filtered signal, in `out`; or `in` itself while the filter is open.
    Signal process(const Signal& in, Planes& out, int frames, int glideBlocks) noexcept;

    float hz() const noexcept { return hz_; }
    bool open() const noexcept { return closure_.value == 0; }
    bool ringing() const noexcept;

private:
    float hz_ = 0;
    // The inverse square root of the warped cut-off, so 0 is no filter at all. Gliding in these terms changes
    // the phase gently at both ends of the range.
    float wantedClosure_ = 0;
    Glide closure_;
    std::array<Memory, maxChannels> memory_{};
};

}  // namespace cued::dsp
