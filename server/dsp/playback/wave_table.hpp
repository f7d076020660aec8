#pragma once

#include <vector>

#include "server/dsp/playback/tone.hpp"

namespace cued::dsp {

// One cycle of a wave, cut off at some harmonic, as a polynomial for each of its equal segments. There are
// two segments for each harmonic, so at any pitch that does not alias a frame moves less than one segment.
struct WaveTable {
    static constexpr int terms = 7;
    // A row goes on into the next cycle for this long, so that a vector can be loaded from any segment.
    static constexpr int overlap = 16;

    int segments;
    // A row for each power of the place within a segment, which runs from -0.5 to 0.5.
    std::vector<float> coefficients;
};

// In order of size. Built at the first call for each wave, and kept.
const std::vector<WaveTable>& waveTables(Waveform wave);

}  // namespace cued::dsp
