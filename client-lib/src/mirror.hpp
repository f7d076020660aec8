#pragma once

#include <map>

#include "client-lib/src/channel_mirror.hpp"
#include "client-lib/src/cue_mirror.hpp"
#include "protocol/replies.hpp"

namespace cued::detail {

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
