#pragma once

#include "server/dsp/playback/scratch.hpp"
#include "server/dsp/sound.hpp"

namespace cued::dsp {

// One channel of a recording, or all of them mixed down.
struct Track {
    const Sound& sound;
    bool looping;
    int channel;
    bool mixedDown;
};

// Audio thread. Reads `frames` of the track along `path`, wrapping it if the track loops.
void varispeed(const Track& track, const Path& path, int frames, float* out, Scratch& scratch) noexcept;

}  // namespace cued::dsp
