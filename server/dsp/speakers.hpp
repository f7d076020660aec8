#pragma once

#include <array>
#include <cstdint>

#include "server/dsp/signal.hpp"

// A namespace of its own, as `Speaker` indexes arrays and so is not a scoped enum.
namespace cued::dsp::speakers {

// Numbered as the outputs of 7.1.
enum Speaker : std::uint8_t {
    left,
    right,
    centre,
    lfe,
    backLeft,
    backRight,
    sideLeft,
    sideRight,
    backCentre
};

// What each channel of a signal is meant for, by the number of channels.
inline constexpr std::array<std::array<Speaker, maxChannels>, maxChannels> channelRoles{{
    {centre},
    {left, right},
    {left, right, centre},
    {left, right, sideLeft, sideRight},
    {left, right, centre, sideLeft, sideRight},
    {left, right, centre, lfe, sideLeft, sideRight},
    {left, right, centre, lfe, backCentre, sideLeft, sideRight},
    {left, right, centre, lfe, backLeft, backRight, sideLeft, sideRight},
}};

}  // namespace cued::dsp::speakers
