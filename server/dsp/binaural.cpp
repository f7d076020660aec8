#include "server/dsp/binaural.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "server/dsp/sinc.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "server/dsp/binaural.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "server/dsp/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace cued::dsp::HWY_NAMESPACE {

using Row = BinauralBuses::Row;
using Ear = BinauralBuses::Ear;
using Turn = BinauralBuses::Turn;
using EarWeights = std::array<HeadFit::Tap, 2>;
constexpr int terms = HeadFit::terms;

// out[term] = the sum over rows of weights[row][term] × in[row], added to `out` or replacing it. Nearly all
// of the time goes here, so a tile of the result stays in registers while the rows pass by.
template <bool adding>
void multiplyRows(const Row* in, const HeadFit::Tap* weights, int rows, Row* out, int frames) {
    constexpr int tileTerms = lanes == 16 ? 8 : 4;
    for (int i = 0; i < frames; i += 2 * lanes) {
        for (int first = 0; first < terms; first += tileTerms) {
            Floats early[tileTerms];
            Floats late[tileTerms];
#pragma GCC unroll 8
            for (int t = 0; t < tileTerms; ++t) {
                early[t] = adding ? load(&out[first + t].frames[i]) : all(0);
                late[t] = adding ? load(&out[first + t].frames[i] + lanes) : all(0);
            }
            for (int row = 0; row < rows; ++row) {
                const Floats x0 = load(&in[row].frames[i]);
                const Floats x1 = load(&in[row].frames[i] + lanes);
                const float* weight = &weights[row][first];
#pragma GCC unroll 8
                for (int t = 0; t < tileTerms; ++t) {
                    early[t] = hn::MulAdd(all(weight[t]), x0, early[t]);
                    late[t] = hn::MulAdd(all(weight[t]), x1, late[t]);
                }
            }
#pragma GCC unroll 8
            for (int t = 0; t < tileTerms; ++t) {
                store(early[t], &out[first + t].frames[i]);
                store(late[t], &out[first + t].frames[i] + lanes);
            }
        }
    }
}

void addStillToBuses(Ear& ear, int frames) {
    multiplyRows<true>(ear.still.rows.data(), ear.still.weights.data(), std::exchange(ear.still.count, 0),
                       ear.buses.data(), frames);
}

// The same product with weights that slide. Here it is a tile of the weights that stays in registers, and
// sliding one is an addition, which recent processors do beside the multiply-add at no cost.
void addMovingToBuses(Ear& ear, int frames) {
    constexpr int tileTerms = lanes == 16 ? 4 : 2;
    constexpr int tileRows = 3;
    static_assert(BinauralBuses::movingRows % tileRows == 0);
    int rows = std::exchange(ear.moving.count, 0);
    for (; rows % tileRows != 0; ++rows) ear.moving.weights[rows] = ear.weightSteps[rows] = {};

    const Floats intoVector = hn::Mul(framesFrom(0), all(1.0F / lanes));
    for (int first = 0; first < terms; first += tileTerms) {
        Row* out = &ear.buses[first];
        for (int row = 0; row < rows; row += tileRows) {
            const Row* in = &ear.moving.rows[row];
            Floats weights[tileRows][tileTerms];
            Floats steps[tileRows][tileTerms];
#pragma GCC unroll 12
            for (int cell = 0; cell < tileRows * tileTerms; ++cell) {
                const int r = cell / tileTerms;
                const int t = cell % tileTerms;
                steps[r][t] = all(ear.weightSteps[row + r][first + t]);
                weights[r][t] =
                    hn::MulAdd(steps[r][t], intoVector, all(ear.moving.weights[row + r][first + t]));
            }
            for (int i = 0; i < frames; i += lanes) {
                Floats x[tileRows];
#pragma GCC unroll 3
                for (int r = 0; r < tileRows; ++r) x[r] = load(&in[r].frames[i]);
#pragma GCC unroll 4
                for (int t = 0; t < tileTerms; ++t) {
                    Floats sum = load(&out[t].frames[i]);
#pragma GCC unroll 3
                    for (int r = 0; r < tileRows; ++r) {
                        sum = hn::MulAdd(weights[r][t], x[r], sum);
                        weights[r][t] = hn::Add(weights[r][t], steps[r][t]);
                    }
                    store(sum, &out[t].frames[i]);
                }
            }
        }
    }
}

// Fills in the weights for a direction, and returns the left ear's lag in frames.
HWY_INLINE float lookUp(const BinauralBuses& buses, const GridCell& cell, EarWeights& weights) {
    const HeadFit& fit = *buses.head->fit;

    const hn::Rebind<std::int16_t, decltype(floats)> shorts;
    const hn::Rebind<std::int32_t, decltype(floats)> ints;
    for (int term = 0; term < terms; term += lanes) {
        const auto blend = [&](int first) HWY_ATTR {
            Floats sum = all(0);
#pragma GCC unroll 4
            for (int corner = 0; corner < 4; ++corner) {
                const auto packed = hn::LoadU(shorts, &fit.weights[cell.nodes[corner]][first]);
                sum = hn::MulAdd(hn::ConvertTo(floats, hn::PromoteTo(ints, packed)), all(cell.shares[corner]),
                                 sum);
            }
            return sum;
        };
        Floats left = blend(term);
        Floats right = blend(terms + term);
        if (cell.centred) left = right = hn::Mul(hn::Add(left, right), all(0.5F));
        store(left, &weights[0][term]);
        store(right, &weights[1][term]);
    }
    if (cell.centred) return 0;
    float lag = 0;
#pragma GCC unroll 4
    for (int corner = 0; corner < 4; ++corner)
        lag += cell.shares[corner] * fit.leftLagSeconds[cell.nodes[corner]];
    return std::clamp(lag * static_cast<float>(buses.head->rate), -buses.maxLagFrames, buses.maxLagFrames);
}

// How late one ear hears a voice, besides the delay filter's reach, which both ears are late by.
struct Delay {
    HWY_INLINE Delay(float leftLagFrames, int side)
        : phases(std::max(static_cast<int>((side == 0 ? leftLagFrames : -leftLagFrames) * perFrame), 0)) {}
    HWY_INLINE int frames() const { return phases / perFrame; }
    // The taps, for samples that are already `skipped` frames late, which may be one too few.
    HWY_INLINE const float* filter(const BinauralBuses& buses, int skipped) const {
        return &buses.delayFilters[phases % perFrame][1 + skipped - frames()];
    }

    static constexpr int perFrame = BinauralBuses::delayPhases;
    int phases;
};

HWY_INLINE void delaySteadily(const BinauralBuses& buses, const float* line, Delay delay, float* out) {
    constexpr int taps = BinauralBuses::delayTaps;
    const int frames = buses.block;
    const float* in = line - delay.frames();
    if (delay.phases == 0) {
        for (int i = 0; i < frames; i += lanes) store(load(in + i - (taps / 2 - 1)), out + i);
        return;
    }
    Floats filter[taps];
#pragma GCC unroll 8
    for (int t = 0; t < taps; ++t) filter[t] = all(delay.filter(buses, delay.frames())[t]);
    for (int i = 0; i < frames; i += lanes) {
        Floats sum = hn::Mul(filter[0], load(in + i));
#pragma GCC unroll 8
        for (int t = 1; t < taps; ++t) sum = hn::MulAdd(filter[t], load(in + i - t), sum);
        store(sum, out + i);
    }
}

template <bool adding>
HWY_INLINE void filterSliding(const float* in, const float* from, const float* to, float* out, int frames) {
    constexpr int taps = BinauralBuses::delayTaps + 1;
    const Floats perFrame = all(1 / static_cast<float>(frames));
    Floats filter[taps];
    Floats steps[taps];
#pragma GCC unroll 8
    for (int t = 0; t < taps; ++t) {
        const Floats slope = hn::Mul(hn::Sub(all(to[t]), all(from[t])), perFrame);
        filter[t] = hn::MulAdd(slope, framesFrom(0), all(from[t]));
        steps[t] = hn::Mul(slope, all(lanes));
    }
    for (int i = 0; i < frames; i += lanes) {
        Floats sum = adding ? load(out + i) : all(0);
#pragma GCC unroll 8
        for (int t = 0; t < taps; ++t) {
            sum = hn::MulAdd(filter[t], load(in + i - t), sum);
            filter[t] = hn::Add(filter[t], steps[t]);
        }
        store(sum, out + i);
    }
}

// A crossfade rather than a sweep, so that a quick turn bends no pitch.
HWY_INLINE void delayChanging(const BinauralBuses& buses, const float* line, Delay from, Delay to,
                              float* out) {
    static constexpr BinauralBuses::DelayFilter silent{};
    if (from.phases == to.phases) return delaySteadily(buses, line, to, out);
    if (std::abs(from.frames() - to.frames()) <= 1) {
        const int both = std::min(from.frames(), to.frames());
        return filterSliding<false>(line - both, from.filter(buses, both), to.filter(buses, both), out,
                                    buses.block);
    }
    filterSliding<false>(line - from.frames(), from.filter(buses, from.frames()), silent.data(), out,
                         buses.block);
    filterSliding<true>(line - to.frames(), silent.data(), to.filter(buses, to.frames()), out, buses.block);
}

HWY_INLINE void queueStillVoice(BinauralBuses& buses, const Turn& turn) {
    for (int side = 0; side < 2; ++side) {
        auto& queue = buses.ears[side].still;
        if (queue.count == terms) addStillToBuses(buses.ears[side], buses.block);
        const int row = queue.count++;
        for (int t = 0; t < terms; t += lanes)
            store(load(&turn.ears->weights[side][t]), &queue.weights[row][t]);
        delaySteadily(buses, &turn.line[Ears::maxHistory], {turn.ears->leftLagFrames, side},
                      queue.rows[row].frames.data());
    }
}

HWY_INLINE void queueMovingVoice(BinauralBuses& buses, const Turn& turn) {
    Ears& ears = *turn.ears;
    alignas(64) EarWeights target;
    const float lagBefore = ears.leftLagFrames;
    ears.leftLagFrames = approach(lagBefore, lookUp(buses, turn.target, target), turn.remaining);
    const Floats perVector = all(lanes / static_cast<float>(buses.block));
    for (int side = 0; side < 2; ++side) {
        Ear& ear = buses.ears[side];
        if (ear.moving.count == BinauralBuses::movingRows) addMovingToBuses(ear, buses.block);
        const int row = ear.moving.count++;
        for (int t = 0; t < terms; t += lanes) {
            const Floats wanted = load(&target[side][t]);
            const Floats before = load(&ears.weights[side][t]);
            const Floats after = hn::MulAdd(hn::Sub(before, wanted), all(turn.remaining), wanted);
            store(after, &ears.weights[side][t]);
            store(before, &ear.moving.weights[row][t]);
            store(hn::Mul(hn::Sub(after, before), perVector), &ear.weightSteps[row][t]);
        }
        delayChanging(buses, &turn.line[Ears::maxHistory], {lagBefore, side}, {ears.leftLagFrames, side},
                      ear.moving.rows[row].frames.data());
    }
}

void finishTurn(BinauralBuses& buses, Turn& turn) {
    if (turn.ears == nullptr) return;
    const int history = buses.history;
    float* kept = turn.ears->history.data();
    float* past = &turn.line[Ears::maxHistory - history];
    const float* newest = past + buses.block;
    for (int i = 0; i < history; i += lanes) store(load(kept + i), past + i);
    for (int i = 0; i < history; i += lanes) store(load(newest + i), kept + i);
    if (turn.remaining == 1) {
        queueStillVoice(buses, turn);
    } else {
        queueMovingVoice(buses, turn);
    }
    turn.ears = nullptr;
}

void startEarsKernel(BinauralBuses& buses, Ears& ears, Direction direction) {
    finishTurn(buses, buses.turns[buses.latestTurn]);
    ears.leftLagFrames = lookUp(buses, cellAround(direction), ears.weights);
    std::fill_n(ears.history.begin(), buses.history, 0.0F);
}

void addVoiceKernel(BinauralBuses& buses, Ears& ears, const float* mono, const Gain& gain,
                    Direction direction, float remaining) {
    constexpr int floatsPerCacheLine = 16;
    Turn& previous = buses.turns[buses.latestTurn];
    buses.latestTurn = 1 - buses.latestTurn;
    Turn& turn = buses.turns[buses.latestTurn];
    turn.ears = &ears;
    turn.remaining = remaining;
    for (const HeadFit::Tap& weights : ears.weights) __builtin_prefetch(&weights);
    for (int i = 0; i < buses.history; i += floatsPerCacheLine) __builtin_prefetch(&ears.history[i]);
    if (remaining != 1) {
        turn.target = cellAround(direction);
        const HeadFit& fit = *buses.head->fit;
        for (const int node : turn.target.nodes) __builtin_prefetch(&fit.weights[node]);
        for (const int corner : {0, 2}) __builtin_prefetch(&fit.leftLagSeconds[turn.target.nodes[corner]]);
    }
    scaleByGain(mono, gain, &turn.line[Ears::maxHistory], buses.block);
    finishTurn(buses, previous);
}

// Convolution as the same product of matrices: what each tap makes of all the buses, then each added late by
// its own number of frames.
void filterBuses(BinauralBuses& buses, Ear& ear) {
    constexpr int rowFloats = sizeof(Row) / sizeof(float);
    const int frames = buses.block;
    if (ear.still.count > 0) addStillToBuses(ear, frames);
    addMovingToBuses(ear, frames);
    const auto* signals = reinterpret_cast<const float*>(buses.tapSignals.data()) + terms;
    for (std::size_t first = 0; first < buses.filterTiles.size(); first += terms) {
        multiplyRows<false>(ear.buses.data(), &buses.filterTiles[first], terms, buses.tapSignals.data(),
                            frames);
        for (int i = 0; i < frames + terms; i += lanes) {
            Floats sum = load(&ear.output[first + i]);
#pragma GCC unroll 16
            for (std::ptrdiff_t tap = 0; tap < terms; ++tap) {
                sum = hn::Add(sum, load(signals + tap * rowFloats + i - tap));
            }
            store(sum, &ear.output[first + i]);
        }
    }
    for (Row& bus : ear.buses) {
        for (int i = 0; i < frames; i += lanes) store(all(0), &bus.frames[i]);
    }
}

void finishBlockKernel(BinauralBuses& buses) {
    finishTurn(buses, buses.turns[buses.latestTurn]);
    for (Ear& ear : buses.ears) filterBuses(buses, ear);
}

}  // namespace cued::dsp::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cued::dsp {

HWY_EXPORT(startEarsKernel);
HWY_EXPORT(addVoiceKernel);
HWY_EXPORT(finishBlockKernel);

namespace {

BinauralBuses::DelayFilter delayFilter(double fraction) {
    constexpr int lobes = BinauralBuses::delayTaps / 2;
    BinauralBuses::DelayFilter filter{};
    for (int t = 1; t <= 2 * lobes; ++t) filter[t] = static_cast<float>(lanczos(t - lobes - fraction, lobes));
    const float sum = std::accumulate(filter.begin(), filter.end(), 0.0F);
    for (float& tap : filter) tap /= sum;
    return filter;
}

std::vector<HeadFit::Tap> tiled(const std::vector<HeadFit::Tap>& filters) {
    std::vector<HeadFit::Tap> tiles(filters.size());
    for (std::size_t tap = 0; tap < filters.size(); ++tap) {
        const std::size_t inTile = tap % HeadFit::terms;
        for (int term = 0; term < HeadFit::terms; ++term)
            tiles[tap - inTile + term][inTile] = filters[tap][term];
    }
    return tiles;
}

}  // namespace

Binaural::Binaural(std::shared_ptr<const Head> head, int block) {
    constexpr int widestVector = 16;
    buses_.block = block;
    buses_.maxLagFrames = std::min(head->maxLagFrames, float{Ears::maxHistory - BinauralBuses::delayTaps});
    const int reach = static_cast<int>(buses_.maxLagFrames) + BinauralBuses::delayTaps;
    buses_.history = (reach + widestVector - 1) / widestVector * widestVector;
    buses_.filterTiles = tiled(head->filters);
    for (int phase = 0; phase < BinauralBuses::delayPhases; ++phase) {
        buses_.delayFilters[phase] = delayFilter(static_cast<double>(phase) / BinauralBuses::delayPhases);
    }
    for (auto& ear : buses_.ears) ear.output.resize(block + head->filters.size());
    buses_.head = std::move(head);
}

int Binaural::tailFrames() const noexcept {
    return buses_.history + static_cast<int>(buses_.filterTiles.size());
}

void Binaural::start(Ears& ears, Direction direction) noexcept {
    HWY_DYNAMIC_DISPATCH(startEarsKernel)(buses_, ears, direction);
}

void Binaural::add(Ears& ears, const float* mono, const Gain& gain, Direction direction,
                   float remaining) noexcept {
    used_ = true;
    const bool silent = gain.from == 0 && gain.to == 0;
    ears.framesInFlight = silent ? std::max(ears.framesInFlight - buses_.block, 0) : buses_.history;
    HWY_DYNAMIC_DISPATCH(addVoiceKernel)(buses_, ears, mono, gain, direction, remaining);
}

void Binaural::finish(Planes& mix) noexcept {
    if (std::exchange(used_, false)) {
        HWY_DYNAMIC_DISPATCH(finishBlockKernel)(buses_);
        framesInFlight_ = static_cast<int>(buses_.ears[0].output.size());
    }
    if (framesInFlight_ <= 0) return;
    framesInFlight_ -= buses_.block;
    for (int side = 0; side < 2; ++side) {
        std::vector<float>& output = buses_.ears[side].output;
        addScaled(output.data(), {1, 1}, mix[side], buses_.block);
        std::fill(std::copy(output.begin() + buses_.block, output.end(), output.begin()), output.end(), 0.0F);
    }
}

}  // namespace cued::dsp
#endif
