#include <doctest/doctest.h>
#include <sndfile.h>

#include <chrono>
#include <limits>
#include <thread>

#include "tests/assets/encoding.hpp"
#include "tests/assets/playing.hpp"

namespace cued::test {
namespace {

constexpr std::size_t streamAllowance = 2'000'000;

// Sines under a little noise, so that audio from the wrong place cannot pass for the right.
Audio tune(std::size_t frames, int rate, int channels) {
    Audio audio{.rate = rate};
    for (int channel = 0; channel < channels; ++channel) {
        Samples samples = sine(311.7 + 97 * channel, 0.4, frames, rate);
        const Samples hiss = noise(0.05, frames, channel + 1);
        std::ranges::transform(samples, hiss, samples.begin(), std::plus{});
        audio.channels.push_back(std::move(samples));
    }
    return audio;
}

bool comesTrue(const std::function<bool()>& condition) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(60);
    while (!condition()) {
        if (std::chrono::steady_clock::now() > deadline) return false;
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    return true;
}

TEST_CASE_FIXTURE(Shelf, "long sounds stream unless the recipe says otherwise") {
    const Audio longSound{{Samples(20'001)}, 1000};
    CHECK(loadFloats(longSound)->streamed());
    CHECK_FALSE(loadFloats(longSound, {.stream = false})->streamed());
    CHECK_FALSE(loadFloats({{Samples(20'000)}, 1000})->streamed());
}

TEST_CASE_FIXTURE(Shelf, "a stream sounds as it does decoded whole, and the same after any seek") {
    struct Case {
        int format;
        int rate;
        double errorDb;
    };
    constexpr double exact = -200;
    for (const auto [format, rate, errorDb] : std::vector<Case>{
             {SF_FORMAT_WAV | SF_FORMAT_PCM_16, 48000, exact},
             {SF_FORMAT_WAV | SF_FORMAT_IMA_ADPCM, 22254, -110},
             {SF_FORMAT_FLAC | SF_FORMAT_PCM_16, 96000, -110},
             {SF_FORMAT_OGG | SF_FORMAT_VORBIS, 48000, exact},
             {SF_FORMAT_OGG | SF_FORMAT_VORBIS, 44100, -110},
             {SF_FORMAT_OGG | SF_FORMAT_OPUS, 48000, -100},
             {SF_FORMAT_MPEG | SF_FORMAT_MPEG_LAYER_III, 44100, -110},
             {SF_FORMAT_MPEG | SF_FORMAT_MPEG_LAYER_III, 22050, -110},
         }) {
        CAPTURE(format);
        CAPTURE(rate);
        writeSound(folder / "a", tune(rate * std::size_t{4} + 17, rate, 2), format);
        const auto whole = load("a", {.loopStartMs = 1234, .stream = false});
        const auto stream = [&] { return load("a", {.loopStartMs = 1234, .stream = true}); };
        REQUIRE(stream()->streamed());

        const Audio streamed = play(*stream(), 250'000, {.loop = true});
        CHECK(differenceDb(streamed.right(), play(*whole, 250'000, {.loop = true}).right()) < errorDb);
        const Playing fast{.loop = true, .offset = 9999, .speed = 15.3F};
        CHECK(differenceDb(play(*stream(), 30000, fast).left(), play(*whole, 30000, fast).left()) < errorDb);

        for (const auto& offsets : {std::vector{170'000, 40000, 100'000, 70000}, {70000, 140'000, 189'000}}) {
            const auto sought = stream();
            for (const int offset : offsets) {
                CAPTURE(offset);
                CHECK(maxDifference(play(*sought, 1000, {.offset = offset}).right(),
                                    part(streamed.right(), offset, 1000)) == 0);
            }
        }
    }
}

TEST_CASE_FIXTURE(Shelf, "a Vorbis stream is in step even if its pages misstate their positions") {
    const Audio audio = tune(150'000, outputRate, 1);
    const std::string second = vorbisFile(tune(90000, outputRate, 1), {});
    for (const int shift : {0, 63, -100}) {
        CAPTURE(shift);
        const auto misstate = [&](std::int64_t position) { return position + shift + position / 1024 % 2; };
        writeText(folder / "a.ogg", vorbisFile(audio, {}, misstate) + second);
        const auto whole = load("a.ogg", {.stream = false});
        CHECK(std::abs(whole->frames() - (240'000 + std::min(shift, 0))) <= 1);
        for (const dsp::Frame offset : {0, 140'000}) {
            const Playing how{.loop = true, .offset = offset};
            CHECK(play(*load("a.ogg", {.stream = true}), 250'000, how) == play(*whole, 250'000, how));
        }
    }
}

TEST_CASE_FIXTURE(Shelf, "a damaged Vorbis page is refused whole, and ends a stream") {
    std::string bytes = vorbisFile(tune(200'000, outputRate, 1), {});
    bytes[bytes.size() / 2] ^= 1;
    writeText(folder / "a.ogg", bytes);
    CHECK(refusal("a.ogg", {.stream = false}) == "its Vorbis data is damaged");
    const auto stream = load("a.ogg", {.stream = true});
    CHECK(peak(playThrough(*stream).left().subspan(110'000)) == 0);
    CHECK(assets::damage(*stream) == "its Vorbis data is damaged");
}

TEST_CASE_FIXTURE(Shelf, "an impulse in a resampled stream's last frame is heard before the end") {
    for (const int rate : {22050, 44100, 96000}) {
        Samples samples(100'000);
        samples.back() = 1;
        const auto sound = loadFloats({{samples}, rate}, {.stream = true});
        const Audio audio = play(*sound, sound->frames() + 500);
        CHECK(peak(part(audio.left(), sound->frames() - 3, 3)) > 0.3);
        CHECK(peak(part(audio.left(), sound->frames(), 500)) == 0);
    }
}

TEST_CASE_FIXTURE(Shelf, "a playing stream holds under 2 MB beyond its bytes") {
    for (const int channels : {2, 4, 8}) {
        const std::size_t frames = 1'200'000 / channels;
        const auto sound =
            loadFloats({std::vector(channels, Samples(frames))}, {.loopStartMs = 1000, .stream = true});
        dsp::Playhead playhead(*sound, true, 0);
        std::size_t most = 0;
        while (playhead.travelled() < 2.0 * static_cast<double>(frames) && playhead.request()) {
            playhead.skip({.block = blockFrames});
            most = std::max(most, library.bytesHeld());
        }
        CHECK(most - frames * channels * sizeof(float) < streamAllowance);
    }
}

TEST_CASE_FIXTURE(Shelf, "damage that a stream meets fades it out and ends it, with the cause") {
    Samples samples = sine(100, 0.5, 200'000);
    samples[120'000] = std::numeric_limits<float>::quiet_NaN();
    const auto sound = loadFloats({{samples}}, {.stream = true});
    CHECK(assets::damage(*sound) == std::nullopt);

    const Audio audio = play(*sound, 200'000, {.loop = true});
    CHECK(assets::damage(*sound) == "it holds a sample that is NaN");
    CHECK(maxDifference(part(audio.left(), 0, 80000), part(samples, 0, 80000)) == 0);
    CHECK(peak(audio.left().subspan(120'000)) == 0);
    CHECK(maxStep(audio) < 0.01);

    dsp::Playhead playhead(*sound, true, 120'000);
    CHECK(playhead.request());
    playhead.skip({.block = blockFrames});
    CHECK(playhead.finished());
}

TEST_CASE("a live stream starts at once, feeds many voices, and lets go of what they leave behind") {
    assets::Library library(outputRate, assets::Pace::live, std::size_t{1} << 30);
    const assets::Memory floats = asFloats({{noise(0.5, 1'000'000)}});
    const auto whole = library.load({.from = floats, .loopStartMs = 5000, .stream = false}).sound;
    const std::size_t withoutStream = library.bytesHeld();
    auto stream = library.load({.from = floats, .loopStartMs = 5000, .stream = true}).sound;
    const std::size_t atRest = library.bytesHeld();
    CHECK(dsp::Playhead(*stream, true, 0).request());
    CHECK_FALSE(dsp::Playhead(*stream, true, 500'000).request());

    std::vector<std::array<dsp::Playhead, 2>> voices;
    for (dsp::Frame offset = 0; offset < 1'000'000; offset += 199'000) {
        voices.push_back({dsp::Playhead(*stream, true, offset), dsp::Playhead(*whole, true, offset)});
    }
    const auto allReady = [&] {
        bool ready = true;
        for (auto& voice : voices) ready = voice[0].request() && ready;
        return ready;
    };
    // Each request answers for two blocks.
    const dsp::Stride stride{0, blockFrames, dsp::maxSpeed, dsp::maxSpeed};
    for (int round = 0; round < 60; ++round) {
        REQUIRE(comesTrue(allReady));
        for (auto& [streamed, decoded] : voices) {
            REQUIRE(readBlock(streamed, stride) == readBlock(decoded, stride));
            REQUIRE(readBlock(streamed, stride) == readBlock(decoded, stride));
        }
    }
    CHECK(library.bytesHeld() > atRest);

    voices = {{dsp::Playhead(*stream, true, 0)}};
    CHECK(comesTrue([&] { return allReady() && library.bytesHeld() == atRest; }));
    stream.reset();
    CHECK(comesTrue([&] { return library.bytesHeld() == withoutStream; }));
}

}  // namespace
}  // namespace cued::test
