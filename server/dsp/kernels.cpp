#include "server/dsp/kernels.hpp"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "server/dsp/kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "server/dsp/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace cued::dsp::HWY_NAMESPACE {

void applyGainKernel(const float* in, const Gain& gain, float* out, int frames) {
    scaleByGain(in, gain, out, frames);
}

void addScaledKernel(const float* in, Ramp gain, float* out, int frames) {
    const Line line(gain, frames);
    for (int i = 0; i < frames; i += lanes) addProduct(load(in + i), line.at(i), out + i);
}

void addToPairKernel(const float* in, Ramp first, Ramp second, Plane* pair, int frames) {
    const auto add = [&](auto firstAt, auto secondAt) HWY_ATTR {
        for (int i = 0; i < frames; i += lanes) {
            const Floats x = load(in + i);
            addProduct(x, firstAt(i), pair[0].data() + i);
            addProduct(x, secondAt(i), pair[1].data() + i);
        }
    };
    if (first.from == first.to && second.from == second.to) {
        add([&](int) HWY_ATTR { return all(first.to); }, [&](int) HWY_ATTR { return all(second.to); });
        return;
    }
    const Line firstLine(first, frames);
    const Line secondLine(second, frames);
    add([&](int i) HWY_ATTR { return firstLine.at(i); }, [&](int i) HWY_ATTR { return secondLine.at(i); });
}

bool allWithinKernel(const float* in, float limit, int frames) {
    auto within = hn::FirstN(floats, lanes);
    for (int i = 0; i < frames; i += lanes)
        within = hn::And(within, hn::Le(hn::Abs(load(in + i)), all(limit)));
    return hn::AllTrue(floats, within);
}

}  // namespace cued::dsp::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cued::dsp {

HWY_EXPORT(applyGainKernel);
HWY_EXPORT(addScaledKernel);
HWY_EXPORT(addToPairKernel);
HWY_EXPORT(allWithinKernel);

void applyGain(const float* in, const Gain& gain, float* out, int frames) noexcept {
    HWY_DYNAMIC_DISPATCH(applyGainKernel)(in, gain, out, frames);
}

void addScaled(const float* in, Ramp gain, Plane& out, int frames) noexcept {
    HWY_DYNAMIC_DISPATCH(addScaledKernel)(in, gain, out.data(), frames);
}

void addToPair(const float* in, Ramp first, Ramp second, Plane* pair, int frames) noexcept {
    HWY_DYNAMIC_DISPATCH(addToPairKernel)(in, first, second, pair, frames);
}

bool allWithin(const float* in, float limit, int frames) noexcept {
    return HWY_DYNAMIC_DISPATCH(allWithinKernel)(in, limit, frames);
}

}  // namespace cued::dsp
#endif
