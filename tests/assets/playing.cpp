#include "tests/assets/playing.hpp"

#include <doctest/doctest.h>

#include <cmath>
#include <numbers>

namespace cued::test {

Audio readBlock(dsp::Playhead& playhead, const dsp::Stride& stride, bool mono) {
    static dsp::Scratch scratch;
    const dsp::Signal signal = playhead.read(stride, mono, scratch);
    Audio audio;
    for (int channel = 0; channel < signal.channels; ++channel) {
        audio.channels.emplace_back(signal.planes[channel], signal.planes[channel] + stride.block);
    }
    return audio;
}

Audio play(const dsp::Sound& sound, dsp::Frame frames, const Playing& how) {
    dsp::Playhead playhead(sound, how.loop, how.offset);
    const auto speedAt = [&](int block) { return how.speedAt ? how.speedAt(block) : how.speed; };
    Audio audio{.channels = std::vector<Samples>(how.mono ? 1 : sound.channels())};
    for (int block = 0; dsp::Frame{block} * blockFrames < frames; ++block) {
        if (sound.streamed() && !playhead.request()) FAIL("an offline stream was late");
        playhead.prefetch(1);
        const Audio next =
            readBlock(playhead, {0, blockFrames, speedAt(block), speedAt(block + 1)}, how.mono);
        for (std::size_t channel = 0; channel < audio.channels.size(); ++channel) {
            Samples& samples = audio.channels[channel];
            samples.insert(samples.end(), next.channels.at(channel).begin(), next.channels[channel].end());
        }
    }
    for (Samples& samples : audio.channels) samples.resize(frames);
    return audio;
}

Audio playThrough(const dsp::Sound& sound) {
    return play(sound, sound.frames());
}

SoundPointer Shelf::load(const std::string& name, assets::Recipe recipe) {
    recipe.from = folder / name;
    return library.load(recipe).sound;
}

SoundPointer Shelf::loadFloats(const Audio& audio, assets::Recipe recipe) {
    recipe.from = asFloats(audio);
    return library.load(recipe).sound;
}

doctest::String Shelf::refusal(const std::string& name, assets::Recipe recipe) {
    try {
        load(name, std::move(recipe));
        return "loaded";
    } catch (const assets::LoadError& error) {
        return error.what();
    }
}

assets::Memory asFloats(const Audio& audio) {
    const std::size_t channels = audio.channels.size();
    Samples interleaved(audio.frames() * channels);
    for (std::size_t channel = 0; channel < channels; ++channel) {
        float* to = interleaved.data();
        std::size_t at = channel;
        for (const float sample : audio.channels[channel]) {
            to[at] = sample;
            at += channels;
        }
    }
    return {std::make_shared<const std::string>(reinterpret_cast<const char*>(interleaved.data()),
                                                interleaved.size() * sizeof(float)),
            audio.rate, static_cast<int>(channels)};
}

View part(View samples, std::size_t first, std::size_t count) {
    REQUIRE(first + count <= samples.size());
    return samples.subspan(first, count);
}

double differenceDb(View a, View b) {
    return decibels(maxDifference(a, b));
}

double residueDb(View samples, double hz) {
    const double step = 2 * std::numbers::pi * hz / outputRate;
    double ss = 0, sc = 0, cc = 0, xs = 0, xc = 0;
    double angle = 0;
    for (const float x : samples) {
        const double s = std::sin(angle), c = std::cos(angle);
        ss += s * s, sc += s * c, cc += c * c, xs += x * s, xc += x * c;
        angle += step;
    }
    const double sine = (xs * cc - xc * sc) / (ss * cc - sc * sc);
    const double cosine = (xc * ss - xs * sc) / (ss * cc - sc * sc);
    double power = 0;
    angle = 0;
    for (const float x : samples) {
        power += std::pow(x - sine * std::sin(angle) - cosine * std::cos(angle), 2);
        angle += step;
    }
    return decibels(std::sqrt(2 * power / static_cast<double>(samples.size())));
}

}  // namespace cued::test
