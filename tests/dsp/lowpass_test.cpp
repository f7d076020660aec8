#include <doctest/doctest.h>

#include <cmath>

#include "tests/dsp/rig.hpp"

namespace cued::test {
namespace {

double lowpassDb(float cutoffHz, double hz, int rate) {
    const Audio audio =
        Rig({.rate = rate}).render({sine(hz, 0.5, rate, rate)}, {.gain = unity, .lowpassHz = cutoffHz});
    return decibels(amplitudeAt(audio.between(300, 1000).left(), hz, rate) / 0.5);
}

TEST_CASE("the lowpass is 3 dB down at its cut-off, flat below it and steep above") {
    for (const float cutoff : {30.0F, 500.0F, 4000.0F, 18000.0F}) {
        CHECK(std::abs(lowpassDb(cutoff, cutoff, 48000) + 3.01) < 0.02);
    }
    CHECK(std::abs(lowpassDb(30, 30, 192000) + 3.01) < 0.02);
    CHECK(std::abs(lowpassDb(1000, 100, 48000)) < 0.01);
    CHECK(lowpassDb(500, 5000, 48000) < -40);
}

TEST_CASE("a cut-off past what the rate holds changes nothing") {
    const Samples sound = noise(0.3, 1000);
    CHECK(Rig({.rate = 22050}).render({sound}, {.gain = unity, .lowpassHz = 20000}) ==
          Audio{{sound, sound}, 22050});
}

TEST_CASE("the lowpass filters each channel by itself") {
    const Audio audio =
        Rig().render({sine(5000, 0.5, 4800), lowTone(100)}, {.gain = unity, .lowpassHz = 500});
    CHECK(peak(audio.between(50, 100).left()) < 0.005);
    CHECK(peak(audio.right()) > 0.49);
}

TEST_CASE("the lowpass comes in, jumps and goes out without a click") {
    for (const int block : {32, 256}) {
        const auto jumping = [](double ms) {
            constexpr std::array<float, 8> cutoffs{0, 200, 20000, 20, 0, 60, 3000, 0};
            return dsp::Voicing{.gain = unity,
                                .lowpassHz = cutoffs[static_cast<int>(ms / 43) % cutoffs.size()]};
        };
        CHECK(maxStep(Rig({.block = block}).render({{{lowTone(2000)}, jumping}}, 2000)) < clickStep);
    }
}

TEST_CASE("the lowpass settles within 25 ms, and leaves no trace once it is off") {
    const Samples sound = noise(0.3, 9600);
    const auto briefly = [](double ms) {
        return dsp::Voicing{.gain = unity, .lowpassHz = ms >= 32 && ms < 96 ? 1000.0F : 0};
    };
    const Audio audio = Rig().render({{{sound}, briefly}}, 200);
    const Audio steady = Rig().render({sound}, {.gain = unity, .lowpassHz = 1000});
    CHECK(maxDifference(audio.between(57, 96).left(), steady.between(57, 96).left()) < 1e-5);
    CHECK(audio.between(121, 200) == Audio{{sound, sound}}.between(121, 200));
}

TEST_CASE("an ended voice's filter rings out") {
    Samples cutShort(256, 0.5F);
    const dsp::Voicing muffled{.gain = unity, .lowpassHz = 100};
    const Audio ended = Rig().render({cutShort}, muffled, 100);
    cutShort.resize(ended.frames());
    CHECK(peak(ended.between(6, 20)) > 0.1);
    CHECK(maxDifference(ended.left(), Rig().render({cutShort}, muffled).left()) < 2e-6);
}

}  // namespace
}  // namespace cued::test
