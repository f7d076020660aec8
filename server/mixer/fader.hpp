#pragma once

#include <span>

#include "server/mixer/block.hpp"
#include "server/mixer/level.hpp"

namespace cued::mixer {

// The control thread fills in the first part, and may read the outcome once it has the notice.
struct Fade {
    void* owner = nullptr;
    std::span<const float> curve;  // evenly spaced, each from 0 to 1
    float to = 0;
    double frames = 0;
    bool stops = false;

    Frame start = 0;
    float from = 0;
    double progress = 0;
    Notice notice;

    bool completed = false;
    float reached = 0;
};

// A volume, and the fade that may be moving it. Audio thread.
class Fader {
public:
    float value() const { return value_; }
    const Fade* fade() const { return fade_; }
    // Only before the mixer has the fader.
    void preset(float value) { value_ = value; }

    void set(float value, const Block& block);
    void begin(Fade& fade, Frame start, const Block& block);
    void cancel(const Block& block) { end(false, block.start, block); }

    struct Step {
        Level level;
        bool stopped = false;  // a stopping fade has reached silence
    };
    Step step(const Block& block, double timeScale) {
        return fade_ == nullptr ? Step{value_} : stepFade(block, timeScale);
    }

private:
    Step stepFade(const Block& block, double timeScale);
    void end(bool completed, Frame frame, const Block& block);

    Fade* fade_ = nullptr;
    float value_ = 1;
};

}  // namespace cued::mixer
