#pragma once

#include <map>
#include <unordered_map>

#include "client-lib/src/command.hpp"
#include "protocol/overlay.hpp"
#include "protocol/replies.hpp"

namespace cued::detail {

// How far the client's calls have got. Shared by all that mirrors the daemon.
struct Calls {
    Sequence current = 0;    // the one being made
    Sequence confirmed = 0;  // the last that the daemon is known to have taken
};

// The daemon's last word on a value, under this client's prediction until the call behind that is confirmed.
// The daemon reports a change before it confirms the call, so a refused call needs no undoing.
template <class T>
class Tracked {
public:
    explicit Tracked(T value = {}) : reported_{value} {}
    bool predicted(const Calls& calls) const { return predictedBy_ > calls.confirmed; }
    T value(const Calls& calls) const { return predicted(calls) ? prediction_ : reported_; }
    T reported() const { return reported_; }
    void report(T value) { reported_ = value; }
    void predict(T value, const Calls& calls) {
        prediction_ = value;
        predictedBy_ = calls.current;
    }

private:
    T reported_;
    T prediction_{};
    Sequence predictedBy_ = 0;
};

struct NameHash {
    using is_transparent = void;
    std::size_t operator()(std::string_view name) const { return std::hash<std::string_view>{}(name); }
};
template <class T>
using ByName = std::unordered_map<std::string, T, NameHash, std::equal_to<>>;

inline constexpr std::string_view defaultChannel = "sfx";

// Whether `channel` is `parent`, or nested in it.
bool isWithin(std::string_view channel, std::string_view parent);

class ChannelMirror {
public:
    struct Channel {
        Tracked<bool> exists;
        Tracked<double> volume{1};
        Tracked<bool> muted;
        Tracked<bool> paused;
        ChannelSettings reported;
        // Those that the daemon has reported come first, in its order.
        std::pair<bool, std::uint64_t> rank;
    };

    explicit ChannelMirror(const Calls& calls) : calls_{calls} {}

    // A channel that does not exist reads as a new one.
    const Channel& operator[](std::string_view name) const;
    std::vector<std::string> names() const;
    Named<ChannelSettings> reported() const;
    // Changes whenever a channel may have ceased to exist.
    std::uint64_t era() const { return era_; }

    Channel& predictUse(std::string_view name);
    void predict(std::string_view name, const ChannelSettings& settings);
    void predictNone();
    void report(std::string_view name, const ChannelSettings& settings);
    void reportNone();

private:
    std::vector<std::string> ordered(bool reportedOnly) const;

    const Calls& calls_;
    ByName<Channel> channels_;
    std::uint64_t ranks_ = 0;
    std::uint64_t era_ = 1;
};

class CueMirror {
public:
    struct Cue {
        Tracked<bool> declared;
        Tracked<bool> looping;
        std::optional<std::string> loopChannel;
        int loading = 0;
        Sequence declaredBy = 0;  // this client's latest call to declare or forget it
        // What this client bound to the name, if it did.
        protocol::Message declaration;
        Buffer buffer;
        const CueOptions* options = nullptr;
        std::uint64_t channelEra = 0;  // in which its default channel was last seen to exist
    };

    explicit CueMirror(const Calls& calls) : calls_{calls} {}

    // A name that is not known reads as an undeclared cue.
    const Cue& operator[](std::string_view name) const;
    // Throws `unknownCue`.
    Cue& require(std::string_view name) {
        const auto found = cues_.find(name);
        if (found == cues_.end() || !found->second.declared.value(calls_)) refuse(name);
        return found->second;
    }
    bool anyLoading() const { return loading_ > 0; }
    // A load or a `register` that a later declaration has made pointless.
    bool overtaken(const Command& command) const;

    void predictDeclaration(const Command& command);
    void predictRemoval(std::string_view name);
    void predictAllRemoved();
    void predictStop(const Target& target);

    void finishDeclaration(const Command& command, bool succeeded);
    void reportDeclared(const std::string& name);
    void reportRemoved(const std::string& name);
    void reportLooping(const std::string& name, bool looping);
    void reportAll(const std::vector<std::string>& declared, const std::vector<std::string>& looping);
    // This client's declarations of the cues that a restarted daemon lacks.
    std::vector<Command> missingFrom(const std::vector<std::string>& declared) const;

private:
    [[noreturn]] void refuse(std::string_view name) const;
    void predictRemoval(Cue& cue);
    bool forgettable(const Cue& cue) const;

    const Calls& calls_;
    ByName<Cue> cues_;
    std::size_t loading_ = 0;
};

// The library's copy of a stage: what the daemon has reported, plus this client's unconfirmed calls. Each
// predict() throws, if it is going to, before it changes anything.
class Mirror {
public:
    explicit Mirror(const Calls& calls) : cues{calls}, channels{calls}, calls_{calls} {}

    // Returns the channel that it will be heard on, if that is known here.
    std::optional<std::string_view> predictPlay(std::string_view cue, const PlayOptions& options);

    void predict(const protocol::Play& op);
    void predict(const protocol::Loop& op) { predictLoop(op.cue, op.options); }
    void predict(const protocol::Crossfade& op);
    void predict(const protocol::Acquire& op) { predict(op.play); }
    void predict(const protocol::Stop& op);
    void predict(const protocol::Set& op);
    void predict(const protocol::Fade& op);
    void predict(const protocol::CancelFade& op) { requireCueOf(op.target); }
    void predict(const protocol::Unload& op) { cues.predictRemoval(op.cue); }
    void predict(const protocol::Unregister& op);
    void predict(const protocol::Configure& op);
    void predict(const protocol::SetMuted& op) { muted.predict(op.muted, calls_); }
    void predict(const protocol::Destroy& op);
    void predict(protocol::SetListener& op);
    void predict(const protocol::Tick& op);
    void predict(const protocol::Focus& op) { focused_ = op.focused; }
    void predict(const protocol::Snapshot& op) { snapshots_[op.snapshot] = {op.weight, calls_.current}; }
    void predict(const protocol::Unlock& /*op*/) { gateOpened_ = true; }

    // That call was refused or dropped.
    void withdraw(const protocol::Snapshot& op, Sequence call);
    void follow(protocol::View event);
    void adopt(const protocol::State& state);

    // How fast the stage and its channels let a sound on this one run: 0 if any of them pauses it.
    double rateOn(std::string_view channel) const;
    Settings reportedSettings() const;
    // What the daemon forgets when a connection goes.
    std::vector<protocol::Message> connectionState() const;

    CueMirror cues;
    ChannelMirror channels;
    Tracked<bool> muted;
    Tracked<double> masterVolume{1};
    bool unlocked = false;

private:
    struct AppliedSnapshot {
        double weight;
        Sequence setBy;
    };

    bool pausedBySnapshot(std::string_view channel) const;
    void requireCueOf(const Target& target);
    void predictChannels(const Target& target, const ChannelSettings& settings);
    void predictLoop(std::string_view cue, const PlayOptions& options);
    void follow(const StageChanged& event);
    void follow(const Settings& settings);

    const Calls& calls_;
    Settings settings_;  // as reported, without the channels
    Listener listener_;
    protocol::Tick tick_;
    std::optional<bool> focused_;
    std::map<std::string, AppliedSnapshot> snapshots_;
    bool gateOpened_ = false;
};

}  // namespace cued::detail
