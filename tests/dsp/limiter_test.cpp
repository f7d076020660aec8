#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "tests/dsp/rig.hpp"

namespace cued::test {
namespace {

TEST_CASE("the limiter leaves a full-scale signal alone, and looks ahead at most 1.5 ms") {
    for (const int rate : {8000, 44100, 48000, 192000}) {
        Rig rig({.rate = rate});
        const Samples full{1, -1, 1, 0.5F, -1};
        CHECK(rig.render({full}, {unity}) == Audio{{full, full}, rate});
        CHECK(rig.lowestLimiterGain == 1);
        CHECK(rig.renderer.latency() <= rate * 0.0015);
    }
}

TEST_CASE("a hundred tones at once come out as one clean tone") {
    Rig rig;
    const Audio audio = rig.render(std::vector<RigVoice>(100, {{lowTone(300)}, always({unity})}), 300);
    CHECK(peak(audio) <= 1);
    CHECK(rig.lowestLimiterGain == doctest::Approx(0.02).epsilon(0.001));
    const Audio steady = audio.between(50, 250);
    CHECK(maxDifference(steady.left(), sine(100, 1, steady.frames())) < 1e-4);
    CHECK(maxStep(audio) < 0.06);
}

TEST_CASE("the limiter turns both sides down together, never clips, and lets go within 250 ms") {
    for (const double overload : {1.2, 30.0, 1e6}) {
        for (const int block : {32, 256}) {
            CAPTURE(overload);
            // The right side is steady, so it shows the gain.
            Samples burst = noise(overload, 9000 + block);
            const std::size_t end = burst.size() + 4800;
            burst.insert(burst.begin(), 4800, 0);
            burst.resize(36000);
            const Audio audio = Rig({.block = block}).render({burst, Samples(36000, 0.5F)}, {unity});
            Samples unclipped(burst.size());
            for (std::size_t i = 0; i < burst.size(); ++i) unclipped[i] = burst[i] * audio.right()[i] * 2;
            CHECK(maxDifference(audio.left(), unclipped) < 1e-5);
            CHECK(peak(audio) <= 1);
            CHECK(peak(audio) > 0.99);
            const auto untouched = [](float sample) { return sample == 0.5F; };
            CHECK(std::ranges::all_of(audio.right().first(4800 - 72), untouched));
            CHECK(std::ranges::all_of(audio.right().subspan(end + 12000), untouched));
        }
    }
}

TEST_CASE("a rounding error in a peak that comes round again does not change the limiter's release") {
    const auto gainsWith = [](float lastPeak) {
        Samples peaks(36000);
        peaks[100] = 8;
        for (std::size_t frame = 1000; frame < 20000; frame += 1000) peaks[frame] = 2;
        peaks[20000] = lastPeak;
        return Rig{}.render({peaks, Samples(36000, 0.5F)}, {unity});
    };
    CHECK(maxDifference(gainsWith(2).right(), gainsWith(2.000001F).right()) < 1e-5);
}

TEST_CASE("the limiter's release changes no more than its peak does") {
    const auto gainsAfter = [](float peak) {
        Samples spike(12000);
        spike[100] = peak;
        return Rig{}.render({spike, Samples(12000, 0.5F)}, {unity});
    };
    Audio before = gainsAfter(2);
    for (int step = 1; step <= 30; ++step) {
        const Audio after = gainsAfter(2 + static_cast<float>(step) * 4e-5F);
        CHECK(maxDifference(before.right(), after.right()) < 2e-5);
        before = after;
    }
}

TEST_CASE("the output is finite whatever comes in, and recovers") {
    for (const float bad : {std::nanf(""), std::numeric_limits<float>::infinity(), 3e38F}) {
        dsp::Reverb reverb(48000, 256, {.decayMs = 100});
        Rig rig;
        rig.reverb = &reverb;
        Samples damaged(512, 0.1F);
        damaged[100] = bad;
        const dsp::Voicing everything{unity, dsp::Route::hrtf, {1, 0, 0}, 0, 5000, 1e-3F, &reverb};
        const Audio audio =
            rig.render({{{damaged}, always(everything)},
                        {{Samples(512, 0.1F)}, always({unity, dsp::Route::hrtf, {bad, bad, bad}})},
                        {{lowTone(1000)}, always({unity})}},
                       1000);
        CHECK(std::ranges::all_of(audio.left(), [](float sample) { return std::abs(sample) <= 1; }));
        CHECK(amplitudeAt(audio.between(800, 1000).left(), 100) == doctest::Approx(0.5).epsilon(0.01));
    }
}

}  // namespace
}  // namespace cued::test
