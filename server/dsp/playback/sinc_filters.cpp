#include "server/dsp/playback/sinc_filters.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace cued::dsp {
namespace {

constexpr int bandsPerOctave = 9;
constexpr int shiftPhaseBits = 7;
constexpr int shiftPhases = 1 << shiftPhaseBits;

// Fills `taps` with a Kaiser-windowed sinc that has 70 dB of rejection and a gain of 1. The first tap lies
// at `first`, the window ends at ±`reach`, and the cut-off is Nyquist / `stretch`.
void designSinc(std::span<float> taps, double first, double reach, double stretch) {
    constexpr double beta = 6.76;
    double x = first;
    for (float& tap : taps) {
        const double angle = std::numbers::pi * x / stretch;
        const double window = std::cyl_bessel_i(0, beta * std::sqrt(1 - (x / reach) * (x / reach)));
        tap = static_cast<float>(window * (x == 0 ? 1 : std::sin(angle) / angle));
        x += 1;
    }
    const double sum = std::accumulate(taps.begin(), taps.end(), 0.0);
    for (float& tap : taps) tap = static_cast<float>(tap / sum);
}

struct SincFilters {
    std::array<double, bandsPerOctave> topSpeeds{};
    std::array<SpeedFilter, bandsPerOctave> lowpasses{};
    std::array<float, halfBandReach + 1> halfBand{};
    std::array<ShiftTaps, shiftPhases + 1> shifts{};

    SincFilters() noexcept {
        for (int band = 0; band < bandsPerOctave; ++band) {
            const double speed = topSpeeds[band] = std::exp2((band + 1.0) / bandsPerOctave);
            SpeedFilter& lowpass = lowpasses[band];
            lowpass.reach = static_cast<int>(std::ceil(longestLowpassReach * speed / 2));
            designSinc(std::span{lowpass.storage}.first(lowpass.taps().size()), -lowpass.reach, lowpass.reach,
                       speed);
        }
        // Seen alone, those taps are a shift by half a frame.
        designSinc(halfBand, -halfBandReach / 2.0, halfBandReach / 2.0, 1);
        for (float& tap : halfBand) tap /= 2;
        for (int phase = 0; phase <= shiftPhases; ++phase) {
            designSinc(shifts[phase], 1 - shiftReach - static_cast<double>(phase) / shiftPhases, shiftReach,
                       1);
        }
    }
};

const SincFilters& sincFilters() {
    static const SincFilters filters;
    return filters;
}

}  // namespace

void buildSincFilters() noexcept {
    sincFilters();
}

const SpeedFilter& lowpassFor(double speed) noexcept {
    const auto& tops = sincFilters().topSpeeds;
    return sincFilters().lowpasses[std::lower_bound(tops.begin(), tops.end() - 1, speed) - tops.begin()];
}

std::span<const float> halfBandTaps() noexcept {
    return sincFilters().halfBand;
}

ShiftTaps shiftTaps(std::uint32_t fraction) noexcept {
    const ShiftTaps& before = sincFilters().shifts[fraction >> (32 - shiftPhaseBits)];
    const ShiftTaps& after = sincFilters().shifts[(fraction >> (32 - shiftPhaseBits)) + 1];
    const float share = static_cast<float>(fraction << shiftPhaseBits) * 0x1p-32F;
    ShiftTaps taps;
    for (std::size_t tap = 0; tap < taps.size(); ++tap) {
        taps[tap] = before[tap] + (after[tap] - before[tap]) * share;
    }
    return taps;
}

}  // namespace cued::dsp
