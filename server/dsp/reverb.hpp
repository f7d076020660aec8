#pragma once

#include <memory>

namespace cued::dsp {

struct Room {
    float decayMs = 1500;   // to -60 dB, at low and middle frequencies
    float damping = 0.5F;   // 0 to 1: how much sooner the treble dies
    float predelayMs = 20;  // up to 200
};

// One stage's reverberation. Built on the control thread, then used by the audio thread alone.
class Reverb {
public:
    Reverb(int rate, int block, const Room& room);
    ~Reverb();

    void morphTo(const Room& room, int frames) noexcept;
    // False once the tail has died away, and until something is sent again: it then costs nothing.
    bool ringing() const noexcept;

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace cued::dsp
