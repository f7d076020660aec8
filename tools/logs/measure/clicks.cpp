#include "tools/logs/measure/clicks.hpp"

#include <algorithm>
#include <cmath>

namespace cued::logs {

void ClickFinder::add(const Slice& slice) {
    for (int i = 0; i < slice.frames; ++i) {
        const Frame frame = slice.start + i;
        for (int channel = 0; channel < slice.channels; ++channel) {
            const float sample = slice.interleaved[i * slice.channels + channel];
            const float size = std::abs(sample - std::exchange(previous_[channel], sample));
            if (size > cells_.back().size) cells_.back() = {frame, size};
            if (size > steepest_.size && frame >= from_ && frame < to_) steepest_ = {frame, size};
        }
        if ((frame + 1) % cellFrames_ == 0) closeCell();
    }
}

void ClickFinder::finish() {
    for (std::size_t i = 0; i <= reach; ++i) closeCell();
}

void ClickFinder::closeCell() {
    const Step& middle = cells_[reach];
    if (!firstClick_ && middle.size > smallestClick && middle.frame >= from_ && middle.frame < to_) {
        const auto farGentler = [&](const Step& other) { return other.size * contrast < middle.size; };
        const std::span cells{cells_};
        if (std::ranges::all_of(cells.first(reach - ringing), farGentler) &&
            std::ranges::all_of(cells.last(reach - ringing), farGentler))
            firstClick_ = middle;
    }
    std::shift_left(cells_.begin(), cells_.end(), 1);
    cells_.back() = {};
}

}  // namespace cued::logs
