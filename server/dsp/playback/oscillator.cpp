#include "server/dsp/playback/oscillator.hpp"

#include <cmath>

#include "server/dsp/playback/kernels.hpp"
#include "server/dsp/playback/wave_table.hpp"

namespace cued::dsp {
namespace {

constexpr double finalGain = 0.0001;
constexpr double silentGain = 1e-9;

// These two are shares of Nyquist. Harmonics stay under the first, which leaves a rising pitch the room up
// to the second in which to fade them out.
constexpr double usualCeiling = 0.95;
constexpr double hardCeiling = 0.999;

// In cycles per frame: silent at any speed, and small enough for the arithmetic.
constexpr double highestPitch = 1024;

double inFrames(Fixed place) {
    return static_cast<double>(place) / oneFrame;
}

double pitchOf(double hz, int rate) {
    return std::clamp(hz / rate, 0.0, highestPitch);
}

std::uint64_t wrappedPitch(double hz, int rate) {
    return static_cast<std::uint64_t>(std::ldexp(std::fmod<long double>(std::max(hz, 0.0), rate) / rate, 64));
}

}  // namespace

Oscillator::Oscillator(const Tone& tone, int rate, Frame frames)
    : tables_(&waveTables(tone.wave)),
      pitch_(pitchOf(tone.freq, rate)),
      pitchSlope_((pitchOf(tone.freqTo, rate) - pitch_) / static_cast<double>(frames)),
      exactPitch_(wrappedPitch(tone.freq, rate)),
      gain_(tone.gain < silentGain ? 0 : static_cast<float>(tone.gain)),
      decay_(gain_ == 0 ? 0 : std::log(finalGain / tone.gain) / static_cast<double>(frames)) {}

void Oscillator::sweep(const Path& path, int frames, float* out, Scratch& scratch) const noexcept {
    const double start = inFrames(path.start);
    const double span = inFrames(path.at(frames) - path.start);
    const double from = pitch_ + pitchSlope_ * start;
    const double to = from + pitchSlope_ * span;

    // Sweep times speed is not quite a straight line. Take the one that ends on the right phase.
    const double mean = std::max((from + to) / 2 * span / frames, 0.0);
    const double rise =
        std::clamp(to * inFrames(path.stepAt(frames)) - from * inFrames(path.step), -2 * mean, 2 * mean);
    const Envelope envelope{.gain = gain_ * std::exp(static_cast<float>(decay_ * start)),
                            .growth = std::expm1(static_cast<float>(decay_ * span / frames))};
    play({(pitch_ + from) / 2 * start, mean - rise / 2, mean + rise / 2}, envelope, frames, out, scratch);
}

void Oscillator::hold(LongFixed travelled, const Path& path, int frames, float* out,
                      Scratch& scratch) const noexcept {
    const auto whole = static_cast<std::uint64_t>(travelled >> 32);
    const double phase = static_cast<double>((whole * exactPitch_) >> 11) * 0x1p-53 +
                         inFrames(fractionPart(path.start)) * pitch_;
    // A frame's step is the speed half-way to the next frame.
    const double from = pitch_ * inFrames(path.step - path.bend / 2);
    play({phase, from, from + pitch_ * inFrames(path.bend * frames)}, {.gain = gain_}, frames, out, scratch);
}

const WaveTable* Oscillator::tableFor(double pitch, double ceiling) const noexcept {
    if (pitch >= 0.5) return nullptr;
    const auto fits = [&](const WaveTable& table) { return table.segments * pitch <= ceiling; };
    return &*std::prev(std::partition_point(tables_->begin() + 1, tables_->end(), fits));
}

void Oscillator::play(Glissando pitch, const Envelope& envelope, int frames, float* out,
                      Scratch& scratch) const noexcept {
    const double phase = pitch.phase - static_cast<double>(static_cast<std::int64_t>(pitch.phase));
    const double slope = (pitch.to - pitch.from) / frames;
    const auto through = [&](const WaveTable* table, float* to) {
        if (table == nullptr) {
            std::fill_n(to, frames, 0.0F);
            return;
        }
        const double scale = static_cast<double>(table->segments) * oneFrame;
        const Path path{static_cast<Fixed>(phase * scale),
                        static_cast<Fixed>((pitch.from + slope / 2) * scale),
                        static_cast<Fixed>(slope * scale)};
        oscillate(*table, path, envelope, frames, to);
    };
    const WaveTable* arriving = tableFor(pitch.to, usualCeiling);
    if (slope == 0) {
        through(arriving, out);
        return;
    }

    const WaveTable* leaving = tableFor(pitch.from, usualCeiling);
    const WaveTable* richest = tableFor(std::max(pitch.from, pitch.to), hardCeiling);
    if (richest == nullptr) richest = &tables_->front();
    if (arriving != nullptr) arriving = std::min(arriving, richest);
    if (leaving != nullptr) leaving = std::min(leaving, richest);
    through(arriving, out);
    if (leaving != arriving) {
        through(leaving, scratch.outgoing.data());
        blend(scratch.outgoing.data(), out, frames, out);
    }
}

}  // namespace cued::dsp
