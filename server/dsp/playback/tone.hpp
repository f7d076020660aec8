#pragma once

#include <cstdint>

namespace cued::dsp {

enum class Waveform : std::uint8_t { sine, square, sawtooth, triangle };

struct Tone {
    Waveform wave = Waveform::sine;
    double freq = 0;
    double freqTo = 0;
    double durationMs = 0;
    double gain = 0;
};

}  // namespace cued::dsp
