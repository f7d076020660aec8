#include <doctest/doctest.h>
#include <sndfile.h>
#include <sys/stat.h>

#include <future>
#include <limits>
#include <random>

#include "tests/assets/encoding.hpp"
#include "tests/assets/playing.hpp"

namespace cued::test {
namespace {

using doctest::Contains;

TEST_CASE_FIXTURE(Shelf, "what is not a sound file is refused with the cause") {
    const auto refusalOf = [&](std::string_view bytes) {
        writeText(folder / "a.wav", bytes);
        return refusal("a.wav");
    };
    CHECK(refusal("absent.wav") == "No such file or directory");
    CHECK(refusal(".") == "it is a directory");
    REQUIRE(mkfifo((folder / "pipe").c_str(), 0600) == 0);
    CHECK(refusal("pipe") == "it is not a regular file");
    CHECK_THROWS_AS(assets::hashFile(folder / "pipe"), assets::LoadError);

    CHECK(refusalOf("") == "it is empty");
    CHECK(refusalOf("version https://git-lfs.example/spec/v1\n") == Contains("not a sound file"));
    CHECK(refusalOf(std::string("\xFF\xFEh\0i\0", 6)) == Contains("not a sound file"));
    CHECK(refusalOf(std::string(5000, '\0')) == Contains("not a sound file"));
    CHECK(refusalOf(std::string("\0\0\0\x20", 4) + "ftypM4A ") == Contains("M4A"));
    CHECK(refusalOf(riffWave(floatChunks({{{}}}))) == Contains("no frames"));
    CHECK(refusalOf(riffWave(floatChunks({{{}}}) + riffChunk("LIST", "INFO"))) == Contains("no frames"));
    CHECK(refusalOf(riffWave(floatChunks({std::vector<Samples>(9, {0})}))) == Contains("9 channels"));
    CHECK(refusalOf(riffWave(floatChunks({{{0}}, 3}))) == Contains("3 Hz"));

    std::string ogg = vorbisFile({{noise(0.5, 48000)}}, {});
    CHECK(refusalOf(ogg.substr(0, ogg.rfind("OggS"))) == "it is truncated");
    CHECK(refusalOf(ogg.replace(ogg.find("\x01vorbis"), 5, "\177FLAC")) ==
          Contains("neither Vorbis nor Opus"));
    CHECK(library.bytesHeld() == 0);
}

TEST_CASE_FIXTURE(Shelf, "samples that are not finite, or are absurd, are refused") {
    const auto refusalOf = [&](float sample, int rate) {
        Samples samples(9000);
        samples[7777] = sample;
        writeSound(folder / "a.wav", {{samples}, rate});
        return refusal("a.wav");
    };
    for (const int rate : {44100, 48000}) {
        CHECK(refusalOf(std::numeric_limits<float>::quiet_NaN(), rate) == Contains("NaN"));
        CHECK(refusalOf(-std::numeric_limits<float>::infinity(), rate) == Contains("infinite"));
        CHECK(refusalOf(1e30F, rate) == Contains("over full scale"));
        CHECK(refusalOf(-4, rate) == "loaded");
    }
}

TEST_CASE_FIXTURE(Shelf, "sounds load from memory, as a file's bytes or as floats") {
    const Audio audio{{noise(0.5, 500, 1), noise(0.5, 500, 2)}};
    const auto file = std::make_shared<const std::string>(riffWave(floatChunks(audio)));
    CHECK(playThrough(*library.load({assets::Memory{file}}).sound) == audio);

    assets::Memory floats = asFloats(audio);
    const auto stereo = library.load({floats}).sound;
    floats.channels = 1;
    CHECK(library.load({floats}).sound->frames() == 1000);
    floats.channels = 3;
    CHECK_THROWS_WITH(library.load({floats}), Contains("last frame is incomplete"));
    floats.channels = 0;
    CHECK_THROWS_WITH(library.load({floats}), Contains("0 channels"));
}

TEST_CASE_FIXTURE(Shelf, "the same bytes are held once, for as long as they are used") {
    for (const bool stream : {false, true}) {
        for (const char* name : {"a.wav", "b.wav"}) writeSound(folder / name, {{noise(0.5, 100'000)}});
        {
            const auto first = load("a.wav", {.stream = stream});
            const std::size_t once = library.bytesHeld();
            CHECK(once >= 400'000);
            CHECK(load("b.wav", {.stream = stream}) == first);
            const auto otherLoop = load("b.wav", {.loopStartMs = 500, .stream = stream});
            CHECK(otherLoop != first);
            CHECK(library.bytesHeld() < once + 10'000);

            const std::string hash = library.load({folder / "a.wav"}).hash;
            CHECK(assets::hashFile(folder / "b.wav") == hash);
            writeSound(folder / "a.wav", {{noise(0.5, 100'000, 2)}});
            CHECK(assets::hashFile(folder / "a.wav") != hash);
            CHECK(load("a.wav", {.stream = stream}) != first);
            CHECK(playThrough(*first) == Audio{{noise(0.5, 100'000)}});
        }
        CHECK(library.bytesHeld() == 0);
    }
}

TEST_CASE("a hash stays the same from release to release, as logs store it") {
    const TempDir folder;
    writeText(folder / "empty", "");
    CHECK(assets::hashFile(folder / "empty") == "99aa06d3014798d86001c324468d497f");
}

TEST_CASE_FIXTURE(Shelf, "threads that load one file together share one sound") {
    writeSound(folder / "a.wav", {{noise(0.5, 100'000)}, 44100});
    std::vector<std::future<SoundPointer>> loads(4);
    for (auto& loading : loads) loading = std::async(std::launch::async, [&] { return load("a.wav"); });
    const SoundPointer sound = load("a.wav");
    for (auto& loading : loads) CHECK(loading.get() == sound);
}

TEST_CASE("a sound past the limit is refused, and the rest still load") {
    const TempDir folder;
    assets::Library library(outputRate, assets::Pace::offline, 1'000'000);
    const auto first = library.load({asFloats({{noise(0.5, 150'000, 1)}})});
    const std::size_t held = library.bytesHeld();
    CHECK_THROWS_AS(library.load({asFloats({{noise(0.5, 150'000, 2)}})}), assets::LimitError);

    // Neither of these could be allocated at all.
    writeText(folder / "sparse.wav", "");
    std::filesystem::resize_file(folder / "sparse.wav", std::uintmax_t{1} << 40);
    CHECK_THROWS_WITH_AS(library.load({folder / "sparse.wav"}), Contains("limit of 1000000"),
                         assets::LimitError);
    writeSound(folder / "a.flac", {{Samples(100)}}, SF_FORMAT_FLAC | SF_FORMAT_PCM_16);
    writeText(folder / "a.flac", readText(folder / "a.flac").replace(22, 1, 1, '\x70'));
    CHECK_THROWS_WITH_AS(library.load({.from = folder / "a.flac", .stream = false}),
                         Contains("limit of 1000000"), assets::LimitError);

    CHECK(library.bytesHeld() == held);
    CHECK(library.load({asFloats({{noise(0.5, 50'000)}})}).sound->frames() == 50'000);
}

TEST_CASE_FIXTURE(Shelf, "a file with random damage is refused, or plays finite samples") {
    std::mt19937 random(1);
    int refused = 0;
    for (const int format : {SF_FORMAT_WAVEX | SF_FORMAT_FLOAT, SF_FORMAT_WAV | SF_FORMAT_MS_ADPCM,
                             SF_FORMAT_AIFF | SF_FORMAT_PCM_16, SF_FORMAT_FLAC | SF_FORMAT_PCM_16,
                             SF_FORMAT_OGG | SF_FORMAT_VORBIS, SF_FORMAT_OGG | SF_FORMAT_OPUS,
                             SF_FORMAT_MPEG | SF_FORMAT_MPEG_LAYER_III}) {
        writeSound(folder / "a", {{noise(0.5, 3000)}}, format);
        const std::string whole = readText(folder / "a");
        for (int round = 0; round < 60; ++round) {
            auto bytes = std::make_shared<std::string>(whole);
            (*bytes)[random() % (round % 2 == 0 ? 80 : whole.size())] = static_cast<char>(random());
            if (round % 5 == 0) bytes->resize(random() % whole.size());
            try {
                const auto sound =
                    library.load({.from = assets::Memory{bytes}, .stream = round % 3 == 0}).sound;
                CHECK(rms(play(*sound, 4000, {.loop = true}).left()) <= 1000);
            } catch (const assets::LoadError&) {
                ++refused;
            }
        }
    }
    CHECK(refused > 100);
    CHECK(library.bytesHeld() == 0);
}

}  // namespace
}  // namespace cued::test
