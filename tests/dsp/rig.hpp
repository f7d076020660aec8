#pragma once

#include <functional>
#include <vector>

#include "server/dsp/renderer.hpp"
#include "tests/support/measure.hpp"

namespace cued::test {

struct RigSetup {
    int rate = 48000;
    int block = 256;
    dsp::Layout layout = dsp::Layout::headphones;
    std::shared_ptr<const dsp::Head> head;  // by default the built-in one
};

struct RigVoice {
    std::vector<Samples> channels;
    std::function<dsp::Voicing(double ms)> voicingAt;  // asked at the start of each block
    int firstBlock = 0;
};

// Drives a renderer as the mixer does. A voice whose samples have run out is rung out.
struct Rig {
    explicit Rig(const RigSetup& rigSetup = {});

    // With the limiter's delay removed.
    Audio render(const std::vector<RigVoice>& voices, double ms);
    // One voice that never changes, for as long as it lasts and `tailMs` more.
    Audio render(const std::vector<Samples>& channels, const dsp::Voicing& voicing, double tailMs = 0);

    RigSetup setup;
    dsp::Renderer renderer;
    dsp::Reverb* reverb = nullptr;
    std::function<void(double ms)> beforeBlock;
    float lowestLimiterGain = 1;
};

inline constexpr dsp::Gain unity{1, 1};
// The 100 Hz tone at 0.5 steps by 0.0065 of itself; anything above this is a click.
inline constexpr double clickStep = 0.01;

Samples lowTone(double ms, int rate = 48000);
// Clockwise from straight ahead.
dsp::Direction towards(double azimuthDeg, double elevationDeg = 0);
std::function<dsp::Voicing(double)> always(const dsp::Voicing& voicing);

}  // namespace cued::test
