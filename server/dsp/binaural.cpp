#include "server/dsp/binaural.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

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

void addWaitingToBuses(Ear& ear, int frames) {
    const auto multiply = ear.busesFilled ? multiplyRows<true> : multiplyRows<false>;
    multiply(ear.waiting.data(), ear.waitingWeights.data(), ear.waitingRows, ear.buses.data(), frames);
    ear.busesFilled = true;
    ear.waitingRows = 0;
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

// Queues the voice for one ear. Both ears are late by the delay filter's reach.
template <class Fade>
HWY_INLINE void queueRow(BinauralBuses& buses, const Turn& turn, int side, Fade fade) {
    const HeadFit::Tap& weights = turn.ears->weights[side];
    const float leftLag = turn.ears->leftLagFrames;
    constexpr int taps = BinauralBuses::delayTaps;
    constexpr int phases = BinauralBuses::delayPhases;
    const int frames = buses.block;
    Ear& ear = buses.ears[side];
    if (ear.waitingRows == terms) addWaitingToBuses(ear, frames);
    for (int t = 0; t < terms; t += lanes) store(load(&weights[t]), &ear.waitingWeights[ear.waitingRows][t]);
    float* out = ear.waiting[ear.waitingRows++].frames.data();

    const int delay = std::max(static_cast<int>((side == 0 ? leftLag : -leftLag) * phases), 0);
    const float* in = &turn.line[Ears::maxHistory - delay / phases];
    if (delay == 0) {
        for (int i = 0; i < frames; i += lanes) store(fade(load(in + i - (taps / 2 - 1)), i), out + i);
        return;
    }
    Floats filter[taps];
#pragma GCC unroll 8
    for (int t = 0; t < taps; ++t) filter[t] = all(buses.delayFilters[delay % phases][t]);
    for (int i = 0; i < frames; i += lanes) {
        Floats sum = hn::Mul(filter[0], load(in + i));
#pragma GCC unroll 8
        for (int t = 1; t < taps; ++t) sum = hn::MulAdd(filter[t], load(in + i - t), sum);
        store(fade(sum, i), out + i);
    }
}

template <class Fade>
HWY_INLINE void queueVoice(BinauralBuses& buses, const Turn& turn, Fade fade) {
    queueRow(buses, turn, 0, fade);
    queueRow(buses, turn, 1, fade);
}

// A moving voice fades from where it was to where it will be.
HWY_INLINE void queueMovingVoice(BinauralBuses& buses, const Turn& turn) {
    Ears& ears = *turn.ears;
    alignas(64) EarWeights target;
    const float targetLag = lookUp(buses, turn.target, target);
    const Line falling({1, 0}, buses.block);
    queueVoice(buses, turn, [&](Floats x, int i) HWY_ATTR { return hn::Mul(x, falling.at(i)); });
    ears.leftLagFrames = approach(ears.leftLagFrames, targetLag, turn.remaining);
    for (int side = 0; side < 2; ++side) {
        for (int t = 0; t < terms; t += lanes) {
            const Floats wanted = load(&target[side][t]);
            float* weight = &ears.weights[side][t];
            store(hn::MulAdd(hn::Sub(load(weight), wanted), all(turn.remaining), wanted), weight);
        }
    }
    const Line rising({0, 1}, buses.block);
    queueVoice(buses, turn, [&](Floats x, int i) HWY_ATTR { return hn::Mul(x, rising.at(i)); });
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
        queueVoice(buses, turn, [](Floats x, int) HWY_ATTR { return x; });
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
        for (const int node : turn.target.nodes) __builtin_prefetch(&buses.head->fit->weights[node]);
    }
    scaleByGain(mono, gain, &turn.line[Ears::maxHistory], buses.block);
    finishTurn(buses, previous);
}

// Convolution as the same product of matrices: what each tap makes of all the buses, then each added late by
// its own number of frames.
void filterBuses(BinauralBuses& buses, Ear& ear) {
    constexpr int rowFloats = sizeof(Row) / sizeof(float);
    const int frames = buses.block;
    addWaitingToBuses(ear, frames);
    ear.busesFilled = false;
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

std::array<float, BinauralBuses::delayTaps> delayFilter(double fraction) {
    constexpr int lobes = BinauralBuses::delayTaps / 2;
    std::array<float, BinauralBuses::delayTaps> filter{};
    for (int t = 0; t < 2 * lobes; ++t)
        filter[t] = static_cast<float>(lanczos(t - (lobes - 1) - fraction, lobes));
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
    const bool silent = gain.from == 0 && gain.to == 0;
    ears.framesInFlight = silent ? std::max(ears.framesInFlight - buses_.block, 0) : buses_.history;
    HWY_DYNAMIC_DISPATCH(addVoiceKernel)(buses_, ears, mono, gain, direction, remaining);
}

void Binaural::finish(Planes& mix) noexcept {
    if (buses_.ears[0].waitingRows > 0 || buses_.turns[buses_.latestTurn].ears != nullptr) {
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
