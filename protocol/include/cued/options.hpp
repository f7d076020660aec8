#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <cued/geometry.hpp>

// What a game can say about a sound. docs/reference.md gives each field's range and default.
// Every field has an initialiser, so that leaving it out draws no warning under -Wextra.
namespace cued {

using Id = std::int64_t;

// A JSON object whose order is kept.
template <class T>
using Named = std::vector<std::pair<std::string, T>>;

enum class Wave : std::uint8_t { sine, square, sawtooth, triangle };

struct Spec {
    Wave wave = Wave::sine;
    double freq = 0;
    std::optional<double> freqTo{};
    double durationMs = 0;
    double gain = 0.2;
    bool operator==(const Spec&) const = default;
};

enum class Panning : std::uint8_t { hrtf, equalpower, planar };
enum class DistanceModel : std::uint8_t { inverse, linear, exponential };

struct Cone {
    double innerDeg = 360;
    double outerDeg = 360;
    double outerGain = 0;
    bool operator==(const Cone&) const = default;
};

// A field that is left out comes from the sound's source, then its cue, then the stage.
struct Spatial {
    std::optional<Panning> panning{};
    std::optional<DistanceModel> model{};
    std::optional<double> refDistance{};
    std::optional<double> maxDistance{};
    std::optional<double> rolloff{};
    std::optional<Cone> cone{};
    std::optional<bool> cull{};
    bool operator==(const Spatial&) const = default;
};

enum class Steal : std::uint8_t { oldest, quietest, none };

struct CueOptions {
    std::optional<std::string> channel{};
    double volume = 1;
    Spatial spatial{};
    double gainDb = 0;
    double pitch = 0;  // semitones
    double volumeVariation = 0;
    double pitchVariation = 0;
    std::optional<std::int64_t> maxInstances{};
    Steal steal = Steal::oldest;
    double cooldownMs = 0;
    std::int64_t priority = 0;
    std::optional<double> loopStartMs{};
    std::optional<double> loopEndMs{};
    std::optional<bool> stream{};
    std::optional<double> bpm{};
    std::int64_t beatsPerBar = 4;
    bool operator==(const CueOptions&) const = default;
};

enum class Align : std::uint8_t { beat, bar };

struct PlayOptions {
    Point at{};
    bool loop = false;
    std::optional<std::string> channel{};
    std::optional<double> volume{};
    double speed = 1;
    double pan = 0;
    double fadeInMs = 0;
    double offsetMs = 0;
    std::optional<double> delayMs{};
    std::optional<double> whenMs{};
    Spatial spatial{};
    Point facing{};
    Point velocity{};
    std::optional<Id> source{};
    bool virtualize = true;
    double lowpassHz = 0;
    double occlusion = 0;
    double reverb = 0;
    std::optional<Align> align{};
    std::optional<std::string> alignTo{};
    bool operator==(const PlayOptions&) const = default;
};

// A live change to a voice, a channel or a source.
struct Changes {
    std::optional<double> volume{};
    std::optional<double> speed{};
    std::optional<double> pan{};
    std::optional<bool> paused{};
    std::optional<bool> muted{};
    Point at{};
    Point facing{};
    Point velocity{};
    std::optional<double> lowpassHz{};
    std::optional<double> occlusion{};
    std::optional<double> reverb{};
    std::optional<bool> suspended{};
    bool operator==(const Changes&) const = default;
};

// clang-format off
enum class Ease : std::uint8_t {
    linear,
    inSine, outSine, inOutSine, inQuad, outQuad, inOutQuad, inCubic, outCubic, inOutCubic,
    inQuart, outQuart, inOutQuart, inQuint, outQuint, inOutQuint, inExpo, outExpo, inOutExpo,
    inCirc, outCirc, inOutCirc, inBack, outBack, inOutBack, inElastic, outElastic, inOutElastic,
    inBounce, outBounce, inOutBounce,
};
// clang-format on

// A named curve or, if there are any, evenly spaced values from a fade's start (0) to its end (1).
struct Easing {
    Easing(Ease name = Ease::linear) : ease{name} {}
    Easing(std::vector<double> samples) : values{std::move(samples)} {}
    bool operator==(const Easing&) const = default;

    Ease ease = Ease::linear;
    std::vector<double> values;
};

struct Listener {
    Point at{};
    Point forward{};
    Point up{};
    Point velocity{};
    bool operator==(const Listener&) const = default;
};

}  // namespace cued
