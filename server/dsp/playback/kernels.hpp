#pragma once

#include <span>

#include "server/dsp/playback/path.hpp"
#include "server/dsp/playback/wave_table.hpp"

// The vector loops behind a playhead. Each may read and write up to `overrun` floats past its buffers' ends.
namespace cued::dsp {

inline constexpr int interpolationReach = 4;

// Position 0 on the path is source[interpolationReach - 1].
void interpolate(const float* source, const Path& path, int frames, float* out) noexcept;

// out[i] = the sum of taps[k] × source[i + k].
void convolve(const float* source, std::span<const float> taps, int frames, float* out) noexcept;

// These two keep within their buffers, and give the same bits on every CPU.
void widen(const std::int16_t* source, int count, float* out) noexcept;
void deinterleave(const float* source, int pairs, float* even, float* odd) noexcept;

void accumulate(const float* source, float weight, int frames, float* sum) noexcept;

// A straight crossfade over at most one block. `out` may be either input.
void blend(const float* from, const float* to, int frames, float* out) noexcept;

// gain × (1 + growth)^frame.
struct Envelope {
    float gain = 0;
    float growth = 0;
};

// The path counts segments. It must move less than one a frame, unless the table has only two.
void oscillate(const WaveTable& table, const Path& path, const Envelope& envelope, int frames,
               float* out) noexcept;

}  // namespace cued::dsp
