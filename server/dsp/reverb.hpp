#pragma once

#include <memory>
#include <span>

#include "server/dsp/kernels.hpp"

namespace cued::dsp {

struct Room {
    float decayMs = 1500;   // to -60 dB, at low and middle frequencies
    float damping = 0.5F;   // 0 to 1: how much sooner the treble dies
    float predelayMs = 20;  // up to 200
};

// One stage's reverberation. Built on the control thread, then used by the audio thread alone.
// Undamped, it gives each output about as much power as it is sent, whatever the decay time.
class Reverb {
public:
    Reverb(int rate, int block, const Room& room);
    ~Reverb();

    // Takes at least 30 ms while it rings, and no time while it is silent.
    void morphTo(const Room& room, int frames) noexcept;
    // False once the tail has died away, and until something is sent again: it then costs nothing.
    bool ringing() const noexcept;

    // For the renderer: any number of sends, then one block of outputs, which are unlike each other.
    void send(const float* mono, Ramp level) noexcept;
    void render(std::span<Plane> outputs) noexcept;

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace cued::dsp
