#pragma once

#include <cued/events.hpp>

#include "protocol/shape.hpp"

// The ops that act on a stage. requests.cpp declares their fields' ranges and meanings.
namespace cued::protocol {

inline constexpr std::int64_t version = 1;

// Stages.

struct Hello {
    std::int64_t protocol = version;
    std::optional<std::string> stage;
    std::optional<std::string> name;
    std::optional<std::string> assetRoot;
    std::optional<std::vector<std::string>> events;
    std::optional<double> lingerMs;
    bool locked = false;
    bool exclusive = false;
    bool mirror = false;
    bool tool = false;
};

struct Tick {
    std::optional<double> t;
    std::optional<double> timeScale;
};

struct Batch {
    std::vector<Request> ops;
};

struct GetState {};
struct Sync {};
struct Destroy {};
struct Unlock {};
struct GetChannels {};
struct GetStats {};

struct Configure {
    Settings settings;
};

struct SetMuted {
    bool muted = false;
};

struct SetListener {
    Listener listener;
};

struct Focus {
    bool focused = true;
};

struct Snapshot {
    std::string snapshot;
    double weight = 1;
    double durationMs = 250;
};

// Cues.

struct Define {
    std::string cue;
    Spec spec;
    std::optional<bool> keep;
    CueOptions options;
};

struct Load {
    std::string cue;
    std::string path;
    std::optional<std::string> root;
    std::optional<bool> keep;
    CueOptions options;
};

struct Register {
    std::string cue;
    Bytes data;
    bool more = false;
    std::optional<std::int64_t> rate;
    std::optional<std::int64_t> channels;
    std::optional<bool> keep;
    CueOptions options;
};

struct Unload {
    std::string cue;
};

struct Unregister {
    std::string cue;
};

struct IsLooping {
    std::string cue;
};

// Voices.

struct Play {
    std::optional<std::string> cue;
    std::vector<std::string> oneOf;
    std::optional<Id> voice;
    bool once = false;
    PlayOptions options;
};

struct Loop {
    std::string cue;
    PlayOptions options;
};

struct Place {
    std::string cue;
    Point at;
    Point facing;
    Point velocity;
};

struct Stop {
    Target target;
    double fadeMs = 20;
};

struct Set {
    Target target;
    Changes changes;
};

// One entry of a packed move, little-endian.
struct PackedPosition {
    std::uint32_t id;
    float x;
    float y;
    float z;
};

struct Move {
    std::optional<std::vector<Id>> voices;
    std::optional<std::vector<Id>> sources;
    std::vector<double> at;
    Bytes packedVoices;
    Bytes packedSources;
    std::optional<Id> owner;
};

struct Fade {
    Target target;
    double to = 0;
    double durationMs = 0;
    Easing easing;
    bool stop = false;
    std::optional<Id> fade;
};

struct CancelFade {
    Target target;
};

struct Crossfade {
    Target from;
    double durationMs = 0;
    Easing easing;
    std::optional<Id> fade;
    Play play;
};

struct Get {
    Target target;
};

struct Acquire {
    Id request = 0;
    double fadeOutMs = 0;
    Play play;
};

struct Release {
    Id request = 0;
    std::optional<double> fadeOutMs;
};

// Worlds.

struct SetSource {
    Id source = 0;
    std::optional<Id> owner;
    SourceOptions options;
};

struct RemoveSource {
    Id source = 0;
    std::optional<Id> owner;
};

struct SetNode {
    std::string node;
    std::string cue;
    NodeOptions options;
};

struct RemoveNode {
    std::string node;
};

struct SetSlice {
    Slice slice;
};

struct SetAudible {
    std::string node;
    std::optional<std::vector<Flag>> rows;
};

struct Waypoint {
    Passage on = Passage::arrive;
    Named<Interval> when;
};

struct SetAnchor {
    std::string anchor;
    Point min;
    Point max;
};

// Stands in for a line, or one op of a batch, that could not be read, so that it is refused in its turn.
struct Invalid {
    std::string op;
    ErrorCode code{};
    std::string message;
};

std::span<const Shape* const> stageOps();

}  // namespace cued::protocol
