#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>

#include "server/dsp/playback/path.hpp"

namespace cued::dsp {

// Kernels work in whole groups of vectors, so they may read and write this many floats past a buffer's end.
inline constexpr int overrun = 128;

// A stretch of a recording, one plane after another.
class Piece {
public:
    Piece() = default;
    // The samples are left for the caller to write.
    Piece(int channels, Range range)
        : range_(range),
          channels_(channels),
          samples_(std::make_unique_for_overwrite<float[]>(bytesFor(channels, range) / sizeof(float))) {
        std::fill_n(plane(channels), overrun, 0.0F);
    }

    static std::size_t bytesFor(int channels, Range range) {
        return (channels * range.size() + overrun) * sizeof(float);
    }

    int channels() const noexcept { return channels_; }
    Range range() const noexcept { return range_; }
    float* plane(int channel) noexcept { return samples_.get() + channel * range_.size(); }
    const float* at(int channel, Frame frame) const noexcept {
        return samples_.get() + channel * range_.size() + (frame - range_.first);
    }

    // Writes what it holds of `wanted` to `out`, whose first float stands for frame `outFirst`.
    void copy(int channel, Range wanted, float* out, Frame outFirst) const noexcept {
        const Range held = wanted.within(range_);
        if (!held.empty()) std::copy_n(at(channel, held.first), held.size(), out + (held.first - outFirst));
    }

private:
    Range range_;
    int channels_ = 0;
    std::unique_ptr<float[]> samples_;
};

}  // namespace cued::dsp
