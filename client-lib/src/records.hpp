#pragma once

#include <unordered_set>

#include "client-lib/src/dispatcher.hpp"
#include "client-lib/src/live_values.hpp"
#include "client-lib/src/mirror.hpp"
#include "client-lib/src/playhead.hpp"

// What handles point at. The session's lock guards all but `session` and `id`.
namespace cued::detail {

struct Record {
    std::shared_ptr<Session> session;
    Id id = 0;
    bool ended = false;
    Sequence madeBy = 0;
};

struct VoiceRecord : Record {
    bool positioned = false;
    LiveValues values;
    Tracked<bool> playing{true};
    bool leaving = false;  // in a crossfade
    bool asleep = false;
    bool volumeChangedByOthers = false;
    bool shared = false;
    std::optional<EndReason> endReason;
    std::optional<double> startMs;
    std::string cue;
    std::string channel;
    PlayOptions options;  // as it began
    double askedAtMs = 0;
    double channelRate = 0;
    Playhead playhead;  // of a loop; runs against its source's, if it has one
    Handlers onEnded;
};

using VoiceSet = std::unordered_set<VoiceRecord*>;

struct SourceRecord : Record {
    VoiceSet voices;  // while it is on the roster
    LiveValues values;
    Playhead playhead;
    Spatial spatial;  // as the daemon has accepted it
    std::optional<std::string> channel;
};

struct RequestRecord : Record {
    protocol::Acquire op;
    bool released = false;
    bool finished = false;
    Handlers onEnd;
};

struct FadeRecord : Record {
    Target target;
    std::optional<protocol::Fade> op;  // none for a crossfade
    Clock::time_point began;
    bool completed = false;
    bool aborted = false;
    std::shared_ptr<Outcome> outcome;
    Handlers onEnded;
};

struct NodeRecord : Record {
    std::string name;
};

// Each appends the requests that bring it back on a new connection.
void restore(const VoiceRecord& voice, double playedMs, std::vector<Command>& commands);
void restore(const SourceRecord& source, std::vector<Command>& commands);
void restore(const RequestRecord& request, std::vector<Command>& commands);
void restore(const FadeRecord& fade, std::vector<Command>& commands);

}  // namespace cued::detail
