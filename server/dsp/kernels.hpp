#pragma once

#include <array>

#include "server/dsp/glide.hpp"
#include "server/dsp/signal.hpp"

// Vector loops over one block. Inputs need not be aligned, and may be the output.
namespace cued::dsp {

struct alignas(64) Plane : std::array<float, maxBlock> {};
using Planes = std::array<Plane, maxChannels>;

void applyGain(const float* in, const Gain& gain, float* out, int frames) noexcept;
void addScaled(const float* in, Ramp gain, Plane& out, int frames) noexcept;
// Adds to `pair[0]` and `pair[1]`.
void addToPair(const float* in, Ramp first, Ramp second, Plane* pair, int frames) noexcept;
// False also if any sample is not a number.
bool allWithin(const float* in, float limit, int frames) noexcept;

}  // namespace cued::dsp
