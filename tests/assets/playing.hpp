#pragma once

#include <doctest/doctest.h>

#include <functional>
#include <memory>
#include <string>

#include "server/assets/library.hpp"
#include "server/dsp/playhead.hpp"
#include "tests/support/files.hpp"
#include "tests/support/measure.hpp"

// Plays sounds as the mixer does, a block at a time.
namespace cued::test {

inline constexpr int outputRate = 48000;
inline constexpr int blockFrames = 256;

using SoundPointer = std::shared_ptr<const dsp::Sound>;

struct Playing {
    bool loop = false;
    dsp::Frame offset = 0;
    float speed = 1;
    std::function<float(int block)> speedAt;  // at the start of each block, in place of `speed`
    bool mono = false;
};

Audio readBlock(dsp::Playhead& playhead, const dsp::Stride& stride, bool mono = false);
Audio play(const dsp::Sound& sound, dsp::Frame frames, const Playing& how = {});
Audio playThrough(const dsp::Sound& sound);

// A library and a folder for the files that a test makes.
struct Shelf {
    TempDir folder;
    assets::Library library{outputRate, assets::Pace::offline, std::size_t{1} << 30};

    SoundPointer load(const std::string& name, assets::Recipe recipe = {});
    SoundPointer loadFloats(const Audio& audio, assets::Recipe recipe = {});
    // The reason, or "loaded".
    doctest::String refusal(const std::string& name, assets::Recipe recipe = {});
};

assets::Memory asFloats(const Audio& audio);

View part(View samples, std::size_t first, std::size_t count);
double differenceDb(View a, View b);
// What is left when the best-fitting sine at `hz` is taken away, in dB against a full-scale sine.
double residueDb(View samples, double hz);

}  // namespace cued::test
