#include <doctest/doctest.h>

#include <random>

#include "server/dsp/vectors.hpp"
#include "tests/dsp/rig.hpp"

namespace cued::test {
namespace {

dsp::Voicing randomPlace(unsigned seed) {
    std::mt19937 random(seed);
    const auto within = [&](float reach) { return std::uniform_real_distribution(-reach, reach)(random); };
    return {unity, static_cast<dsp::Route>(random() % 4),
            random() % 8 == 0 ? dsp::Direction{} : towards(within(180), within(90)), within(1)};
}

// Every route, filter and send at once, all of them changing.
Audio busyScene() {
    dsp::Reverb reverb(48000, 96, {});
    Rig rig({.block = 96});
    rig.reverb = &reverb;
    std::vector<RigVoice> voices;
    for (unsigned i = 0; i < 60; ++i) {
        const auto voicingAt = [i, &reverb](double ms) {
            const unsigned seed = i * 100 + static_cast<unsigned>(ms) / (10 + i);
            dsp::Voicing voicing = randomPlace(seed);
            voicing.gain = {0.5F, 0.7F, 10, 50};
            voicing.lowpassHz = static_cast<float>(seed % 3 * (20 + 100 * i));
            voicing.send = static_cast<float>(seed % 2) / 4;
            voicing.reverb = &reverb;
            return voicing;
        };
        voices.push_back({std::vector(1 + i % 3, noise(0.05, 7000, i)), voicingAt, static_cast<int>(i % 5)});
    }
    return rig.render(voices, 200);
}

TEST_CASE("the gain is followed exactly") {
    const Audio audio = Rig().render({Samples(256, 1)}, {.gain = {0.25F, 0.75F, 100, 164}});
    CHECK(audio.left()[0] == 0.25F);
    CHECK(audio.left()[100] == 0.25F);
    CHECK(audio.left()[132] == 0.5F);
    CHECK(audio.left()[164] == 0.75F);
    CHECK(audio.left()[255] == 0.75F);
    const Audio stepped = Rig().render({Samples(256, 1)}, {.gain = {0, 1, 7, 7}});
    CHECK(stepped.left()[6] == 0);
    CHECK(stepped.left()[7] == 1);
}

TEST_CASE("jumps of place and route make no click") {
    for (const dsp::Layout layout : {dsp::Layout::headphones, dsp::Layout::surround51}) {
        for (const int block : {32, 256}) {
            for (const double everyMs : {7.0, 41.0}) {
                const auto jumping = [=](double ms) {
                    return randomPlace(static_cast<unsigned>(ms / everyMs));
                };
                const Samples tone = lowTone(1500);
                for (const auto& channels : {std::vector(1, tone), std::vector{tone, Samples(tone.size())}}) {
                    const Audio audio =
                        Rig({.block = block, .layout = layout}).render({{channels, jumping}}, 1500);
                    CHECK(maxStep(audio) < clickStep);
                }
            }
        }
    }
}

TEST_CASE("a voice reaches its new place within 25 ms") {
    const Samples sound = noise(0.1, 4800);
    for (unsigned seed = 0; seed < 40; ++seed) {
        const auto moving = [=](double ms) { return randomPlace(ms < 32 ? seed + 1000 : seed); };
        const Audio moved = Rig().render({{{sound}, moving}}, 100).between(57, 100);
        const Audio there = Rig().render({sound}, randomPlace(seed)).between(57, 100);
        CHECK(maxDifference(moved.left(), there.left()) < 1e-6);
        CHECK(maxDifference(moved.right(), there.right()) < 1e-6);
    }
}

TEST_CASE("a strip that is reset remembers nothing") {
    const Samples sound = noise(0.3, 256);
    const auto blockFrom = [&](dsp::Strip& strip, const dsp::Voicing& voicing) {
        Rig rig;
        Samples out(512);
        rig.renderer.begin();
        rig.renderer.mix(strip, {{sound.data()}, 1}, voicing);
        rig.renderer.finish(out);
        return out;
    };
    dsp::Strip used;
    dsp::Strip fresh;
    blockFrom(used, {unity, dsp::Route::hrtf, {-1, 0, 0}, 0, 300});
    used.reset();
    const dsp::Voicing next{unity, dsp::Route::hrtf, {1, 0, 0}, 0, 4000};
    CHECK(blockFrom(used, next) == blockFrom(fresh, next));
}

TEST_CASE("many voices sound as the sum of each alone") {
    std::vector<RigVoice> voices;
    Samples sum(960);
    for (unsigned i = 0; i < 45; ++i) {
        const auto moving = [i](double ms) {
            return dsp::Voicing{unity, dsp::Route::hrtf, towards(31.0 * i + ms * (i % 3))};
        };
        voices.push_back({{noise(0.01, 960, i)}, moving});
        const Audio alone = Rig().render({voices.back()}, 20);
        for (std::size_t frame = 0; frame < sum.size(); ++frame) sum[frame] += alone.left()[frame];
    }
    CHECK(maxDifference(Rig().render(voices, 20).left(), sum) < 1e-6);
}

TEST_CASE("the same calls give the same bits, and every instruction set agrees to -100 dB") {
    const Audio expected = busyScene();
    CHECK(rms(expected.left()) > 0.05);
    CHECK(busyScene() == expected);
    const std::string_view usual = dsp::vectorsInUse();
    for (const std::string_view cap : {"avx2", "sse4", "scalar"}) {
        dsp::capVectors(cap);
        const Audio audio = busyScene();
        CHECK(decibels(maxDifference(audio.left(), expected.left())) < -100);
        CHECK(decibels(maxDifference(audio.right(), expected.right())) < -100);
    }
    CHECK(dsp::vectorsInUse() == "scalar");
    dsp::capVectors(usual);
    CHECK_THROWS_WITH(dsp::capVectors("mmx"), doctest::Contains("not \"mmx\""));
}

}  // namespace
}  // namespace cued::test
