#pragma once

#include "client-lib/src/dispatcher.hpp"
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

// A voice's or a source's values. The daemon does not echo its owner's changes, so a change by another
// client counts only if no call of the owner's is on its way to replace it.
class LiveValues {
public:
    const Changes& now() const { return now_; }
    double rate() const { return now_.paused.value_or(false) ? 0 : now_.speed.value_or(1); }
    void set(const Changes& changes, Sequence call) { merge(changes, call, call); }
    void follow(const Changes& changes, const Calls& calls) { merge(changes, calls.confirmed, 0); }
    // The mixer's word on the volume, which counts if it has not been set since `call`.
    void followVolume(double volume, Sequence call) { merge({.volume = volume}, call, 0); }
    Vec3 moveTo(const Point& at, Sequence call) {
        const Vec3 moved = at.over(now_.at.over({}));
        now_.at = moved;
        setBy_.front() = call;
        return moved;
    }

private:
    void merge(const Changes& changes, Sequence unlessSetAfter, Sequence call);

    std::array<Sequence, 12> setBy_{};
    Changes now_;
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
    bool began = false;
    Playhead playhead;  // of a loop; runs against its source's, if it has one
    Handlers onEnded;
};

struct SourceRecord : Record {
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
