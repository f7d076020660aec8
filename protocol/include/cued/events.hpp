#pragma once

#include <string_view>

#include <cued/settings.hpp>

// What a stage tells its clients. `t` is the game's latest tick or, before the first, the stage's clock.
namespace cued {

// Exactly one of `voice`, `cue`, `channel`, `source` and `all`.
struct Target {
    std::optional<Id> voice{};
    std::optional<std::string> cue{};
    std::optional<std::string> channel{};
    std::optional<Id> source{};
    bool all = false;
    std::optional<Id> owner{};  // the connection whose voice or source it is
    bool operator==(const Target&) const = default;
};

struct CuePlayed {
    static constexpr std::string_view name = "cue:played";
    std::string cue;
    double t = 0;
    double gain = 0;
    Point at;
};

struct CueLooped {
    static constexpr std::string_view name = "cue:looped";
    std::string cue;
    double t = 0;
    double gain = 0;
    Point at;
};

struct CueStopped {
    static constexpr std::string_view name = "cue:stopped";
    std::string cue;
    double t = 0;
};

enum class SkipReason : std::uint8_t { muted, locked, cooldown, limit };

struct CueSkipped {
    static constexpr std::string_view name = "cue:skipped";
    std::string cue;
    double t = 0;
    SkipReason reason{};
};

struct CueBeat {
    static constexpr std::string_view name = "cue:beat";
    std::string cue;
    double t = 0;
    std::int64_t bar = 0;   // from 1
    std::int64_t beat = 0;  // from 1, within the bar
    double clockMs = 0;
};

struct AssetLoaded {
    static constexpr std::string_view name = "asset:loaded";
    std::string path;
    std::string url;
    std::string cue;
    double t = 0;
};

struct AssetFailed {
    static constexpr std::string_view name = "asset:failed";
    std::string path;
    std::string url;
    std::string reason;
    std::string cue;
    double t = 0;
};

struct AudioMuted {
    static constexpr std::string_view name = "audio:muted";
    bool muted = false;
    double t = 0;
};

struct AudioUnlocked {
    static constexpr std::string_view name = "audio:unlocked";
    double t = 0;
};

enum class Change : std::uint8_t { declared, removed, settings, destroyed };

struct StageChanged {
    static constexpr std::string_view name = "stage:changed";
    Change change{};
    std::optional<std::string> cue;    // when declared or removed
    std::optional<Settings> settings;  // the ones that changed, channels among them
    double t = 0;
};

struct VoiceStarted {
    static constexpr std::string_view name = "voice:started";
    Id voice = 0;
    std::string cue;
    double startMs = 0;
    double volume = 0;
    Id owner = 0;
    double t = 0;
    std::string channel;
};

enum class EndReason : std::uint8_t { finished, stopped, stolen, skipped };

struct VoiceEnded {
    static constexpr std::string_view name = "voice:ended";
    Id voice = 0;
    std::string cue;
    EndReason reason{};
    Id owner = 0;
    double t = 0;
};

// A handle's voice was changed or stopped by something other than a request of its owner's that named it.
struct VoiceChanged {
    static constexpr std::string_view name = "voice:changed";
    Id voice = 0;
    bool playing = true;
    Changes changes;
    Id owner = 0;
    double t = 0;
};

// These two have `voice` and `owner` for a handle, and only `cue` for a named loop.
struct VoiceSuspended {
    static constexpr std::string_view name = "voice:suspended";
    std::optional<Id> voice;
    std::string cue;
    std::optional<Id> owner;
    double t = 0;
};

struct VoiceResumed {
    static constexpr std::string_view name = "voice:resumed";
    std::optional<Id> voice;
    std::string cue;
    std::optional<Id> owner;
    double t = 0;
};

struct FadeEnded {
    static constexpr std::string_view name = "fade:ended";
    Target target;
    bool completed = false;
    double volume = 0;
    std::optional<Id> fade;  // the request's own number for it
    Id by = 0;               // the connection that asked for it
    double t = 0;
};

enum class RequestEnd : std::uint8_t { released, stopped, finished };

struct RequestEnded {
    static constexpr std::string_view name = "request:ended";
    Id request = 0;
    RequestEnd reason{};
    Id owner = 0;
    double t = 0;
};

struct NodeStarted {
    static constexpr std::string_view name = "node:started";
    std::string node;
    std::int64_t row = 0;
    double t = 0;
};

struct NodeEnded {
    static constexpr std::string_view name = "node:ended";
    std::string node;
    std::int64_t row = 0;
    double t = 0;
};

struct DeviceOpened {
    static constexpr std::string_view name = "device:opened";
    std::string device;
    double t = 0;
};

struct DeviceLost {
    static constexpr std::string_view name = "device:lost";
    std::string device;
    std::string reason;
    double t = 0;
};

// This connection read too slowly, and was not sent `count` events.
struct EventsMissed {
    static constexpr std::string_view name = "events:missed";
    std::int64_t count = 0;
};

}  // namespace cued
