#include "server/dsp/playback/kernels.hpp"

#include <algorithm>
#include <array>

#include "server/dsp/playback/piece.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "server/dsp/playback/kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "server/dsp/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace cued::dsp::HWY_NAMESPACE {
namespace {

constexpr hn::RebindToSigned<decltype(floats)> integers;
using Integers = hn::Vec<decltype(integers)>;
constexpr hn::RebindToUnsigned<decltype(floats)> words;
using Words = hn::Vec<decltype(words)>;

// Follows a path a vector at a time. Each vector starts from the exact position, so errors do not add up.
// Within a vector, places have 24 bits of fraction, which leaves just room for 16 lanes at speed 16.
class Walk {
public:
    HWY_INLINE explicit Walk(const Path& path)
        : position_(path.start),
          leap_(path.at(lanes) - path.start),
          leapGrowth_(path.bend * lanes * lanes),
          step_(path.step),
          stepGrowth_(path.bend * lanes),
          curve_(curveOf(path.bend)) {}

    // The whole part of the first lane's position.
    HWY_INLINE Frame base() const { return wholePart(position_); }

    struct Places {
        Integers index;  // from base()
        Floats centred;  // the fraction, less a half
    };
    HWY_INLINE Places places() const {
        const Words place = hn::Add(hn::Add(hn::Mul(hn::Iota(words, 0), word(step_ >> 8)), curve_),
                                    hn::ShiftRight<8>(word(position_)));
        const Integers fraction = hn::BitCast(integers, hn::And(place, word(0xFF'FFFF)));
        return {hn::BitCast(integers, hn::ShiftRight<24>(place)),
                hn::MulAdd(hn::ConvertTo(floats, fraction), all(0x1p-24F), all(-0.5F))};
    }

    HWY_INLINE void next() {
        position_ += leap_;
        leap_ += leapGrowth_;
        step_ += stepGrowth_;
    }

    // For a path that goes round and round. With whole cycles taken out of the leaps, the steps that
    // follow need no division.
    HWY_INLINE void reduceTo(Fixed cycle) {
        for (Fixed* value : {&position_, &leap_, &leapGrowth_}) {
            if (*value >= cycle || *value < 0) *value %= cycle;
            if (*value < 0) *value += cycle;
        }
    }
    HWY_INLINE void nextWithin(Fixed cycle) {
        next();
        position_ -= position_ >= cycle ? cycle : 0;
        leap_ -= leap_ >= cycle ? cycle : 0;
    }

private:
    static HWY_INLINE Words word(Fixed value) { return hn::Set(words, static_cast<std::uint32_t>(value)); }
    // What the bend adds to each lane.
    static HWY_INLINE Words curveOf(Fixed bend) {
        const Words lane = hn::Iota(words, 0);
        const Words bends = hn::ShiftRight<1>(hn::Mul(lane, hn::Sub(lane, word(1))));
        return hn::Add(hn::Mul(bends, word(bend >> 8)), hn::ShiftRight<8>(hn::Mul(bends, word(bend & 0xFF))));
    }

    Fixed position_;
    Fixed leap_;
    Fixed leapGrowth_;
    Fixed step_;
    Fixed stepGrowth_;
    Words curve_;
};

// Three ways to fetch window[index + offset] for every lane. Gathers are slow, so where the indices stay
// within one or two vectors those are loaded whole and permuted.
class WithinOneVector {
public:
    HWY_INLINE explicit WithinOneVector(Integers index)
        : lane_(hn::IndicesFromVec(floats, hn::And(index, hn::Set(integers, lanes - 1)))) {}
    HWY_INLINE Floats operator()(const float* window, int offset = 0) const {
        return hn::TableLookupLanes(load(window + offset), lane_);
    }

private:
    decltype(hn::IndicesFromVec(floats, Integers{})) lane_;
};

class WithinTwoVectors {
public:
#if HWY_TARGET == HWY_AVX3
    // One instruction, which Highway 1.0 has no name for. Neighbouring offsets share their loads.
    HWY_INLINE explicit WithinTwoVectors(Integers index) : index_(index) {}
    HWY_INLINE Floats operator()(const float* window, int offset) const {
        const float* from = window + (offset & ~1);
        const Integers index = hn::Add(index_, hn::Set(integers, offset & 1));
        return Floats{_mm512_permutex2var_ps(load(from).raw, index.raw, load(from + lanes).raw)};
    }

private:
    Integers index_;
#else
    HWY_INLINE explicit WithinTwoVectors(Integers index)
        : pick_(index), inFirst_(hn::RebindMask(floats, hn::Lt(index, hn::Set(integers, lanes)))) {}
    HWY_INLINE Floats operator()(const float* window, int offset) const {
        return hn::IfThenElse(inFirst_, pick_(window, offset), pick_(window + lanes, offset));
    }

private:
    WithinOneVector pick_;
    hn::Mask<decltype(floats)> inFirst_;
#endif
};

class Gathered {
public:
    HWY_INLINE explicit Gathered(Integers index) : index_(index) {}
    HWY_INLINE Floats operator()(const float* window, int offset) const {
        return hn::GatherIndex(floats, window + offset, index_);
    }

private:
    Integers index_;
};

// An eight-point interpolator: the straight line between the middle two, plus (c² - ¼) times a quadratic in
// the centred fraction c. That has a row here for each power, and a column for each pair of points from the
// middle outwards; even powers weigh a pair's sum and the odd one its difference. It is the least-squares fit
// to sinusoids up to 0.55 of Nyquist, weighted by (ω + 0.05)^-1.25, among those that keep a constant.
constexpr std::array<std::array<float, interpolationReach>, 3> bulge{{
    {-0.442760116F, 0.577475767F, -0.162146067F, 0.027430415F},
    {-0.858873958F, 0.368318014F, -0.058642384F, 0.006765462F},
    {0.106083873F, -0.184640189F, 0.096920588F, -0.018364272F},
}};

template <typename Pick>
HWY_INLINE void interpolateBy(const float* source, const Path& path, int frames, float* out) {
    const Frame last = wholePart(path.at(frames - 1)) + 1;
    Walk walk(path);
    for (int i = 0; i < frames; i += lanes, walk.next()) {
        auto [index, centred] = walk.places();
        if constexpr (std::is_same_v<Pick, Gathered>) {
            // Lanes past the last frame could point anywhere.
            const auto most = static_cast<std::int32_t>(last - walk.base());
            index = hn::Min(index, hn::Set(integers, most));
        }
        const Pick pick(index);
        const float* window = source + walk.base();
        Floats line;
        Floats terms[bulge.size()];
#pragma GCC unroll 4
        for (int pair = 0; pair < interpolationReach; ++pair) {
            const Floats earlier = pick(window, interpolationReach - 1 - pair);
            const Floats later = pick(window, interpolationReach + pair);
            const Floats parts[] = {hn::Add(later, earlier), hn::Sub(later, earlier)};
            if (pair == 0) line = hn::MulAdd(parts[1], centred, hn::Mul(parts[0], all(0.5F)));
#pragma GCC unroll 3
            for (std::size_t power = 0; power < bulge.size(); ++power) {
                const Floats weight = all(bulge[power][pair]);
                terms[power] = pair == 0 ? hn::Mul(parts[power % 2], weight)
                                         : hn::MulAdd(parts[power % 2], weight, terms[power]);
            }
        }
        const Floats quadratic = hn::MulAdd(hn::MulAdd(terms[2], centred, terms[1]), centred, terms[0]);
        store(hn::MulAdd(quadratic, hn::MulAdd(centred, centred, all(-0.25F)), line), out + i);
    }
}

// With the bend known to be 0, most of the walk moves out of the loop.
template <typename Pick>
HWY_INLINE void interpolateAlong(const float* source, const Path& path, int frames, float* out) {
    if (path.bend == 0) return interpolateBy<Pick>(source, {path.start, path.step, 0}, frames, out);
    interpolateBy<Pick>(source, path, frames, out);
}

}  // namespace

void interpolateKernel(const float* source, const Path& path, int frames, float* out) {
    const Fixed lastLane = std::max(path.step, path.stepAt(frames - 1)) * (lanes - 1);
    if (lanes == 1 || lastLane <= (lanes - 1) * oneFrame) {
        interpolateAlong<WithinOneVector>(source, path, frames, out);
    } else if (lastLane <= (2 * lanes - 2) * oneFrame) {
        interpolateAlong<WithinTwoVectors>(source, path, frames, out);
    } else {
        interpolateBy<Gathered>(source, path, frames, out);
    }
}

// Unaligned loads set the pace, so taps that are a vector apart share theirs.
void convolveKernel(const float* source, std::span<const float> taps, int frames, float* out) {
    constexpr std::ptrdiff_t group = overrun / 16;
    const std::ptrdiff_t count = std::ssize(taps);
    for (int i = 0; i < frames; i += group * lanes) {
        Floats sums[group];
#pragma GCC unroll 8
        for (Floats& sum : sums) sum = all(0);
        for (std::ptrdiff_t tap = 0; tap < count; tap += (tap + 1) % lanes == 0 ? lanes + 1 : 1) {
            const float* from = source + i + tap;
            const Floats weight = all(taps[tap]);
            if (tap + lanes >= count) {
#pragma GCC unroll 8
                for (std::ptrdiff_t k = 0; k < group; ++k)
                    sums[k] = hn::MulAdd(load(from + k * lanes), weight, sums[k]);
                continue;
            }
            const Floats laterWeight = all(taps[tap + lanes]);
#pragma GCC unroll 9
            for (std::ptrdiff_t k = 0; k <= group; ++k) {
                const Floats x = load(from + k * lanes);
                if (k < group) sums[k] = hn::MulAdd(x, weight, sums[k]);
                if (k > 0) sums[k - 1] = hn::MulAdd(x, laterWeight, sums[k - 1]);
            }
        }
#pragma GCC unroll 8
        for (std::ptrdiff_t k = 0; k < group; ++k) store(sums[k], out + i + k * lanes);
    }
}

void widenKernel(const std::int16_t* source, int count, float* out) {
    constexpr float fullScale = 0x1p-15F;
    const hn::Rebind<std::int16_t, decltype(floats)> shorts;
    int i = 0;
    for (; i + lanes <= count; i += lanes) {
        store(hn::Mul(hn::ConvertTo(floats, hn::PromoteTo(integers, hn::LoadU(shorts, source + i))),
                      all(fullScale)),
              out + i);
    }
    for (; i < count; ++i) out[i] = static_cast<float>(source[i]) * fullScale;
}

void deinterleaveKernel(const float* source, int pairs, float* even, float* odd) {
    std::ptrdiff_t i = 0;
    for (; i + lanes <= pairs; i += lanes) {
        Floats first;
        Floats second;
        hn::LoadInterleaved2(floats, source + 2 * i, first, second);
        store(first, even + i);
        store(second, odd + i);
    }
    for (; i < pairs; ++i) {
        even[i] = source[2 * i];
        odd[i] = source[2 * i + 1];
    }
}

void accumulateKernel(const float* source, float weight, int frames, float* sum) {
    for (int i = 0; i < frames; i += lanes) addProduct(load(source + i), all(weight), sum + i);
}

void blendKernel(const float* from, const float* to, int frames, float* out) {
    const Line share({0, 1}, frames);
    for (int i = 0; i < frames; i += lanes) {
        const Floats start = load(from + i);
        store(hn::MulAdd(hn::Sub(load(to + i), start), share.at(i), start), out + i);
    }
}

void oscillateKernel(const WaveTable& table, const Path& path, const Envelope& envelope, int frames,
                     float* out) {
    // Each round doubles the growth's span, and applies it to the lanes that have that bit in their number.
    Floats gain = all(envelope.gain);
    float growth = envelope.growth;
    for (int bit = 1; bit < lanes && growth != 0; bit *= 2) {
        const auto grown = hn::RebindMask(floats, hn::TestBit(hn::Iota(integers, 0), hn::Set(integers, bit)));
        gain = hn::IfThenElse(grown, hn::MulAdd(gain, all(growth), gain), gain);
        growth *= 2 + growth;
    }

    const float* coefficients = table.coefficients.data();
    const std::ptrdiff_t row = table.segments + WaveTable::overlap;
    const Fixed cycle = table.segments * oneFrame;
    Walk walk(path);
    walk.reduceTo(cycle);
    for (int i = 0; i < frames; i += lanes) {
        const auto [index, centred] = walk.places();
        const WithinOneVector pick(index);
        const float* column = coefficients + walk.base();
        Floats value = pick(column + (WaveTable::terms - 1) * row);
#pragma GCC unroll 6
        for (int power = WaveTable::terms - 2; power >= 0; --power) {
            value = hn::MulAdd(value, centred, pick(column + power * row));
        }
        store(hn::Mul(value, gain), out + i);
        gain = hn::MulAdd(gain, all(growth), gain);
        walk.nextWithin(cycle);
    }
}

}  // namespace cued::dsp::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cued::dsp {

HWY_EXPORT(interpolateKernel);
HWY_EXPORT(convolveKernel);
HWY_EXPORT(widenKernel);
HWY_EXPORT(deinterleaveKernel);
HWY_EXPORT(accumulateKernel);
HWY_EXPORT(blendKernel);
HWY_EXPORT(oscillateKernel);

void interpolate(const float* source, const Path& path, int frames, float* out) noexcept {
    HWY_DYNAMIC_DISPATCH(interpolateKernel)(source, path, frames, out);
}

void convolve(const float* source, std::span<const float> taps, int frames, float* out) noexcept {
    HWY_DYNAMIC_DISPATCH(convolveKernel)(source, taps, frames, out);
}

void widen(const std::int16_t* source, int count, float* out) noexcept {
    HWY_DYNAMIC_DISPATCH(widenKernel)(source, count, out);
}

void deinterleave(const float* source, int pairs, float* even, float* odd) noexcept {
    HWY_DYNAMIC_DISPATCH(deinterleaveKernel)(source, pairs, even, odd);
}

void accumulate(const float* source, float weight, int frames, float* sum) noexcept {
    HWY_DYNAMIC_DISPATCH(accumulateKernel)(source, weight, frames, sum);
}

void blend(const float* from, const float* to, int frames, float* out) noexcept {
    HWY_DYNAMIC_DISPATCH(blendKernel)(from, to, frames, out);
}

void oscillate(const WaveTable& table, const Path& path, const Envelope& envelope, int frames,
               float* out) noexcept {
    HWY_DYNAMIC_DISPATCH(oscillateKernel)(table, path, envelope, frames, out);
}

}  // namespace cued::dsp
#endif
