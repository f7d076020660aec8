#pragma once

#include <memory>
#include <span>

#include "server/dsp/head.hpp"
#include "server/dsp/reverb.hpp"
#include "server/dsp/signal.hpp"
#include "server/dsp/strip.hpp"
#include "server/dsp/voicing.hpp"

namespace cued::dsp {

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
    // Has finished with `signal` when it returns. A positioned route mixes several channels to mono itself,
    // so a voice that began on the direct route should keep its channels, and moves over without a step.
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
