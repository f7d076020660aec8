#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "server/dsp/signal.hpp"

namespace cued::dsp {

enum class Waveform : std::uint8_t { sine, square, sawtooth, triangle };

struct Tone {
    Waveform wave = Waveform::sine;
    double freq = 0;
    double freqTo = 0;
    double durationMs = 0;
    double gain = 0;
};

// Something to play, at the output rate: a tone, a decoded clip or a stream. Any number of voices share one.
class Sound {
public:
    int channels() const noexcept;
    // The length when played once at speed 1.
    Frame frames() const noexcept;
    bool streamed() const noexcept;
};

// Quick enough for the control thread.
std::shared_ptr<const Sound> synthesize(const Tone& tone, int rate);

}  // namespace cued::dsp
