#pragma once

#include <cued/events.hpp>

#include "protocol/shape.hpp"

// What follows "ok":true, for the ops that have more to say.
namespace cued::protocol {

struct State {
    bool muted = false;
    bool unlocked = false;
    std::vector<std::string> cues;
    std::vector<std::string> looping;
    double clockMs = 0;
    bool focused = true;
    double timeScale = 1;
    Settings settings;
};

struct Welcome {
    std::int64_t protocol = 0;
    std::string version;
    Id client = 0;
    std::int64_t rate = 0;
    std::string stage;
    State state;
};

struct Looping {
    bool looping = false;
};

struct VoiceState {
    bool playing = false;
    bool suspended = false;
    std::optional<std::string> cue;
    std::optional<std::string> channel;
    bool loop = false;
    double volume = 0;
    double speed = 1;
    double pan = 0;
    bool paused = false;
    bool muted = false;
    double startMs = 0;
    double positionMs = 0;
    double loudness = 0;
    Point at;
    std::optional<Id> source;
};

// A channel's, or a source's.
struct GroupState {
    double volume = 1;
    bool muted = false;
    bool paused = false;
    Point at;
};

struct ChannelList {
    std::vector<std::string> channels;
};

// What follows "ok":false.
struct Refusal {
    struct Cause {
        ErrorCode code{};
        std::string message;
    };
    std::optional<std::string> op;
    Cause error;
};

std::span<const Shape* const> eventShapes();

}  // namespace cued::protocol
