#pragma once

#include <array>
#include <cstdint>
#include <span>

// The windowed sincs behind changes of speed.
namespace cued::dsp {

// After this the audio thread may call the rest.
void buildSincFilters() noexcept;

inline constexpr int halfBandReach = 31;
inline constexpr int longestLowpassReach = 23;

struct SpeedFilter {
    int reach;  // taps on either side of the middle one
    std::array<float, 2 * longestLowpassReach + 1> storage;

    std::span<const float> taps() const { return std::span{storage}.first(2 * reach + 1); }
};

// Removes what would alias at `speed`, which is above 1 and at most 2.
const SpeedFilter& lowpassFor(double speed) noexcept;

// The taps at odd distances from the middle of a filter that cuts off at half of Nyquist.
std::span<const float> halfBandTaps() noexcept;

inline constexpr int shiftReach = 12;
using ShiftTaps = std::array<float, std::size_t{2} * shiftReach>;

// Weights for the frames from 1 - shiftReach to shiftReach, which give the value at fraction / 2^32.
ShiftTaps shiftTaps(std::uint32_t fraction) noexcept;

}  // namespace cued::dsp
