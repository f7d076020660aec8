#include "tools/cli/demo/theme.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <numbers>
#include <random>
#include <utility>
#include <vector>

#include "server/replay/wav_writer.hpp"

namespace cued::cli {
namespace {

constexpr int themeRate = 48'000;
constexpr double beatSeconds = 0.5;
constexpr int themeBeats = 32;
constexpr double fullTurn = 2 * std::numbers::pi;

struct Timbre {
    std::array<double, 5> harmonics;
    double attackSeconds;
    double decaySeconds;  // of the fundamental; the higher harmonics die sooner
    double releaseSeconds;
};

constexpr Timbre padTimbre{{1, 0.4, 0.25, 0.1, 0.05}, 0.5, 8, 0.7};
constexpr Timbre bassTimbre{{1, 0.55, 0.25, 0.12, 0}, 0.006, 0.7, 0.05};
constexpr Timbre harpTimbre{{1, 0.45, 0.3, 0.12, 0.08}, 0.003, 0.3, 0.2};
constexpr Timbre bellTimbre{{1, 0.12, 0.3, 0.1, 0}, 0.004, 1.1, 0.3};

struct Note {
    double beat;
    double beats;
    double pitch;  // as in MIDI
};

// Every sound wraps round from the end to the start, which is what hides the seam.
class Tape {
public:
    void play(const Timbre& timbre, const Note& note, double gain, double pan) {
        const double seconds = note.beats * beatSeconds + timbre.releaseSeconds;
        const double hz = 440 * std::exp2((note.pitch - 69) / 12);
        std::array<std::complex<double>, 5> phasors;
        std::array<std::complex<double>, 5> steps;
        for (std::size_t i = 0; i < phasors.size(); ++i) {
            const auto harmonic = static_cast<double>(i + 1);
            phasors[i] = timbre.harmonics[i];
            steps[i] = std::exp(std::complex{-harmonic / timbre.decaySeconds, fullTurn * hz * harmonic} /
                                double{themeRate});
        }
        add(note.beat, seconds, pan, [&](double t) {
            double sum = 0;
            for (std::size_t i = 0; i < phasors.size(); ++i) sum += (phasors[i] *= steps[i]).imag();
            return gain * sum *
                   std::min({t / timbre.attackSeconds, (seconds - t) / timbre.releaseSeconds, 1.0});
        });
    }

    void kick(double beat) {
        add(beat, 0.5, 0, [](double t) {
            return 0.5 * std::exp(-14 * t) * std::sin(fullTurn * (48 * t + 2.6 * (1 - std::exp(-35 * t))));
        });
    }

    void brush(double beat, double gain, double decaySeconds) {
        add(beat, 8 * decaySeconds, 0.3, [&, last = 0.0](double t) mutable {
            const double sample = std::generate_canonical<double, 24>(noise_) - 0.5;
            return gain * (sample - std::exchange(last, sample)) * std::exp(-t / decaySeconds);
        });
    }

    const std::vector<float>& normalised(float peak) {
        const float loudest =
            std::abs(std::ranges::max(samples_, {}, [](float sample) { return std::abs(sample); }));
        for (float& sample : samples_) sample *= peak / loudest;
        return samples_;
    }

private:
    static std::size_t framesIn(double seconds) { return static_cast<std::size_t>(seconds * themeRate); }

    template <class Signal>
    void add(double beat, double seconds, double pan, Signal signal) {
        const double angle = (pan + 1) * fullTurn / 8;
        const double left = std::cos(angle);
        const double right = std::sin(angle);
        const std::size_t start = framesIn(beat * beatSeconds);
        for (std::size_t i = 0; i < framesIn(seconds); ++i) {
            const double sample = signal(static_cast<double>(i) / themeRate);
            const std::size_t at = 2 * (start + i) % samples_.size();
            samples_[at] += static_cast<float>(left * sample);
            samples_[at + 1] += static_cast<float>(right * sample);
        }
    }

    std::vector<float> samples_ = std::vector<float>(2 * framesIn(themeBeats * beatSeconds));
    std::minstd_rand noise_;
};

struct Chord {
    double root;
    std::array<double, 4> tones;
};

// Two bars of one chord.
void accompany(Tape& tape, const Chord& chord, double start) {
    for (const double tone : chord.tones) {
        for (const double side : {-1.0, 1.0})
            tape.play(padTimbre, {start, 8, tone + 0.06 * side}, 0.04, 0.7 * side);
    }
    for (const Note& note : {Note{0, 1.25, 0},
                             {1.5, 0.4, 0},
                             {2.5, 1, 7},
                             {4, 1.25, 0},
                             {5.5, 0.4, 0},
                             {6.5, 0.4, 12},
                             {7, 0.9, 7}}) {
        tape.play(bassTimbre, {start + note.beat, note.beats, chord.root + note.pitch}, 0.24, 0);
    }
    constexpr std::array<std::size_t, 8> pattern{0, 2, 1, 3, 2, 1, 3, 2};
    for (std::size_t eighth = 0; eighth < 16; ++eighth) {
        const double beat = start + 0.5 * static_cast<double>(eighth);
        const bool offbeat = eighth % 2 == 1;
        tape.play(harpTimbre, {beat, 1, chord.tones.at(pattern.at(eighth % 8))}, offbeat ? 0.08 : 0.11,
                  offbeat ? 0.45 : -0.45);
        if (offbeat) tape.brush(beat, 0.06, 0.015);
        if (eighth % 4 == 0) tape.kick(beat);
        if (eighth % 4 == 2) tape.brush(beat, 0.09, 0.05);
    }
}

}  // namespace

void writeTheme(const std::filesystem::path& wav) {
    // Am7, Fmaj7, Cadd9, G6.
    constexpr std::array<Chord, 4> chords{
        {{45, {57, 60, 64, 67}}, {41, {57, 60, 64, 65}}, {36, {55, 60, 62, 64}}, {43, {55, 59, 62, 64}}}};
    constexpr Note melody[] = {{0, 1.5, 76}, {1.5, 0.5, 74}, {2, 1, 72},     {3, 1, 74},      {4, 2.5, 76},
                               {7, 1, 79},   {8, 1.5, 81},   {9.5, 0.5, 79}, {10, 1, 76},     {11, 1, 72},
                               {12, 3, 69},  {15, 1, 72},    {16, 1.5, 79},  {17.5, 0.5, 76}, {18, 1, 74},
                               {19, 1, 76},  {20, 2.5, 72},  {23, 1, 76},    {24, 1.5, 74},   {25.5, 0.5, 71},
                               {26, 2, 67},  {29, 1, 71},    {30, 2, 74}};
    Tape tape;
    for (std::size_t i = 0; i < chords.size(); ++i) accompany(tape, chords[i], 8 * static_cast<double>(i));
    for (const Note& note : melody) {
        tape.play(bellTimbre, note, 0.2, 0);
        tape.play(bellTimbre, {note.beat + 0.75, note.beats, note.pitch}, 0.05, -0.8);
        tape.play(bellTimbre, {note.beat + 1.5, note.beats, note.pitch}, 0.025, 0.8);
    }
    replay::WavWriter writer{wav, themeRate, 2};
    writer.write(tape.normalised(0.6F));
    writer.close();
}

}  // namespace cued::cli
