// What all the kernels share. Highway includes this once for each target, hence the toggling guard.
#if defined(CUED_LANES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef CUED_LANES_INL
#undef CUED_LANES_INL
#else
#define CUED_LANES_INL
#endif

#include <hwy/highway.h>

#include "server/dsp/glide.hpp"
#include "server/dsp/signal.hpp"

HWY_BEFORE_NAMESPACE();
namespace cued::dsp::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr hn::CappedTag<float, 16> floats;
inline constexpr int lanes = static_cast<int>(hn::MaxLanes(floats));
using Floats = hn::Vec<decltype(floats)>;

alignas(64) inline constexpr auto frameNumbers = [] {
    std::array<float, maxBlock> numbers{};
    for (int i = 0; i < maxBlock; ++i) numbers[i] = static_cast<float>(i);
    return numbers;
}();

HWY_INLINE Floats all(float value) {
    return hn::Set(floats, value);
}
HWY_INLINE Floats load(const float* from) {
    return hn::LoadU(floats, from);
}
HWY_INLINE void store(Floats value, float* to) {
    hn::StoreU(value, floats, to);
}
HWY_INLINE void addProduct(Floats a, Floats b, float* to) {
    store(hn::MulAdd(a, b, load(to)), to);
}
HWY_INLINE Floats framesFrom(int frame) {
    return load(frameNumbers.data() + frame);
}

// A ramp's value at each frame.
class Line {
public:
    HWY_INLINE Line(Ramp ramp, int frames)
        : start_(all(ramp.from)), slope_(all((ramp.to - ramp.from) / static_cast<float>(frames))) {}
    HWY_INLINE Floats at(int frame) const { return hn::MulAdd(framesFrom(frame), slope_, start_); }

private:
    Floats start_;
    Floats slope_;
};

HWY_INLINE void scaleByGain(const float* in, const Gain& gain, float* out, int frames) {
    const Floats to = all(gain.to);
    if (gain.from == gain.to) {
        for (int i = 0; i < frames; i += lanes) store(hn::Mul(load(in + i), to), out + i);
        return;
    }
    const Floats from = all(gain.from);
    const Floats slope = all((gain.to - gain.from) / static_cast<float>(HWY_MAX(gain.end - gain.begin, 1)));
    const Floats begin = all(static_cast<float>(gain.begin));
    const Floats end = all(static_cast<float>(gain.end));
    for (int i = 0; i < frames; i += lanes) {
        const Floats frame = framesFrom(i);
        const Floats sloping = hn::MulAdd(hn::Max(hn::Sub(frame, begin), all(0)), slope, from);
        store(hn::Mul(load(in + i), hn::IfThenElse(hn::Lt(frame, end), sloping, to)), out + i);
    }
}

}  // namespace cued::dsp::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
