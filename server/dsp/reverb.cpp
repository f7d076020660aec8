#include "server/dsp/reverb.hpp"

#include <algorithm>

#include "server/dsp/reverb_network.hpp"

namespace cued::dsp {
namespace {

constexpr int longestPredelayMs = 200;
constexpr int shortestMorphMs = 30;
constexpr float quietestTail = 1e-6F;
constexpr float loudestSend = 1e6F;

Room withinLimits(const Room& room) {
    return {std::clamp(room.decayMs, 50.0F, 100'000.0F), std::clamp(room.damping, 0.0F, 1.0F),
            std::clamp(room.predelayMs, 0.0F, float{longestPredelayMs})};
}

}  // namespace

struct Reverb::State {
    State(int outputRate, int blockFrames)
        : rate(outputRate),
          block(blockFrames),
          shortestMorphSteps(rate * shortestMorphMs / 1000 / blockStep),
          predelayLine(rate * longestPredelayMs / 1000 + blockStep),
          network(rate) {}

    int predelayOf(const Room& of) const {
        return static_cast<int>(of.predelayMs * static_cast<float>(rate) / 1000);
    }

    void settle() {
        room = target;
        morphStepsLeft = 0;
        laps = network.lapsFor(room.decayMs, room.damping);
        predelay = predelayOf(room);
        predelayStepsLeft = 0;
    }

    void advanceMorph() {
        const float remaining = stepGlide(morphStepsLeft);
        room = {1 / approach(1 / room.decayMs, 1 / target.decayMs, remaining),
                approach(room.damping, target.damping, remaining),
                approach(room.predelayMs, target.predelayMs, remaining)};
        laps = network.lapsFor(room.decayMs, room.damping);
    }

    // Sliding the delay would bend the pitch, so it fades from one length to the next.
    void delayStep(const float* in, Plane& out) {
        predelayLine.write(in);
        if (predelayStepsLeft == 0 && predelay != predelayOf(room)) {
            formerPredelay = predelay;
            predelay = predelayOf(room);
            predelayStepsLeft = shortestMorphSteps;
        }
        const auto formerShare = [&] {
            return static_cast<float>(predelayStepsLeft) / static_cast<float>(shortestMorphSteps);
        };
        const float from = formerShare();
        predelayStepsLeft = std::max(predelayStepsLeft - 1, 0);
        const float to = formerShare();
        applyGain(predelayLine.read(predelay + blockStep), {1 - from, 1 - to, 0, blockStep}, out.data(),
                  blockStep);
        if (from > 0) addScaled(predelayLine.read(formerPredelay + blockStep), {from, to}, out, blockStep);
    }

    // Longer than any sound can stay hidden inside.
    int patienceFrames() const { return rate * longestPredelayMs / 1000 + network.transitFrames() + block; }

    int rate;
    int block;
    int shortestMorphSteps;
    Room room;
    Room target;
    int morphStepsLeft = 0;
    int ringFramesLeft = 0;

    Plane input{};
    DelayLine predelayLine;
    int predelay = 0;
    int formerPredelay = 0;
    int predelayStepsLeft = 0;
    ReverbNetwork network;
    ReverbNetwork::Laps laps;
};

Reverb::Reverb(int rate, int block, const Room& room) : state_(std::make_unique<State>(rate, block)) {
    morphTo(room, 0);
}

Reverb::~Reverb() = default;

void Reverb::morphTo(const Room& room, int frames) noexcept {
    state_->target = withinLimits(room);
    state_->morphStepsLeft = std::max(frames / blockStep, state_->shortestMorphSteps);
    if (!ringing()) state_->settle();
}

bool Reverb::ringing() const noexcept {
    return state_->ringFramesLeft > 0;
}

void Reverb::send(const float* mono, Ramp level) noexcept {
    addScaled(mono, level, state_->input, state_->block);
    if (!ringing()) state_->ringFramesLeft = 1;
}

void Reverb::render(std::span<Plane> outputs) noexcept {
    State& s = *state_;
    // One sample that is not a number would circulate for ever.
    if (!allWithin(s.input.data(), loudestSend, s.block)) s.input.fill(0);
    for (int first = 0; first < s.block; first += blockStep) {
        const ReverbNetwork::Laps from = s.laps;
        if (s.morphStepsLeft > 0) s.advanceMorph();
        Plane delayed;
        s.delayStep(&s.input[first], delayed);
        s.network.step(delayed.data(), from, s.laps, outputs, first);
    }
    const auto quiet = [&](const Plane& plane) { return allWithin(plane.data(), quietestTail, s.block); };
    const bool fading = quiet(s.input) && std::ranges::all_of(outputs, quiet);
    s.ringFramesLeft = fading ? s.ringFramesLeft - s.block : s.patienceFrames();
    s.input.fill(0);
    if (!ringing() && s.morphStepsLeft > 0) s.settle();
}

}  // namespace cued::dsp
