#pragma once

#include <array>
#include <cstdint>

#include "server/dsp/binaural.hpp"
#include "server/dsp/glide.hpp"
#include "server/dsp/lowpass.hpp"
#include "server/dsp/panning.hpp"

namespace cued::dsp {

// The ways in which a voice reaches the output.
enum class Feed : std::uint8_t {
    point,  // one channel, with a gain for each speaker
    bed,    // several channels, each to its own speakers
    ears,   // one channel, through the head
};

// What the renderer remembers of one mixed voice. The caller owns it, calls reset() before each new use, and
// leaves the fields alone. It must stay where it is until the block is finished.
// A plainly panned voice touches only the first cache line.
struct alignas(64) Strip {
    void reset() noexcept { started = false; }

    bool started = false;
    bool filtering = false;
    bool sending = false;
    bool changingFeed = false;
    Feed feed = Feed::point;
    Route route = Route::direct;
    std::uint8_t channels = 1;
    Direction direction;
    float pan = 0;
    int moveBlocksLeft = 0;
    float lastGain = 0;
    SpeakerGains speakers{};

    float bedPan = 0;
    std::array<Glide, 3> feedShares{};
    Glide send;
    Lowpass lowpass;
    Ears ears;
};

}  // namespace cued::dsp
