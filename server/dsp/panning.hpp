#pragma once

#include <array>

#include "server/dsp/voicing.hpp"

// The laws that share a sound among the speakers, which are in WAV order.
namespace cued::dsp {

using SpeakerGains = std::array<float, maxChannels>;

int speakerCount(Layout layout) noexcept;

// For a mono signal on any route.
SpeakerGains pointGains(Layout layout, const Voicing& voicing) noexcept;

// For one channel of an unpositioned signal.
SpeakerGains bedGains(Layout layout, int channels, int channel, float pan) noexcept;

// One channel's part in a mix down to mono.
float monoShare(int channels, int channel) noexcept;

}  // namespace cued::dsp
