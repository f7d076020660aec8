#include <doctest/doctest.h>

#include <cmath>
#include <numbers>

#include "tests/dsp/rig.hpp"

namespace cued::test {
namespace {

using dsp::Layout;
using dsp::Route;

// What each speaker gets of one channel of a signal.
Samples speakerLevels(Layout layout, dsp::Voicing voicing, int channels = 1, int channel = 0) {
    std::vector<Samples> signal(channels, Samples(1));
    signal[channel][0] = 0.25F;
    voicing.gain = unity;
    Samples levels;
    for (const Samples& speaker : Rig({.layout = layout}).render(signal, voicing).channels)
        levels.push_back(4 * speaker[0]);
    return levels;
}

bool levelsAre(const Samples& levels, const std::vector<double>& expected) {
    return maxDifference(levels, Samples(expected.begin(), expected.end())) < 1e-3;
}

constexpr double minus3Db = std::numbers::sqrt2 / 2;
constexpr double rightAngle = std::numbers::pi / 2;

TEST_CASE("unpositioned mono goes to both sides at unity, and stereo passes untouched") {
    const Samples a = noise(0.3, 1000, 1);
    const Samples b = noise(0.3, 1000, 2);
    CHECK(Rig().render({a}, {unity}) == Audio{{a, a}});
    CHECK(Rig().render({a, b}, {unity}) == Audio{{a, b}});
}

TEST_CASE("pan follows its laws") {
    for (const float pan : {-1.0F, -0.4F, 0.0F, 0.7F, 1.0F}) {
        CAPTURE(pan);
        const double left = std::cos((pan + 1) / 2 * rightAngle);
        const double right = std::sin((pan + 1) / 2 * rightAngle);
        CHECK(levelsAre(speakerLevels(Layout::headphones, {.route = Route::planar, .pan = pan}),
                        {left, right}));
        CHECK(levelsAre(speakerLevels(Layout::headphones, {.pan = pan}),
                        {std::min(left / minus3Db, 1.0), std::min(right / minus3Db, 1.0)}));

        const double angle = (pan <= 0 ? pan + 1 : pan) * rightAngle;
        const std::vector<double> shared{std::cos(angle), std::sin(angle)};
        CHECK(levelsAre(speakerLevels(Layout::headphones, {.pan = pan}, 2, 0),
                        pan <= 0 ? std::vector{1.0, 0.0} : shared));
        CHECK(levelsAre(speakerLevels(Layout::headphones, {.pan = pan}, 2, 1),
                        pan <= 0 ? shared : std::vector{0.0, 1.0}));
    }
}

TEST_CASE("equal-power panning goes by azimuth, with the back folded onto the front") {
    for (const double azimuth : {-90.0, -35.0, 0.0, 10.0, 60.0, 90.0}) {
        const double angle = (azimuth + 90) / 180 * rightAngle;
        const std::vector expected{std::cos(angle), std::sin(angle)};
        CHECK(levelsAre(speakerLevels(Layout::headphones, {{}, Route::equalPower, towards(azimuth)}),
                        expected));
        CHECK(
            levelsAre(speakerLevels(Layout::headphones, {{}, Route::equalPower, towards(180 - azimuth, 50)}),
                      expected));
        CHECK(levelsAre(speakerLevels(Layout::stereo, {{}, Route::hrtf, towards(azimuth)}), expected));
    }
    CHECK(levelsAre(speakerLevels(Layout::stereo, {{}, Route::equalPower, {}}), {minus3Db, minus3Db}));
    CHECK(levelsAre(speakerLevels(Layout::stereo, {{}, Route::equalPower, {0, 1, 0}}), {minus3Db, minus3Db}));
}

TEST_CASE("a direction lands on its speaker") {
    const auto landsOn = [](Layout layout, double azimuth, int speaker) {
        const Samples levels = speakerLevels(layout, {{}, Route::hrtf, towards(azimuth)});
        std::vector<double> expected(levels.size());
        expected.at(speaker) = 1;
        return levelsAre(levels, expected);
    };
    for (const auto& [azimuth, speaker] : {std::pair{-30, 0}, {30, 1}, {0, 2}, {-110, 4}, {110, 5}}) {
        CHECK(landsOn(Layout::surround51, azimuth, speaker));
    }
    for (const auto& [azimuth, speaker] :
         {std::pair{-30, 0}, {30, 1}, {0, 2}, {-150, 4}, {150, 5}, {-90, 6}, {90, 7}}) {
        CHECK(landsOn(Layout::surround71, azimuth, speaker));
    }
    CHECK(levelsAre(speakerLevels(Layout::surround51, {{}, Route::hrtf, towards(180)}),
                    {0, 0, 0, 0, minus3Db, minus3Db}));
}

TEST_CASE("surround panning keeps the power everywhere, and leaves the LFE alone") {
    for (const Layout layout : {Layout::surround51, Layout::surround71}) {
        for (int step = 0; step <= 72; ++step) {
            const dsp::Direction direction =
                step == 72 ? dsp::Direction{} : towards(5.0 * step, 30.0 * (step % 7 - 3));
            const Samples levels = speakerLevels(layout, {{}, Route::equalPower, direction});
            CHECK(rms(levels) * std::sqrt(levels.size()) == doctest::Approx(1));
            CHECK(levels[3] == 0);
        }
    }
}

TEST_CASE("a file's channels go to their own speakers, or fold down") {
    const std::vector<std::vector<double>> folded{{1, 0}, {0, 1},        {minus3Db, minus3Db},
                                                  {0, 0}, {minus3Db, 0}, {0, minus3Db}};
    for (int channel = 0; channel < 6; ++channel) {
        CHECK(levelsAre(speakerLevels(Layout::headphones, {}, 6, channel), folded[channel]));
        CHECK(speakerLevels(Layout::surround51, {}, 6, channel)[channel] == 1);
    }
    for (int channel = 0; channel < 8; ++channel)
        CHECK(speakerLevels(Layout::surround71, {}, 8, channel)[channel] == 1);
    CHECK(levelsAre(speakerLevels(Layout::stereo, {}, 3, 2), {minus3Db, minus3Db}));
    CHECK(levelsAre(speakerLevels(Layout::stereo, {}, 4, 2), {minus3Db, 0}));
    CHECK(levelsAre(speakerLevels(Layout::stereo, {}, 5, 4), {0, minus3Db}));
    CHECK(levelsAre(speakerLevels(Layout::stereo, {}, 7, 4), {0.5, 0.5}));
    CHECK(levelsAre(speakerLevels(Layout::surround51, {}, 8, 7), {0, 0, 0, 0, 0, 1}));
    CHECK(levelsAre(speakerLevels(Layout::surround71, {}, 6, 4), {0, 0, 0, 0, 0, 0, 1, 0}));
    CHECK(levelsAre(speakerLevels(Layout::surround51, {}), {1, 1, 0, 0, 0, 0}));
    CHECK(levelsAre(speakerLevels(Layout::stereo, {{}, Route::equalPower, {1, 0, 0}}, 2, 0), {0, 0.5}));
}

}  // namespace
}  // namespace cued::test
