#include "server/dsp/reverb_network.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "server/dsp/reverb_network.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "server/dsp/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace cued::dsp::HWY_NAMESPACE {

using Loop = ReverbNetwork::Loop;
using Laps = ReverbNetwork::Laps;
using Step = std::array<float, blockStep>;
constexpr int lineCount = ReverbNetwork::lineCount;

void diffuseKernel(Loop& diffuser, float* signal) {
    const Floats feedback = all(0.6F);
    const float* delayed = diffuser.line.read(diffuser.delay);
    alignas(64) Step fed;
    for (int i = 0; i < blockStep; i += lanes) {
        const Floats inner = hn::MulAdd(load(delayed + i), feedback, load(signal + i));
        store(inner, &fed[i]);
        store(hn::NegMulAdd(inner, feedback, load(delayed + i)), signal + i);
    }
    diffuser.line.write(fed.data());
}

// Hadamard's matrix, which multiplies the level by 4.
HWY_INLINE void scatter(std::array<Step, lineCount>& steps) {
    for (int span = 1; span < lineCount; span *= 2) {
        for (int line = 0; line < lineCount; ++line) {
            if ((line & span) != 0) continue;
            for (int i = 0; i < blockStep; i += lanes) {
                const Floats a = load(&steps[line][i]);
                const Floats b = load(&steps[line + span][i]);
                store(hn::Add(a, b), &steps[line][i]);
                store(hn::Sub(a, b), &steps[line + span][i]);
            }
        }
    }
}

void circulateKernel(Loop* lines, std::span<const float> dulling, const float* input, const Laps& from,
                     const Laps& to, std::span<Plane> outputs, int first) {
    const int reach = static_cast<int>(dulling.size() / 2);
    alignas(64) std::array<Step, lineCount> steps;
    for (int line = 0; line < lineCount; ++line) {
        const float* delayed = lines[line].line.read(lines[line].delay + reach);
        const Line plain({from[line].plain, to[line].plain}, blockStep);
        const Line dulled({from[line].dulled, to[line].dulled}, blockStep);
        for (int i = 0; i < blockStep; i += lanes) {
            Floats dull = all(0);
            for (std::size_t t = 0; t < dulling.size(); ++t)
                dull = hn::MulAdd(all(dulling[t]), load(delayed + i + t), dull);
            const Floats lapped =
                hn::MulAdd(dull, dulled.at(i), hn::Mul(load(delayed + i + reach), plain.at(i)));
            store(lapped, &steps[line][i]);
        }
    }
    scatter(steps);
    for (std::size_t output = 0; output < outputs.size(); ++output) {
        std::ranges::copy(steps[2 * output + 3], &outputs[output][first]);
    }
    for (int line = 0; line < lineCount; ++line) {
        const Line fed({from[line].input, to[line].input}, blockStep);
        for (int i = 0; i < blockStep; i += lanes) {
            store(hn::MulAdd(load(input + i), fed.at(i), load(&steps[line][i])), &steps[line][i]);
        }
        lines[line].line.write(steps[line].data());
    }
}

}  // namespace cued::dsp::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cued::dsp {

HWY_EXPORT(diffuseKernel);
HWY_EXPORT(circulateKernel);

namespace {

// No two share a rhythm.
constexpr std::array diffuserMs{4.13, 5.77, 7.93, 11.29};
constexpr std::array lineMs{13.7, 41.9, 23.3, 59.3, 17.9, 47.3, 29.9, 67.1,
                            15.1, 37.7, 26.3, 53.9, 20.9, 63.7, 33.1, 73.3};

ReverbNetwork::Loop loopOf(double ms, int rate, int reach) {
    const int delay = std::max(static_cast<int>(ms * rate / 1000) | 1, blockStep + reach);
    return {delay, DelayLine(delay + reach, 2 * reach)};
}

// A Hann window, which is 6 dB down near 5 kHz.
std::vector<float> dullingFilter(int rate) {
    const int half = std::max(rate / 9600, 2);
    std::vector<float> taps;
    for (int t = 1 - half; t < half; ++t) {
        taps.push_back(static_cast<float>((1 + std::cos(std::numbers::pi * t / half)) / (2 * half)));
    }
    return taps;
}

}  // namespace

DelayLine::DelayLine(int longestDelay, int overrun)
    : length_((longestDelay / blockStep + 1) * blockStep),
      frames_(length_ + (overrun / blockStep + 2) * blockStep) {}

void DelayLine::write(const float* step) noexcept {
    for (std::size_t at = next_; at < frames_.size(); at += length_)
        std::copy_n(step, blockStep, &frames_[at]);
    next_ = next_ + blockStep == length_ ? 0 : next_ + blockStep;
}

ReverbNetwork::ReverbNetwork(int rate) : rate_(rate), dulling_(dullingFilter(rate)) {
    const int reach = static_cast<int>(dulling_.size() / 2);
    for (std::size_t i = 0; i < diffusers_.size(); ++i) diffusers_[i] = loopOf(diffuserMs[i], rate, 0);
    for (std::size_t i = 0; i < lines_.size(); ++i) lines_[i] = loopOf(lineMs[i], rate, reach);
}

ReverbNetwork::Laps ReverbNetwork::lapsFor(float decayMs, float damping) const noexcept {
    constexpr float sixtyDecibels = 3 * std::numbers::ln10_v<float>;
    constexpr float scatterGain = 4;
    constexpr float mostExtraTrebleLoss = 4;     // so the treble can die five times as fast
    constexpr unsigned invertedInputs = 0x6AC0;  // equally unlike every row of Hadamard's matrix
    const float lossPerFrame = sixtyDecibels * 1000 / (decayMs * static_cast<float>(rate_));
    Laps laps;
    float powerKept = 0;
    for (int line = 0; line < lineCount; ++line) {
        const float loss = lossPerFrame * static_cast<float>(lines_[line].delay);
        const float kept = std::exp(-loss);
        const float trebleKept = std::exp(-loss * damping * mostExtraTrebleLoss);
        laps[line].plain = kept * trebleKept / scatterGain;
        laps[line].dulled = kept * (1 - trebleKept) / scatterGain;
        powerKept += kept * kept / lineCount;
    }
    const float input = std::sqrt((1 - powerKept) / powerKept);
    for (int line = 0; line < lineCount; ++line)
        laps[line].input = (invertedInputs >> line & 1) != 0 ? -input : input;
    return laps;
}

int ReverbNetwork::transitFrames() const noexcept {
    int frames = lines_.back().delay;
    for (const Loop& diffuser : diffusers_) frames += diffuser.delay;
    return frames;
}

void ReverbNetwork::step(float* input, const Laps& from, const Laps& to, std::span<Plane> outputs,
                         int first) noexcept {
    for (Loop& diffuser : diffusers_) HWY_DYNAMIC_DISPATCH(diffuseKernel)(diffuser, input);
    HWY_DYNAMIC_DISPATCH(circulateKernel)(lines_.data(), dulling_, input, from, to, outputs, first);
}

}  // namespace cued::dsp
#endif
