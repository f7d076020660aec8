#include <doctest/doctest.h>

#include <cmath>
#include <numbers>
#include <random>

#include "server/dsp/vectors.hpp"
#include "tests/assets/playing.hpp"

namespace cued::test {
namespace {

static_assert(std::is_trivially_copyable_v<dsp::Playhead> && sizeof(dsp::Playhead) <= 48);

// A whole number of cycles, for any multiple of 10 Hz.
Audio sineLoop(double hz, double gain = 1) {
    return {{sine(hz, gain, 4800)}};
}

TEST_CASE_FIXTURE(Shelf, "a clip at the output rate plays bit for bit, once or looped") {
    for (const std::size_t length : {1, 7, 256, 1000, 5000}) {
        const Audio clip{{noise(0.5, length, 1), noise(0.5, length, 2)}};
        const auto sound = loadFloats(clip);
        const Audio once = play(*sound, 12000);
        const Audio looped = play(*sound, 12000, {.loop = true, .offset = 3});
        Audio padded = clip;
        Audio repeated{{{}, {}}};
        for (const int channel : {0, 1}) {
            padded.channels[channel].resize(12000);
            for (std::size_t frame = 3; frame < 12003; ++frame) {
                repeated.channels[channel].push_back(clip.channels[channel][frame % length]);
            }
        }
        CHECK(once == padded);
        CHECK(looped == repeated);
    }
}

TEST_CASE_FIXTURE(Shelf, "speed 1 reads in place") {
    const auto sound = loadFloats({{noise(0.5, 5000)}});
    dsp::Scratch scratch;
    CHECK(dsp::Playhead(*sound, true, 10).read({.block = 256}, true, scratch).planes[0] ==
          sound->bodyPlane(0) + 10);
}

TEST_CASE_FIXTURE(Shelf, "a voice starts and ends on its frame") {
    const auto sound = loadFloats({{Samples(300, 0.5F)}});
    dsp::Playhead playhead(*sound, false, 0);
    CHECK(playhead.framesLeft(1) == 300);
    CHECK(playhead.framesLeft(7) == 43);
    CHECK(framesAbove(readBlock(playhead, {.first = 200, .block = 256}).left(), 0).front() == 200);
    CHECK(playhead.position() == 56);
    CHECK_FALSE(playhead.finished());
    CHECK(framesAbove(readBlock(playhead, {.block = 256}).left(), 0).back() == 243);
    CHECK(playhead.finished());
    CHECK(peak(readBlock(playhead, {.block = 256})) == 0);
    CHECK(dsp::Playhead(*sound, false, 300).finished());
    CHECK(dsp::Playhead(*sound, true, 30001).position() == 1);
}

TEST_CASE_FIXTURE(Shelf, "a resampled loop has no seam and does not drift") {
    const auto sound = loadFloats({{sine(441, 0.5, 1000, 44100)}, 44100});
    const Audio minute = play(*sound, dsp::Frame{60} * outputRate, {.loop = true});
    const Samples ideal = sine(441, 0.5, minute.frames());
    // The very start is the onset of a sound, and rings as one.
    CHECK(differenceDb(minute.left().subspan(200), View{ideal}.subspan(200)) < -90);

    const dsp::Frame day = dsp::Frame{outputRate} * 86400;
    CHECK(differenceDb(play(*sound, 5000, {.loop = true, .offset = day + 4800 * dsp::Frame{10}}).left(),
                       part(ideal, 48000, 5000)) < -80);
}

TEST_CASE_FIXTURE(Shelf, "loops at other rates, however short, repeat without a seam") {
    for (const int rate : {8000, 22050, 22254, 44101, 96000, 192000}) {
        for (const std::size_t cycles : {1, 300}) {
            CAPTURE(rate);
            const double hz = rate / 25.0;
            const auto sound = loadFloats({{sine(hz, 0.5, 25 * cycles, rate)}, rate});
            const Audio audio = play(*sound, 4 * sound->frames() + 4000, {.loop = true});
            CHECK(residueDb(audio.left().subspan(1500), hz) < -75);
            CHECK(amplitudeAt(audio.left().subspan(1500), hz) == doctest::Approx(0.5).epsilon(0.001));
        }
    }
    const auto oneFrame = loadFloats({{{0.25F}}, 44100});
    const Audio held = play(*oneFrame, 4000, {.loop = true, .speed = 16});
    CHECK(differenceDb(held.left().subspan(100), Samples(3900, 0.25F)) < -90);
}

TEST_CASE_FIXTURE(Shelf, "a fractional position at speed 1 keeps the treble") {
    for (const double hz : {1000.0, 10000.0, 19000.0}) {
        const auto sound = loadFloats(sineLoop(hz));
        dsp::Playhead playhead(*sound, true, 1000);
        playhead.skip(1, 0.5F);
        const Audio block = readBlock(playhead, {.block = 256});
        Samples ideal;
        for (int frame = 0; frame < 256; ++frame) {
            ideal.push_back(
                static_cast<float>(std::sin(2 * std::numbers::pi * hz * (frame + 1000.5) / 48000)));
        }
        CHECK(differenceDb(block.left(), ideal) < -60);
    }
}

TEST_CASE_FIXTURE(Shelf, "other speeds are clean") {
    struct Case {
        double hz;
        double limitDb;
    };
    for (const auto [hz, limitDb] : {Case{1000, -90}, Case{5000, -80}, Case{10000, -65}}) {
        const auto sound = loadFloats(sineLoop(hz));
        for (const float speed : {0.0731F, 0.81F, 0.9999F, 1.0001F, 1.24F, 1.51F, 1.77F}) {
            CAPTURE(hz);
            CAPTURE(speed);
            const Audio audio = play(*sound, 12000, {.loop = true, .offset = 4800, .speed = speed});
            CHECK(residueDb(audio.left(), hz * speed) < limitDb);
            CHECK(peak(audio) == doctest::Approx(1).epsilon(0.005));
        }
    }
}

TEST_CASE_FIXTURE(Shelf, "speeding up keeps what fits and removes what would alias") {
    for (const float speed : {1.37F, 1.6F, 2.0F, 2.01F, 2.5F, 3.3F, 4.0F, 6.1F, 8.5F, 16.0F}) {
        CAPTURE(speed);
        const auto heardAs = [&](double hz) {
            const double sourceHz = std::round(hz / speed / 10) * 10;
            const auto sound = loadFloats(sineLoop(sourceHz));
            return std::pair{play(*sound, 3000, {.loop = true, .offset = 4800, .speed = speed}),
                             sourceHz * speed};
        };
        const auto [kept, keptHz] = heardAs(10000);
        CHECK(amplitudeAt(kept.left(), keptHz) == doctest::Approx(1).epsilon(0.003));
        CHECK(residueDb(kept.left(), keptHz) < -65);
        for (double hz = 29000; hz < 23900 * speed; hz *= 1.13) {
            CAPTURE(hz);
            CHECK(decibels(peak(heardAs(hz).first)) < -62);
        }
    }
}

TEST_CASE_FIXTURE(Shelf, "a ramp of speed neither clicks nor jumps") {
    const auto sound = loadFloats({{sine(100, 0.5, 4410, 44100)}, 44100});
    const std::vector<float> speeds{1, 1, 1.01F, 1, 1, 0.9F, 1.2F, 1.3F, 1.99F, 2.01F, 4.5F, 16, 0.1F, 16, 1};
    const auto speedAt = [&](int block) { return speeds[block % speeds.size()]; };
    const Audio audio = play(*sound, dsp::Frame{256} * 60, {.loop = true, .offset = 480, .speedAt = speedAt});
    Samples ideal;
    double position = 480;
    for (int block = 0; block < 60; ++block) {
        for (int frame = 0; frame < 256; ++frame) {
            ideal.push_back(static_cast<float>(0.5 * std::sin(2 * std::numbers::pi * position / 480)));
            position += std::lerp<double>(speedAt(block), speedAt(block + 1), frame / 256.0);
        }
    }
    CHECK(differenceDb(audio.left(), ideal) < -75);
}

TEST_CASE_FIXTURE(Shelf, "treble that a faster speed must remove fades out over a block") {
    const auto speedAt = [](int block) { return block < 4 ? 1.2499F : 1.2501F; };
    const Audio audio =
        play(*loadFloats(sineLoop(22000)), 2048, {.loop = true, .offset = 4800, .speedAt = speedAt});
    CHECK(rms(part(audio.left(), 768, 64)) > 3 * rms(part(audio.left(), 960, 64)));
    CHECK(rms(part(audio.left(), 768, 64)) > 0.3);
}

TEST_CASE_FIXTURE(Shelf, "a positioned sound is mixed down to one channel") {
    const Samples left = noise(0.5, 3000, 1);
    const Samples right = noise(0.5, 3000, 2);
    Samples mean;
    for (std::size_t frame = 0; frame < left.size(); ++frame)
        mean.push_back((left[frame] + right[frame]) / 2);
    for (const float speed : {1.0F, 0.7F, 5.0F}) {
        const Playing how{.loop = true, .speed = speed, .mono = true};
        CHECK(differenceDb(play(*loadFloats({{left, right}}), 8000, how).left(),
                           play(*loadFloats({{mean}}), 8000, how).left()) < -120);
    }
}

dsp::Stride randomStride(std::mt19937& random) {
    const auto speed = [&] {
        return random() % 3 == 0 ? 1 : std::exp2(std::uniform_real_distribution<float>(-6, 4)(random));
    };
    const int block = dsp::blockStep * static_cast<int>(1 + random() % 8);
    const float from = speed();
    return {random() % 4 == 0 ? static_cast<int>(random() % block) : 0, block, from,
            random() % 2 == 0 ? from : speed()};
}

std::vector<SoundPointer> assortedSounds(Shelf& shelf) {
    return {shelf.loadFloats({{noise(0.5, 30011)}, 44100}, {.loopStartMs = 100}),
            shelf.loadFloats({{noise(0.5, 3)}}),
            dsp::synthesize({dsp::Waveform::sawtooth, 50, 9000, 900, 0.5}, outputRate),
            dsp::synthesize({dsp::Waveform::square, 1000, 1000, 5000, 0.5}, outputRate)};
}

TEST_CASE_FIXTURE(Shelf, "skipping moves exactly as far as reading") {
    std::mt19937 random(1);
    for (const SoundPointer& sound : assortedSounds(*this)) {
        for (const bool loop : {false, true}) {
            dsp::Playhead reader(*sound, loop, 0);
            dsp::Playhead skipper = reader;
            for (int block = 0; block < 300; ++block) {
                const dsp::Stride stride = randomStride(random);
                REQUIRE(peak(readBlock(reader, stride)) < 1.5);
                if (stride.speedFrom == stride.speedTo && block % 2 == 0) {
                    skipper.skip(stride.block - stride.first, stride.speedFrom);
                } else {
                    skipper.skip(stride);
                }
                REQUIRE(skipper.travelled() == reader.travelled());
                REQUIRE(skipper.finished() == reader.finished());
            }
            CHECK(readBlock(reader, {.block = 256}) == readBlock(skipper, {.block = 256}));
        }
    }
}

TEST_CASE_FIXTURE(Shelf, "every vector target plays the same, to -100 dB") {
    const auto sounds = assortedSounds(*this);
    const auto renderWith = [&](const char* target) {
        dsp::capVectors(target);
        std::mt19937 random(2);
        Samples all;
        for (const SoundPointer& sound : sounds) {
            for (const bool loop : {false, true}) {
                dsp::Playhead playhead(*sound, loop, 0);
                for (int block = 0; block < 300; ++block) {
                    const Audio audio = readBlock(playhead, randomStride(random));
                    all.insert(all.end(), audio.left().begin(), audio.left().end());
                }
            }
        }
        return all;
    };
    const Samples scalar = renderWith("scalar");
    for (const char* target : {"sse4", "avx2", "avx512"})
        CHECK(differenceDb(renderWith(target), scalar) < -100);
}

}  // namespace
}  // namespace cued::test
