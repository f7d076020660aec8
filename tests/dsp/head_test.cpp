#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>
#include <numeric>

#include "server/assets/head/fit.hpp"
#include "server/assets/sofa.hpp"
#include "tests/dsp/rig.hpp"
#include "tests/support/files.hpp"

namespace cued::test {
namespace {

using Spectrum = std::vector<std::complex<double>>;
using EarSpectra = std::array<Spectrum, 2>;

// Third octaves from 50 Hz to 12.7 kHz. Directions are compared from 250 Hz up.
constexpr int bandCount = 25;
constexpr int firstDirectionalBand = 7;
constexpr int pointsPerBand = 16;
constexpr int pointCount = bandCount * pointsPerBand;

double hzOfPoint(int point) {
    return 1000 * std::exp2(((point + 0.5) / pointsPerBand - 13.5) / 3);
}

Spectrum spectrumOf(View response, double rate) {
    Spectrum spectrum;
    for (int point = 0; point < pointCount; ++point) {
        // Goertzel's recursion.
        const double angle = 2 * std::numbers::pi * hzOfPoint(point) / rate;
        const double feedback = 2 * std::cos(angle);
        double last = 0;
        double before = 0;
        for (const float *x = response.data(), *end = x + response.size(); x != end; ++x) {
            const double next = *x + feedback * last - before;
            before = last;
            last = next;
        }
        spectrum.push_back(last - std::polar(1.0, -angle) * before);
    }
    return spectrum;
}

std::vector<double> averagePower(const std::vector<EarSpectra>& all) {
    std::vector<double> power(pointCount);
    for (const EarSpectra& ears : all) {
        for (int i = 0; i < pointCount; ++i) {
            power[i] += (std::norm(ears[0][i]) + std::norm(ears[1][i])) / static_cast<double>(all.size());
        }
    }
    return power;
}

double bandDb(int band, const std::function<double(int)>& powerAt) {
    double sum = 0;
    for (int i = 0; i < pointsPerBand; ++i) sum += powerAt(band * pointsPerBand + i);
    return 10 * std::log10(sum / pointsPerBand);
}

// Each ear's level in each band, less what all directions share.
std::vector<double> directionalLevels(const std::vector<EarSpectra>& all) {
    const std::vector<double> average = averagePower(all);
    std::vector<double> levels;
    for (const EarSpectra& ears : all) {
        for (const Spectrum& ear : ears) {
            for (int band = firstDirectionalBand; band < bandCount; ++band) {
                levels.push_back(bandDb(band, [&](int i) { return std::norm(ear[i]) / average[i]; }));
            }
        }
    }
    return levels;
}

// The lag at which the ears' phases agree best from 300 to 1,500 Hz.
double leftLagUs(const EarSpectra& ears) {
    constexpr int stepUs = 5;
    std::array<double, 2000 / stepUs + 1> agreement{};
    for (int i = 0; i < pointCount; ++i) {
        const double hz = hzOfPoint(i);
        if (hz < 300 || hz > 1500) continue;
        const double perUs = 2e-6 * std::numbers::pi * hz;
        double phase = std::arg(ears[0][i] * std::conj(ears[1][i])) - 1000 * perUs;
        for (double& sum : agreement) {
            sum += hz * std::cos(phase);
            phase += stepUs * perUs;
        }
    }
    return static_cast<double>((std::ranges::max_element(agreement) - agreement.begin()) * stepUs - 1000);
}

double percentile95(std::vector<double> values) {
    const auto nth = values.begin() + std::ssize(values) * 95 / 100;
    std::ranges::nth_element(values, nth);
    return *nth;
}

struct Kemar {
    std::vector<dsp::Direction> directions;
    std::vector<double> levels;
    std::vector<double> lagsUs;

    Kemar() {
        const assets::Measurements measured = assets::readSofa(CUED_KEMAR_SOFA);
        std::vector<EarSpectra> spectra;
        for (const assets::Measurement& one : measured.all) {
            directions.push_back(one.direction);
            spectra.push_back(
                {spectrumOf(one.responses[0], measured.rate), spectrumOf(one.responses[1], measured.rate)});
            lagsUs.push_back(leftLagUs(spectra.back()));
        }
        levels = directionalLevels(spectra);
    }
};

dsp::Voicing fromHead(dsp::Direction direction) {
    return {unity, dsp::Route::hrtf, direction};
}

// An impulse from each direction in turn, over a crowd that is as loud in gain but almost silent.
std::vector<EarSpectra> renderedSpectra(const RigSetup& setup, const std::vector<dsp::Direction>& directions,
                                        int crowd) {
    constexpr float impulse = 0.25F;
    Rig rig(setup);
    const int blocksEach = rig.renderer.tailFrames(dsp::Route::hrtf) / setup.block + 1;
    const std::size_t framesEach = static_cast<std::size_t>(blocksEach) * setup.block;
    std::vector<RigVoice> voices;
    voices.reserve(directions.size() + crowd);
    for (int i = 0; i < std::ssize(directions); ++i) {
        voices.push_back({{{impulse}}, always(fromHead(directions[i])), i * blocksEach});
    }
    const Samples hush = noise(1e-8, framesEach * directions.size());
    for (int i = 0; i < crowd; ++i) voices.push_back({{hush}, always(fromHead(towards(37.0 * i, i % 90)))});
    const Audio audio = rig.render(voices, 1000.0 * static_cast<double>(hush.size()) / setup.rate);

    std::vector<EarSpectra> spectra(directions.size());
    for (std::size_t i = 0; i < 2 * directions.size(); ++i) {
        Spectrum& ear = spectra[i / 2][i % 2];
        ear = spectrumOf(View(audio.channels[i % 2]).subspan(i / 2 * framesEach, framesEach), setup.rate);
        for (auto& value : ear) value /= impulse;
    }
    return spectra;
}

void checkAgainstKemar(const RigSetup& setup, int crowd) {
    static const Kemar kemar;
    REQUIRE(kemar.directions.size() == 710);
    const std::vector<EarSpectra> spectra = renderedSpectra(setup, kemar.directions, crowd);

    std::vector<double> errors = directionalLevels(spectra);
    for (std::size_t i = 0; i < errors.size(); ++i) errors[i] = std::abs(errors[i] - kemar.levels[i]);
    CHECK(std::reduce(errors.begin(), errors.end()) / static_cast<double>(errors.size()) < 0.25);
    CHECK(percentile95(errors) < 0.9);

    std::vector<double> lagErrors = kemar.lagsUs;
    for (std::size_t i = 0; i < spectra.size(); ++i)
        lagErrors[i] = std::abs(leftLagUs(spectra[i]) - lagErrors[i]);
    CHECK(percentile95(lagErrors) <= 20);

    const std::vector<double> average = averagePower(spectra);
    double unevenness = 0;
    for (int band = 0; band < bandCount; ++band) {
        unevenness = std::max(unevenness, std::abs(bandDb(band, [&](int i) { return average[i]; })));
    }
    CHECK(unevenness < 0.5);
}

TEST_CASE("the built-in head matches its measurements, alone and in a crowd") {
    checkAgainstKemar({}, 0);
    checkAgainstKemar({}, 100);
}

TEST_CASE("a head loaded from a SOFA file matches it, at another rate") {
    checkAgainstKemar({.rate = 44100, .head = assets::loadHead(CUED_KEMAR_SOFA, 44100)}, 0);
}

TEST_CASE("a head of two directions, with its delays kept apart from its responses, is fitted too") {
    const assets::Measurements sparse{
        16000, {{{1, 0, 0}, {{{0.3F}, {0.4F}}}, 400e-6}, {{-1, 0, 0}, {{{0.4F}, {0.3F}}}, -400e-6}}};
    const auto head = std::make_shared<dsp::Head>(assets::fitHead(sparse), 48000);
    const std::vector<EarSpectra> spectra = renderedSpectra({.head = head}, {{1, 0, 0}, {0, 0, -1}}, 0);
    CHECK(std::abs(leftLagUs(spectra[0]) - 400) <= 5);
    CHECK(std::abs(leftLagUs(spectra[1])) <= 5);
    CHECK(std::abs(spectra[0][0][pointCount / 2]) == doctest::Approx(0.6).epsilon(0.01));
    CHECK(std::abs(spectra[0][1][pointCount / 2]) == doctest::Approx(0.8).epsilon(0.01));
}

TEST_CASE("a file that is no head is refused by name and cause") {
    const TempDir dir;
    writeText(dir / "notes.sofa", "not a head");
    CHECK_THROWS_WITH(assets::loadHead(dir / "notes.sofa", 48000),
                      doctest::Contains("notes.sofa as a head: it is not a SOFA"));
    CHECK_THROWS_WITH(assets::loadHead(dir / "gone.sofa", 48000), doctest::Contains("No such file"));
    CHECK_THROWS_WITH(assets::loadHead(dir.path(), 48000), doctest::Contains("not a regular file"));
    CHECK_THROWS_WITH(assets::builtInHead(4000), doctest::Contains("8000 to 192000"));
}

TEST_CASE("the head sounds the same at every rate") {
    const auto earsAt = [](int rate) { return renderedSpectra({.rate = rate}, {towards(70, 10)}, 0)[0]; };
    const EarSpectra expected = earsAt(48000);
    CHECK(leftLagUs(expected) > 500);
    for (const int rate : {8000, 22050, 96000, 192000}) {
        CAPTURE(rate);
        const EarSpectra ears = earsAt(rate);
        CHECK(std::abs(leftLagUs(ears) - leftLagUs(expected)) <= 10);
        double worst = 0;
        for (int i = 0; i < pointCount && hzOfPoint(i) < 0.3 * rate; ++i) {
            for (int ear = 0; ear < 2; ++ear)
                worst = std::max(worst, std::abs(decibels(std::abs(ears[ear][i] / expected[ear][i]))));
        }
        CHECK(worst < 0.5);
    }
}

TEST_CASE("a sound is louder on its own side, and centred on the listener") {
    const auto from = [](dsp::Direction direction) {
        return Rig().render({noise(0.2, 4800)}, fromHead(direction));
    };
    const Audio right = from({1, 0, 0});
    CHECK(rms(right.right()) > 3 * rms(right.left()));
    const Audio left = from({-1, 0, 0});
    CHECK(rms(left.left()) > 3 * rms(left.right()));
    const Audio centred = from({});
    CHECK(rms(centred.left()) > 0.03);
    CHECK(maxDifference(centred.left(), centred.right()) == 0);
}

TEST_CASE("below the measurements the head stays even and changes gradually") {
    const Samples sound = noise(0.2, 2400);
    const Audio below = Rig().render({sound}, fromHead({0, -1, 0}));
    CHECK(std::abs(decibels(rms(below.left()) / rms(below.right()))) < 0.5);
    double previous = rms(below.left());
    for (int elevation = -85; elevation <= -40; elevation += 5) {
        const double level = rms(Rig().render({sound}, fromHead(towards(-90, elevation))).left());
        CHECK(std::abs(decibels(level / previous)) < 1.5);
        previous = level;
    }
}

TEST_CASE("between two measurements the head lies between them") {
    std::vector<dsp::Direction> directions;
    for (int azimuth = 0; azimuth < 360; azimuth += 10) {
        for (const int half : {-1, 0, 1}) directions.push_back(towards(azimuth + 2.5 * (1 + half)));
        for (const int half : {-1, 0, 1}) directions.push_back(towards(azimuth, 5 * (1 + half)));
    }
    const std::vector<EarSpectra> spectra = renderedSpectra({}, directions, 0);
    std::vector<double> errors;
    for (std::size_t middle = 1; middle < spectra.size(); middle += 3) {
        for (int band = 0; band < bandCount; ++band) {
            const auto level = [&](std::size_t at) {
                return bandDb(band, [&](int i) { return std::norm(spectra[at][0][i]); });
            };
            errors.push_back(std::abs(level(middle) - (level(middle - 1) + level(middle + 1)) / 2));
        }
    }
    CHECK(percentile95(errors) < 0.5);
    CHECK(std::ranges::max(errors) < 3);
}

TEST_CASE("a tone that circles the head stays pure") {
    const auto circling = [](double ms) { return fromHead(towards(ms * 0.18)); };
    const Audio audio = Rig().render({{{sine(1000, 0.25, 96000)}, circling}}, 2000);
    for (double ms = 100; ms < 1800; ms += 200) {
        const Audio part = audio.between(ms, ms + 200);
        // Steps from block to block would show this far on either side of the tone.
        for (const double hz : {1000 - 187.5, 1000 + 187.5, 1000 + 375.0}) {
            CHECK(decibels(amplitudeAt(part.left(), hz) / 0.25) < -65);
        }
    }
}

TEST_CASE("a voice's last sample is heard in full, and within the stated tail") {
    for (const int block : {32, 256}) {
        Samples late(256);
        late.back() = 0.5F;
        Rig rig({.block = block});
        const Audio ended = rig.render({late}, fromHead({1, 0, 0}), 20);
        late.resize(ended.frames());
        CHECK(ended == Rig({.block = block}).render({late}, fromHead({1, 0, 0})));
        CHECK(peak(ended.left()) > 0.01);
        CHECK(framesAbove(ended.left(), 0).back() < 256U + rig.renderer.tailFrames(dsp::Route::hrtf));
    }
}

}  // namespace
}  // namespace cued::test
