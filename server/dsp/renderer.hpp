#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "server/dsp/head.hpp"
#include "server/dsp/reverb.hpp"
#include "server/dsp/signal.hpp"

namespace cued::dsp {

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

// What the renderer remembers of one mixed voice. The caller owns it, and calls reset() before each new use.
struct Strip {
    void reset() noexcept;
};

// Turns voices into the output's channels. After construction, audio thread only: nothing here allocates.
// A block is begin(), any number of mix() and ringOut(), addReverb() for each reverb, then finish().
class Renderer {
public:
    Renderer(int rate, int block, Layout layout, std::shared_ptr<const Head> head);
    ~Renderer();

    int channels() const noexcept;
    // How many frames the limiter delays the output.
    int latency() const noexcept;
    // How long a voice on this route still sounds after its last sample.
    int tailFrames(Route route) const noexcept;

    void begin() noexcept;
    // Has finished with `signal` when it returns.
    void mix(Strip& strip, const Signal& signal, const Voicing& voicing) noexcept;
    // Plays what an ended voice left in its strip, once a block from the next block on. False when the strip
    // has nothing more, and may be reused at once.
    bool ringOut(Strip& strip) noexcept;
    void addReverb(Reverb& reverb, const Gain& gain) noexcept;
    // Returns the limiter's lowest gain in this block: exactly 1 unless the mix overloaded.
    float finish(std::span<float> interleaved) noexcept;

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace cued::dsp
