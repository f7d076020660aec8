#pragma once

#include <cstdint>

#include "server/dsp/signal.hpp"

namespace cued::dsp {

class Reverb;

enum class Layout : std::uint8_t { headphones, stereo, surround51, surround71 };

enum class Route : std::uint8_t {
    direct,      // unpositioned: `pan` applies, and the signal may have any number of channels
    hrtf,        // mono, from `direction`; panned over the speakers where the layout is not headphones
    equalPower,  // mono, from `direction`, by Web Audio's law (over all the speakers of a surround layout)
    planar,      // mono, equal-power by `pan`
};

// A unit vector as the listener sees it (+x right, +y up, -z ahead), or zero for a sound on the listener.
struct Direction {
    float x = 0;
    float y = 0;
    float z = 0;
    bool operator==(const Direction&) const = default;
};

// How one voice should sound in this block. `gain` is followed exactly. The rest are targets, which a new
// strip takes at once and a running one reaches smoothly within 25 ms, a change of route included.
struct Voicing {
    Gain gain;
    Route route = Route::direct;
    Direction direction;
    float pan = 0;
    float lowpassHz = 0;  // 0: no filter
    float send = 0;
    Reverb* reverb = nullptr;
};

}  // namespace cued::dsp
