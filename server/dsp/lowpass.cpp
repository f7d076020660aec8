#include "server/dsp/lowpass.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "server/dsp/lowpass.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "server/dsp/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace cued::dsp::HWY_NAMESPACE {

// A state-variable filter's recursion, unrolled over a vector: the outputs, and the memory after them, are
// each a weighted sum of the inputs and of the memory before them.
struct Unrolled {
    using Pair = std::array<double, 2>;

    alignas(64) std::array<float, std::size_t{2} * lanes> impulse{};  // starts at `lanes`
    std::array<std::array<float, lanes>, 2> memoryToOutput;
    std::array<std::array<float, lanes>, 2> inputToMemory;
    std::array<Lowpass::Memory, 2> memoryToMemory;

    explicit Unrolled(double closure) {
        const double slowness = closure * closure;
        const double direct = 1 / (slowness * (slowness + std::numbers::sqrt2) + 1);
        const double cross = slowness * direct;
        const auto next = [&](Pair m) -> Pair {
            return {(2 * slowness * cross - 1) * m[0] - 2 * cross * m[1],
                    2 * cross * m[0] + (1 - 2 * direct) * m[1]};
        };
        const auto output = [&](Pair m) { return static_cast<float>(cross * m[0] + (1 - direct) * m[1]); };
        std::array<Pair, 2> fromMemory{{{1, 0}, {0, 1}}};
        Pair fromInput{2 * cross, 2 * direct};
        auto response = static_cast<float>(direct);
        for (int i = 0; i < lanes; ++i) {
            impulse[lanes + i] = response;
            response = output(fromInput);
            for (int m = 0; m < 2; ++m) {
                inputToMemory[m][lanes - 1 - i] = static_cast<float>(fromInput[m]);
                memoryToOutput[m][i] = output(fromMemory[m]);
                fromMemory[m] = next(fromMemory[m]);
            }
            fromInput = next(fromInput);
        }
        for (int m = 0; m < 2; ++m) {
            memoryToMemory[m] = {static_cast<float>(fromMemory[0][m]), static_cast<float>(fromMemory[1][m])};
        }
    }
};

void lowpassKernel(float closure, const Signal& in, Lowpass::Memory* memories, Plane* out, int frames) {
    const Unrolled filter(closure);
    for (int channel = 0; channel < in.channels; ++channel) {
        Floats band = all(memories[channel][0]);
        Floats low = all(memories[channel][1]);
        for (int i = 0; i < frames; i += lanes) {
            const float* x = in.planes[channel] + i;
            Floats y = hn::Mul(band, load(filter.memoryToOutput[0].data()));
            y = hn::MulAdd(low, load(filter.memoryToOutput[1].data()), y);
#pragma GCC unroll 16
            for (int j = 0; j < lanes; ++j) y = hn::MulAdd(all(x[j]), load(&filter.impulse[lanes - j]), y);
            const auto memoryAfter = [&](int m) HWY_ATTR {
                const Floats fed =
                    hn::SumOfLanes(floats, hn::Mul(load(x), load(filter.inputToMemory[m].data())));
                return hn::MulAdd(band, all(filter.memoryToMemory[m][0]),
                                  hn::MulAdd(low, all(filter.memoryToMemory[m][1]), fed));
            };
            const Floats nextBand = memoryAfter(0);
            low = memoryAfter(1);
            band = nextBand;
            store(y, out[channel].data() + i);
        }
        memories[channel] = {hn::GetLane(band), hn::GetLane(low)};
    }
}

}  // namespace cued::dsp::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cued::dsp {

HWY_EXPORT(lowpassKernel);

namespace {

float closureOf(float hz, int rate) {
    const float share = std::max(hz, 1.0F) / static_cast<float>(rate);
    return hz > 0 && share < 0.49F ? 1 / std::sqrt(std::tan(std::numbers::pi_v<float> * share)) : 0;
}

Signal runLowpass(float closure, const Signal& in, Lowpass::Memory* memories, Planes& out, int frames) {
    if (closure == 0) return in;
    HWY_DYNAMIC_DISPATCH(lowpassKernel)(closure, in, memories, out.data(), frames);
    Signal filtered{{}, in.channels};
    for (int channel = 0; channel < in.channels; ++channel) {
        filtered.planes[channel] = out[channel].data();
        const float size = std::abs(memories[channel][0]) + std::abs(memories[channel][1]);
        if (!std::isfinite(size) || size < 1e-20F) memories[channel] = {};
    }
    return filtered;
}

}  // namespace

void Lowpass::start(float hz, int rate) noexcept {
    *this = {};
    glideTo(hz, rate);
    closure_ = {wantedClosure_, wantedClosure_};
}

void Lowpass::glideTo(float hz, int rate) noexcept {
    if (hz == hz_) return;
    hz_ = hz;
    wantedClosure_ = closureOf(hz, rate);
}

Signal Lowpass::process(const Signal& in, Planes& out, int frames, int glideBlocks) noexcept {
    const Ramp closure = closure_.advance(wantedClosure_, glideBlocks);
    if (closure.from == closure.to) return runLowpass(closure.to, in, memory_.data(), out, frames);

    // While the cut-off moves, fade from the filter as it was to the filter as it will be.
    if (closure.from == 0) {
        for (int channel = 0; channel < in.channels; ++channel) memory_[channel] = {0, in.planes[channel][0]};
    }
    Planes oldOut;
    auto oldMemory = memory_;
    const Signal before = runLowpass(closure.from, in, oldMemory.data(), oldOut, frames);
    Signal after = runLowpass(closure.to, in, memory_.data(), out, frames);
    for (int channel = 0; channel < in.channels; ++channel) {
        applyGain(after.planes[channel], {0, 1, 0, frames}, out[channel].data(), frames);
        addScaled(before.planes[channel], {1, 0}, out[channel], frames);
        after.planes[channel] = out[channel].data();
    }
    return after;
}

bool Lowpass::ringing() const noexcept {
    const auto audible = [](const Memory& m) { return std::abs(m[0]) + std::abs(m[1]) > 1e-6F; };
    return !open() && std::ranges::any_of(memory_, audible);
}

}  // namespace cued::dsp
#endif
