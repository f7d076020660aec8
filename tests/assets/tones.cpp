#include <doctest/doctest.h>

#include <cmath>
#include <numbers>

#include "tests/assets/playing.hpp"

namespace cued::test {
namespace {

using dsp::Waveform;

SoundPointer steadyTone(Waveform wave, double hz, double gain = 1) {
    return dsp::synthesize({wave, hz, hz, 100, gain}, outputRate);
}

// The loudest place to which a harmonic above Nyquist would fold back.
double worstAliasDb(View samples, double hz) {
    double worst = 0;
    for (int harmonic = 1; harmonic < 200; ++harmonic) {
        const double folded = std::abs(std::remainder(harmonic * hz, outputRate));
        const bool clear = std::abs(std::remainder(folded, hz)) > 60 && folded > 60;
        if (harmonic * hz > outputRate / 2.0 && clear) worst = std::max(worst, amplitudeAt(samples, folded));
    }
    REQUIRE(worst > 0);
    return decibels(worst);
}

TEST_CASE("each wave has Web Audio's harmonics") {
    struct Case {
        Waveform wave;
        std::array<double, 3> levels;
    };
    for (const auto& [wave, levels] :
         {Case{Waveform::sine, {1, 0, 0}}, Case{Waveform::square, {1.08, 0, 0.36}},
          Case{Waveform::sawtooth, {0.54, 0.27, 0.18}}, Case{Waveform::triangle, {0.8106, 0, 0.0901}}}) {
        const Audio audio = play(*steadyTone(wave, 440, 0.5), 9600, {.loop = true});
        for (int harmonic = 1; harmonic <= 3; ++harmonic) {
            CHECK(std::abs(amplitudeAt(audio.left(), 440.0 * harmonic) - levels[harmonic - 1] / 2) < 1e-4);
        }
        CHECK(std::abs(audio.left()[0]) < 1e-6);
        CHECK(audio.left()[1] > 0.005);
    }
}

TEST_CASE("a wave keeps its harmonics up to 18 kHz") {
    for (const double hz : {50.0, 441.0, 2900.0}) {
        const Audio audio = play(*steadyTone(Waveform::sawtooth, hz), 19200, {.loop = true});
        const double harmonic = std::floor(18000 / hz);
        CHECK(amplitudeAt(audio.left(), harmonic * hz) * harmonic == doctest::Approx(0.54).epsilon(0.01));
    }
}

TEST_CASE("waves do not alias at any speed") {
    for (const Waveform wave : {Waveform::sine, Waveform::square, Waveform::sawtooth, Waveform::triangle}) {
        for (const float speed : {0.5F, 1.0F, 3.0F, 7.0F, 16.0F}) {
            CAPTURE(speed);
            const Audio audio = play(*steadyTone(wave, 1237), 4800, {.loop = true, .speed = speed});
            CHECK(amplitudeAt(audio.left(), 1237 * speed) > 0.5);
            CHECK(worstAliasDb(audio.left(), 1237 * speed) < -75);
        }
    }
}

TEST_CASE("a one-shot sweeps in a straight line, decays to 0.0001, and ends on its frame") {
    const auto sound = dsp::synthesize({Waveform::sine, 300, 5000, 210, 0.8}, outputRate);
    REQUIRE(sound->frames() == 10080);
    Samples expected(11000);
    for (int frame = 0; frame < 10080; ++frame) {
        const double seconds = frame / 48000.0;
        const double cycles = 300 * seconds + 4700 * seconds * seconds / (2 * 0.21);
        expected[frame] = static_cast<float>(0.8 * std::pow(0.0001 / 0.8, seconds / 0.21) *
                                             std::sin(2 * std::numbers::pi * cycles));
    }
    const Audio audio = play(*sound, 11000);
    CHECK(differenceDb(audio.left(), expected) < -100);
    CHECK(framesAbove(audio.left(), 0).back() == 10079);

    const Audio doubled = play(*sound, 5500, {.speed = 2});
    Samples everyOther;
    for (std::size_t frame = 0; frame < expected.size(); frame += 2) everyOther.push_back(expected[frame]);
    CHECK(differenceDb(doubled.left(), everyOther) < -100);
}

TEST_CASE("a sweep leaves nothing under its fundamental as harmonics drop out") {
    // This gain makes the decay flat.
    const auto sound = dsp::synthesize({Waveform::sawtooth, 4000, 13000, 500, 0.0001}, outputRate);
    const Audio audio = playThrough(*sound);
    double worst = 0;
    for (std::size_t first = 0; first + 512 <= audio.frames(); first += 128) {
        for (const double hz : {1000.0, 2000.0, 3000.0}) {
            worst = std::max(worst, amplitudeAt(part(audio.left(), first, 512), hz));
        }
    }
    CHECK(decibels(worst / 0.0001) < -80);
}

TEST_CASE("a tone follows a ramp of speed without a click") {
    const auto speedAt = [](int block) { return block % 3 == 0 ? 0.25F : 1.0F; };
    CHECK(maxStep(play(*steadyTone(Waveform::sine, 100, 0.5), 9600, {.loop = true, .speedAt = speedAt})) <
          0.0066);
    const auto sweep = dsp::synthesize({Waveform::sine, 100, 50, 1000, 0.5}, outputRate);
    CHECK(maxStep(play(*sweep, 9600, {.speedAt = speedAt})) < 0.0066);
}

TEST_CASE("a looping tone is in phase after a month") {
    const auto sound = dsp::synthesize({Waveform::square, 441, 99, 7, 0.5}, outputRate);
    constexpr dsp::Frame month = dsp::Frame{outputRate} * 86400 * 30;
    CHECK(differenceDb(play(*sound, 2000, {.loop = true, .offset = month}).left(),
                       play(*sound, 2000, {.loop = true}).left()) < -100);
    CHECK(dsp::Playhead(*sound, true, month).travelled() == month);

    const Audio overLap =
        play(*steadyTone(Waveform::sine, 441), 2000, {.loop = true, .offset = (1 << 30) - 999});
    CHECK(residueDb(overLap.left(), 441) < -100);
}

TEST_CASE("an hour-long tone is still a clean sine near its end") {
    const auto sound = dsp::synthesize({Waveform::sine, 1000, 1000, 3'600'000, 0.0001}, outputRate);
    REQUIRE(sound->frames() == 172'800'000);
    const Audio audio = play(*sound, 4800, {.offset = 172'752'000});
    CHECK(differenceDb(audio.left(), sine(1000, 0.0001, 4800)) < -180);
}

TEST_CASE("a tone at or above Nyquist, or at gain 0, is silent") {
    for (const bool loop : {false, true}) {
        for (const double hz : {24000.0, 30000.0, 1e300}) {
            CHECK(peak(play(*steadyTone(Waveform::square, hz), 1000, {.loop = loop})) == 0);
        }
        CHECK(peak(play(*steadyTone(Waveform::sine, 12000), 1000, {.loop = loop, .speed = 2})) == 0);
        CHECK(peak(play(*steadyTone(Waveform::sine, 440, 0), 1000, {.loop = loop})) == 0);
        CHECK(peak(play(*steadyTone(Waveform::sine, 23900), 1000, {.loop = loop})) > 0.5);
    }
}

TEST_CASE("extreme tones stay within their gain") {
    const auto speedAt = [](int block) { return block % 2 == 0 ? dsp::minSpeed : dsp::maxSpeed; };
    for (const double from : {0.001, 20.0, 23999.0, 1e9}) {
        for (const double to : {0.001, 5000.0, 1e9}) {
            for (const double durationMs : {1e-9, 0.3, 50.0}) {
                const auto sound = dsp::synthesize({Waveform::square, from, to, durationMs, 1}, outputRate);
                for (const bool loop : {false, true}) {
                    const Audio audio = play(*sound, 1024, {.loop = loop, .speedAt = speedAt});
                    CHECK(rms(audio.left()) < 1);
                    CHECK(peak(audio) < 1.1);
                }
            }
        }
    }
}

}  // namespace
}  // namespace cued::test
