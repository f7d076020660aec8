#include <doctest/doctest.h>
#include <sndfile.h>

#include "tests/assets/encoding.hpp"
#include "tests/assets/playing.hpp"

namespace cued::test {
namespace {

// Channel n holds a sine at 200 + 100 n Hz, or at 60 Hz for `lfe`, which lossy codecs keep narrow.
double channelHz(int channel, int lfe) {
    return channel == lfe ? 60 : 200 + 100 * channel;
}

Audio labelledChannels(int channels, int lfe = -1) {
    Audio audio;
    for (int channel = 0; channel < channels; ++channel) {
        audio.channels.push_back(sine(channelHz(channel, lfe), 0.4, 12001));
    }
    return audio;
}

// The channel of the file that each plane holds, or -1 for silence.
std::vector<int> channelsHeard(const dsp::Sound& sound, int lfe = -1) {
    std::vector<int> heard;
    for (const Samples& plane : playThrough(sound).channels) {
        heard.push_back(peak(plane) == 0 ? -1 : -2);
        for (int channel = 0; channel < dsp::maxChannels; ++channel) {
            if (amplitudeAt(plane, channelHz(channel, lfe)) > 0.2) heard.back() = channel;
        }
    }
    return heard;
}

TEST_CASE_FIXTURE(Shelf, "every format decodes to its exact length, in time") {
    struct Case {
        int format;
        double errorDb;
    };
    const Audio audio = labelledChannels(2);
    for (const auto [format, errorDb] : std::vector<Case>{
             {SF_FORMAT_WAV | SF_FORMAT_PCM_U8, -38},
             {SF_FORMAT_WAV | SF_FORMAT_PCM_16, -85},
             {SF_FORMAT_WAV | SF_FORMAT_PCM_24, -130},
             {SF_FORMAT_WAV | SF_FORMAT_PCM_32, -130},
             {SF_FORMAT_WAV | SF_FORMAT_DOUBLE, -130},
             {SF_FORMAT_WAV | SF_FORMAT_ULAW, -35},
             {SF_FORMAT_WAV | SF_FORMAT_MS_ADPCM, -35},
             {SF_FORMAT_WAV | SF_FORMAT_PCM_16 | int{SF_ENDIAN_BIG}, -85},
             {SF_FORMAT_WAVEX | SF_FORMAT_PCM_24, -130},
             {SF_FORMAT_RF64 | SF_FORMAT_PCM_16, -85},
             {SF_FORMAT_W64 | SF_FORMAT_PCM_16, -85},
             {SF_FORMAT_AIFF | SF_FORMAT_PCM_16, -85},
             {SF_FORMAT_AIFF | SF_FORMAT_FLOAT, -130},
             {SF_FORMAT_AU | SF_FORMAT_PCM_16, -85},
             {SF_FORMAT_FLAC | SF_FORMAT_PCM_24, -130},
             {SF_FORMAT_OGG | SF_FORMAT_VORBIS, -25},
             {SF_FORMAT_OGG | SF_FORMAT_OPUS, -25},
             {SF_FORMAT_MPEG | SF_FORMAT_MPEG_LAYER_III, -25},
         }) {
        CAPTURE(format);
        const std::string name = "épée 剣 «1».bin";
        writeSound(folder / name, audio, format);
        const Audio heard = playThrough(*load(name));
        REQUIRE(heard.frames() == audio.frames());
        CHECK(differenceDb(part(heard.left(), 1000, 10000), part(audio.left(), 1000, 10000)) < errorDb);
        CHECK(differenceDb(part(heard.right(), 1000, 10000), part(audio.right(), 1000, 10000)) < errorDb);

        const std::string bytes = readText(folder / name);
        for (const std::size_t kept : {bytes.size() - 20, bytes.size() * 3 / 4}) {
            writeText(folder / "cut", bytes.substr(0, kept));
            for (const bool stream : {false, true}) {
                CAPTURE(kept);
                CHECK(refusal("cut", {.stream = stream}) == doctest::Contains("truncated"));
            }
        }
    }
}

TEST_CASE_FIXTURE(Shelf, "WAV files load as programs really write them") {
    const Audio audio{{noise(0.5, 999)}};
    const std::string plain = riffWave(floatChunks(audio));
    const auto withLengths = [&](std::uint32_t file, std::uint32_t data) {
        return std::string(plain).replace(4, 4, littleEndian({file})).replace(40, 4, littleEndian({data}));
    };
    const auto size = static_cast<std::uint32_t>(plain.size());
    for (const std::string& bytes : {
             riffWave(riffChunk("JUNK", "odd") + floatChunks(audio) + riffChunk("LIST", "INFO")),
             withLengths(0xFFFF'FFFF, 0xFFFF'FFFF),
             withLengths(0x7FFF'F024, 0x7FFF'F000),
             withLengths(0, 0),
             withLengths(36, 0),
             withLengths(size - 8, 0),
             withLengths(size, size - 44),
             withLengths(size - 8, size - 8),
             plain + "trailing bytes",
         }) {
        CAPTURE(bytes.substr(0, 44));
        writeText(folder / "a.wav", bytes);
        CHECK(playThrough(*load("a.wav")) == audio);
    }
}

TEST_CASE_FIXTURE(Shelf, "block codecs lose their padding, and loop though they cannot seek") {
    const Audio audio{{sine(200, 0.4, 3000, 8000)}, 8000};
    for (const int codec : {SF_FORMAT_IMA_ADPCM, SF_FORMAT_GSM610}) {
        writeSound(folder / "a.wav", audio, SF_FORMAT_WAV | codec);
        std::string bytes = readText(folder / "a.wav");
        writeText(folder / "a.wav", bytes.replace(bytes.find("fact") + 8, 4, littleEndian({3000})));
        const auto sound = load("a.wav", {.stream = true});
        CHECK(sound->frames() == 18000);
        const Audio looped = play(*sound, 40000, {.loop = true});
        CHECK(differenceDb(part(looped.left(), 1000, 3000), part(looped.left(), 19000, 3000)) < -90);
    }
}

TEST_CASE_FIXTURE(Shelf, "a FLAC that does not state its length is counted") {
    writeSound(folder / "a.flac", {{noise(0.5, 30000)}}, SF_FORMAT_FLAC | SF_FORMAT_PCM_16);
    constexpr std::size_t lengthField = 22;
    writeText(folder / "piped.flac", readText(folder / "a.flac").replace(lengthField, 4, littleEndian({0})));
    CHECK(play(*load("piped.flac"), 70000, {.loop = true}) == play(*load("a.flac"), 70000, {.loop = true}));

    const std::string piped = readText(folder / "piped.flac");
    writeText(folder / "cut.flac", piped.substr(0, piped.size() - 100));
    CHECK(refusal("cut.flac") == doctest::Contains("truncated"));
}

TEST_CASE_FIXTURE(Shelf, "an MP3 made by LAME loops with its exact period") {
    const std::string id3 = std::string("ID3\3\0\0\0\0\1\0", 10) + std::string(128, '\0');
    writeText(folder / "a.mp3",
              id3 + mp3File({{sine(440, 0.5, 48000)}}, true) + "TAG" + std::string(125, ' '));
    const auto sound = load("a.mp3");
    CHECK(sound->frames() == 48000);
    const Audio audio = play(*sound, 96000, {.loop = true});
    CHECK(differenceDb(part(audio.left(), 0, 48000), part(audio.left(), 48000, 48000)) < -120);
}

TEST_CASE_FIXTURE(Shelf, "an MP3 with no Xing header is all there") {
    // A busy start and a quiet rest make a guess from the first packet far too short.
    Samples samples = noise(0.5, 10000);
    samples.resize(95000);
    samples.resize(96000, 0.5F);
    for (const bool variable : {true, false}) {
        writeText(folder / "a.mp3", withoutXingHeader(mp3File({{samples}}, variable)));
        const Audio audio = playThrough(*load("a.mp3"));
        constexpr std::size_t codecDelay = 1105;
        CHECK(audio.frames() == 85 * 1152);
        CHECK(rms(part(audio.left(), 95100 + codecDelay, 800)) > 0.4);
    }
}

TEST_CASE_FIXTURE(Shelf, "MP3 files that were joined end to end play through") {
    writeText(folder / "a.mp3",
              mp3File({{sine(300, 0.5, 20000)}}, true) + mp3File({{sine(700, 0.5, 20000)}}, true));
    CHECK(amplitudeAt(part(playThrough(*load("a.mp3")).left(), 26000, 16000), 700) > 0.45);
}

TEST_CASE_FIXTURE(Shelf, "chained Vorbis plays through, unless its format changes") {
    const std::string first = vorbisFile({{sine(300, 0.5, 9000)}}, {});
    writeText(folder / "a.ogg", first + vorbisFile({{sine(700, 0.5, 8000)}}, {}));
    const Audio audio = playThrough(*load("a.ogg"));
    REQUIRE(audio.frames() == 17000);
    CHECK(amplitudeAt(part(audio.left(), 9000, 8000), 700) > 0.45);
    writeText(folder / "b.ogg", first + vorbisFile({{sine(700, 0.5, 8000)}, 44100}, {}));
    CHECK(refusal("b.ogg") == doctest::Contains("rate or channels change"));
}

TEST_CASE_FIXTURE(Shelf, "channels come out in WAV order") {
    const std::vector<std::vector<int>> fromVorbis{{0},
                                                   {0, 1},
                                                   {0, 2, 1},
                                                   {0, 1, 2, 3},
                                                   {0, 2, 1, 3, 4},
                                                   {0, 2, 1, 5, 3, 4},
                                                   {0, 2, 1, 6, 5, 3, 4},
                                                   {0, 2, 1, 7, 5, 6, 3, 4}};
    for (const std::vector<int>& expected : fromVorbis) {
        const auto channels = static_cast<int>(expected.size());
        CAPTURE(channels);
        const int lfe = channels >= 6 ? channels - 1 : -1;
        for (const int codec : {SF_FORMAT_VORBIS, SF_FORMAT_OPUS}) {
            writeSound(folder / "a", labelledChannels(channels, lfe), SF_FORMAT_OGG | codec);
            CHECK(channelsHeard(*load("a"), lfe) == expected);
        }
        std::vector<int> unchanged = expected;
        std::ranges::sort(unchanged);
        for (const int container : {SF_FORMAT_WAV, SF_FORMAT_FLAC}) {
            writeSound(folder / "a", labelledChannels(channels), container | SF_FORMAT_PCM_16);
            CHECK(channelsHeard(*load("a")) == unchanged);
        }
    }
}

TEST_CASE_FIXTURE(Shelf, "a WAV's speaker mask decides where its channels go") {
    const auto heard = [&](int channels, std::uint32_t mask) {
        writeText(folder / "a.wav", riffWave(floatChunks(labelledChannels(channels), mask)));
        return channelsHeard(*load("a.wav"));
    };
    CHECK(heard(3, 0x00B) == std::vector{0, 1, -1, 2, -1, -1});
    CHECK(heard(4, 0x107) == std::vector{0, 1, 2, -1, 3, -1, -1});
    CHECK(heard(6, 0x03F) == std::vector{0, 1, 2, 3, 4, 5});
    CHECK(heard(6, 0x60F) == std::vector{0, 1, 2, 3, 4, 5});
    CHECK(heard(7, 0x13F) == std::vector{0, 1, 2, 3, 6, 4, 5});
    CHECK(heard(8, 0x63F) == std::vector{0, 1, 2, 3, 4, 5, 6, 7});
}

TEST_CASE_FIXTURE(Shelf, "30 kHz in a 96 kHz file does not alias") {
    writeSound(folder / "a.wav", {{sine(30000, 1, 19200, 96000)}, 96000});
    CHECK(decibels(peak(part(playThrough(*load("a.wav")).left(), 500, 8600))) < -100);
}

TEST_CASE_FIXTURE(Shelf, "a smpl loop plays its intro once and then repeats, streamed or not") {
    const Audio audio{{noise(0.5, 12000)}};
    writeText(folder / "a.wav", riffWave(floatChunks(audio) + loopChunk(4800, 9599)));
    Samples expected;
    for (std::size_t frame = 0; frame < 30000; ++frame) {
        expected.push_back(audio.left()[frame < 4800 ? frame : 4800 + frame % 4800]);
    }
    for (const bool stream : {false, true}) {
        const auto sound = load("a.wav", {.stream = stream});
        CHECK(play(*sound, 30000, {.loop = true}) == Audio{{expected}});
        CHECK(playThrough(*sound) == audio);
        CHECK(dsp::Playhead(*sound, true, 9601).position() == 4801);
    }
}

TEST_CASE_FIXTURE(Shelf, "loop points come from comments, and a recipe overrides them") {
    const auto loopOf = [&](const std::vector<std::string>& comments, const assets::Recipe& recipe = {}) {
        writeText(folder / "a.ogg", vorbisFile({{sine(300, 0.5, 9600)}}, comments));
        const dsp::Loop loop = load("a.ogg", recipe)->loop();
        return std::vector{dsp::wholePart(loop.start), dsp::wholePart(loop.start + loop.length)};
    };
    using Points = std::vector<dsp::Frame>;
    CHECK(loopOf({"LOOPSTART=1000", "LOOPLENGTH=2000"}) == Points{1000, 3000});
    CHECK(loopOf({"loopstart= 1000 ", "LoopEnd=2000"}) == Points{1000, 2000});
    CHECK(loopOf({"LOOP_START=1000"}) == Points{1000, 9600});
    CHECK(loopOf({"LOOPSTART=1000", "LOOPLENGTH=8601"}) == Points{1000, 9600});
    CHECK(loopOf({"LOOPSTART=9600"}) == Points{0, 9600});
    CHECK(loopOf({"LOOPSTART=soon"}) == Points{0, 9600});
    CHECK(loopOf({"LOOPSTART=1000", "LOOPEND=2000"}, {.loopEndMs = 100}) == Points{1000, 4800});
    CHECK(loopOf({}, {.loopStartMs = 50, .loopEndMs = 1e300}) == Points{2400, 9600});
    CHECK(refusal("a.ogg", {.loopStartMs = 200}) ==
          doctest::Contains("at 200 ms, which is not before its end"));
    CHECK(refusal("a.ogg", {.loopStartMs = -1}) == doctest::Contains("negative"));
}

TEST_CASE_FIXTURE(Shelf, "FLAC and Opus files take their loop points from comments too") {
    // libsndfile writes only the comments that it knows, so two of those are renamed.
    const auto loopOf = [&](int format, int rate) {
        SF_INFO info{.samplerate = rate, .channels = 1, .format = format};
        SNDFILE* file = sf_open((folder / "a").c_str(), SFM_WRITE, &info);
        sf_set_string(file, SF_STR_COPYRIGHT, "4800");
        sf_set_string(file, SF_STR_LICENSE, "9600");
        sf_write_float(file, sine(300, 0.5, 24000, rate).data(), 24000);
        sf_close(file);
        std::string bytes = readText(folder / "a");
        const auto rename = [&](std::string_view from, std::string_view to) {
            const auto found =
                std::ranges::search(bytes, from, {}, [](unsigned char c) { return std::toupper(c); });
            REQUIRE(!found.empty());
            std::ranges::copy(to, found.begin());
        };
        rename("COPYRIGHT=", "LOOPSTART=");
        rename("LICENSE=", "LOOPEND=");
        writeText(folder / "a", bytes.starts_with("OggS") ? withOggChecksums(bytes) : bytes);
        const dsp::Loop loop = load("a")->loop();
        return std::vector{dsp::wholePart(loop.start), dsp::wholePart(loop.length)};
    };
    const std::vector<dsp::Frame> asked{4800, 4800};
    CHECK(loopOf(SF_FORMAT_FLAC | SF_FORMAT_PCM_16, 48000) == asked);
    CHECK(loopOf(SF_FORMAT_OGG | SF_FORMAT_OPUS, 48000) == asked);
    CHECK(loopOf(SF_FORMAT_OGG | SF_FORMAT_OPUS, 24000) == asked);
}

TEST_CASE_FIXTURE(Shelf, "an MP3 in a WAV, and an RF64 that was written to a pipe, load whole") {
    const Audio audio{{sine(300, 0.5, 9600)}};
    const std::string mp3 = mp3File(audio, false);
    writeText(folder / "a.mp3", mp3);
    writeText(folder / "a.wav", riffWave(riffChunk("fmt ", littleEndian({0x1'0055, 48000, 16000, 1})) +
                                         riffChunk("data", mp3)));
    CHECK(playThrough(*load("a.wav")) == playThrough(*load("a.mp3")));

    writeSound(folder / "a.rf64", audio, SF_FORMAT_RF64 | SF_FORMAT_FLOAT);
    constexpr std::size_t lengthsAt = 20;
    constexpr std::size_t lengthsBytes = 24;
    writeText(folder / "piped",
              readText(folder / "a.rf64").replace(lengthsAt, lengthsBytes, lengthsBytes, '\0'));
    CHECK(playThrough(*load("piped")) == audio);
}

TEST_CASE_FIXTURE(Shelf, "a resampled region loops as if it had been written out in full") {
    const Samples samples = noise(0.3, 9000);
    Samples unrolled(samples.begin(), samples.begin() + 441);
    for (int lap = 0; lap < 8; ++lap) unrolled.insert(unrolled.end(), &samples[441], &samples[4851]);
    const auto sound = loadFloats({{samples}, 44100}, {.loopStartMs = 10, .loopEndMs = 110});
    CHECK(differenceDb(play(*sound, 30000, {.loop = true}).left(),
                       play(*loadFloats({{unrolled}, 44100}), 30000).left()) < -110);
}

}  // namespace
}  // namespace cued::test
