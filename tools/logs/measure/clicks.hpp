#pragma once

#include "tools/logs/measure/analysis.hpp"

namespace cued::logs {

// The steepest step between two samples of a channel, in one millisecond.
struct Step {
    Frame frame = 0;
    float size = 0;
};

// A click is a step that stands alone: far steeper than any in the 25 ms on either side of it. The edges of
// a square wave, and the attack of a noise, have neighbours like themselves.
class ClickFinder {
public:
    static constexpr float smallestClick = 0.01F;

    // Looks between two frames, but must be given the slices around them too.
    ClickFinder(int rate, Frame from, Frame to) : cellFrames_{rate / 1000}, from_{from}, to_{to} {}

    void add(const Slice& slice);
    void finish();

    const std::optional<Step>& firstClick() const { return firstClick_; }
    const Step& steepest() const { return steepest_; }

private:
    static constexpr std::size_t reach = 25;
    static constexpr std::size_t ringing = 2;  // the cells on either side that belong to the click itself
    static constexpr float contrast = 4;

    void closeCell();

    int cellFrames_;
    Frame from_;
    Frame to_;
    std::array<float, dsp::maxChannels> previous_{};
    std::array<Step, 2 * reach + 1> cells_{};  // the last is being filled
    std::optional<Step> firstClick_;
    Step steepest_;
};

}  // namespace cued::logs
