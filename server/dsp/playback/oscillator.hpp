#pragma once

#include <cstdint>
#include <vector>

#include "server/dsp/playback/path.hpp"
#include "server/dsp/playback/scratch.hpp"
#include "server/dsp/playback/tone.hpp"

namespace cued::dsp {

struct Envelope;
struct WaveTable;

// Plays a tone. It has no state: the phase follows from the position, so it can start anywhere.
class Oscillator {
public:
    Oscillator(const Tone& tone, int rate, Frame frames);

    // Audio thread. The one-shot, which sweeps and decays.
    void sweep(const Path& path, int frames, float* out, Scratch& scratch) const noexcept;
    // Audio thread. The loop, `travelled` from its start.
    void hold(LongFixed travelled, const Path& path, int frames, float* out, Scratch& scratch) const noexcept;

private:
    // A block's phase in cycles, and its pitch at either end in cycles per frame.
    struct Glissando {
        double phase;
        double from;
        double to;
    };

    // Null when even the fundamental would alias.
    const WaveTable* tableFor(double pitch, double ceiling) const noexcept;
    void play(Glissando pitch, const Envelope& envelope, int frames, float* out,
              Scratch& scratch) const noexcept;

    const std::vector<WaveTable>* tables_;
    double pitch_;              // cycles per frame
    double pitchSlope_;         // per frame
    std::uint64_t exactPitch_;  // in 2^-64 of a cycle, for a loop's phase after days
    float gain_;
    double decay_;  // of the gain's logarithm, per frame
};

}  // namespace cued::dsp
