#pragma once

#include <cued/settings.hpp>

#include "protocol/shape.hpp"

// The stage ops that a sound designer's tools use: banks, reloads, tweaks and inspection.
namespace cued::protocol {

// Exactly one of `spec`, `file` and `files`.
struct BankCue {
    std::optional<Spec> spec;
    std::optional<std::string> file;
    std::vector<std::string> files;
    CueOptions options;
};

// What a bank file holds.
struct Bank {
    static constexpr std::int64_t currentVersion = 1;
    std::optional<std::string> schema;
    std::int64_t version = currentVersion;
    Named<BankCue> cues;
    Settings settings;
};

struct ApplyBank {
    Bank bank;
    std::optional<std::string> root;
    std::optional<std::string> name;
    bool partial = false;
};

struct Reload {
    std::string cue;
};

// Each field takes the place of the cue's own option.
struct Overrides {
    std::optional<double> gainDb;
    std::optional<double> pitch;
    std::optional<double> volumeVariation;
    std::optional<double> pitchVariation;
    std::optional<std::int64_t> maxInstances;
    std::optional<Steal> steal;
    std::optional<double> cooldownMs;
    std::optional<std::int64_t> priority;
    Spatial spatial;
    bool operator==(const Overrides&) const = default;
};

struct Tweak {
    std::optional<std::string> cue;
    bool revert = false;
    Overrides overrides;
};

struct TweakList {
    Named<Overrides> tweaks;
};

struct Why {
    std::string cue;
};

// clang-format off
enum class Outcome : std::uint8_t {
    heard, waiting, notLoaded, locked, muted, paused, cooldown, limit, stolen, stopped, tooFar, overBudget, ducked,
    silenced, suspended,
};
// clang-format on

struct PlayRecord {
    double clockMs = 0;
    Outcome outcome{};
    bool playing = false;
    std::optional<double> levelDb;  // its loudest block
    std::optional<double> duckedDb;
    std::optional<double> distance;
    std::optional<std::string> channel;
};

struct Explanation {
    bool declared = false;
    bool loading = false;
    std::optional<std::string> loadFault;
    double clockMs = 0;
    std::vector<PlayRecord> plays;  // oldest first
};

struct GetMeters {};

struct VoiceMeter {
    std::string cue;
    std::string channel;
    double levelDb = 0;
    bool loop = false;
    Point at;  // as the listener sees it
};

struct ChannelMeter {
    double levelDb = 0;
    double volume = 1;
    double duckedDb = 0;
    bool muted = false;
    bool paused = false;
    std::int64_t voices = 0;
};

struct Meters {
    Named<ChannelMeter> channels;
    std::vector<VoiceMeter> voices;  // the loudest, loudest first
    Stats stats;
};

struct GetCues {};

struct CueSummary {
    std::optional<Spec> spec;
    std::vector<std::string> files;  // resolved
    double durationMs = 0;
    std::int64_t channels = 0;
    bool streamed = false;
    bool looping = false;
    std::int64_t voices = 0;
    CueOptions options;  // with its tweak
};

struct CueList {
    Named<CueSummary> cues;
};

std::span<const Shape* const> designOps();

}  // namespace cued::protocol
