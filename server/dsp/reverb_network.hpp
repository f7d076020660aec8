#pragma once

#include <array>
#include <span>
#include <vector>

#include "server/dsp/kernels.hpp"

namespace cued::dsp {

// Written and read `blockStep` frames at a time.
class DelayLine {
public:
    // Each read may go on for `overrun` frames past its step.
    explicit DelayLine(int longestDelay = 0, int overrun = 0);

    // The frames from `delay` before the step that is to be written next.
    const float* read(int delay) const noexcept {
        return &frames_[next_ - delay + (next_ < delay ? length_ : 0)];
    }
    void write(const float* step) noexcept;

private:
    int length_;
    int next_ = 0;
    std::vector<float> frames_;  // the ring, then its start again, so that no read has to wrap
};

// A feedback delay network behind a chain of all-pass filters. No delay is shorter than a step, so a whole
// step is computed at once.
class ReverbNetwork {
public:
    static constexpr int lineCount = 16;

    // What one line does to the sound on each lap.
    struct Lap {
        float input = 0;
        float plain = 0;
        float dulled = 0;
    };
    using Laps = std::array<Lap, lineCount>;

    struct Loop {
        int delay = 0;
        DelayLine line;
    };

    explicit ReverbNetwork(int rate);

    Laps lapsFor(float decayMs, float damping) const noexcept;
    // The longest that a sound can take to show at the outputs.
    int transitFrames() const noexcept;
    // One step, written to the outputs from frame `first`. Overwrites `input`.
    void step(float* input, const Laps& from, const Laps& to, std::span<Plane> outputs, int first) noexcept;

private:
    int rate_;
    std::vector<float> dulling_;  // a short symmetric lowpass
    std::array<Loop, 4> diffusers_;
    std::array<Loop, lineCount> lines_;
};

}  // namespace cued::dsp
