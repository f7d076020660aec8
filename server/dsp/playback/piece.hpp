#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <memory_resource>

#include "server/dsp/playback/path.hpp"

namespace cued::dsp {

// Kernels work in whole groups of vectors, so they may read and write this many floats past a buffer's end.
inline constexpr int overrun = 128;

// A stretch of a recording, one plane after another.
class Piece {
public:
    Piece() = default;
    // The samples are left for the caller to write.
    Piece(int channels, Range range, std::pmr::memory_resource& memory)
        : range_(range),
          channels_(channels),
          samples_(static_cast<float*>(memory.allocate(bytesFor(channels, range))),
                   {&memory, bytesFor(channels, range)}) {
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
    struct Release {
        std::pmr::memory_resource* memory;
        std::size_t bytes;
        void operator()(float* samples) const { memory->deallocate(samples, bytes); }
    };

    Range range_;
    int channels_ = 0;
    std::unique_ptr<float, Release> samples_;
};

}  // namespace cued::dsp
