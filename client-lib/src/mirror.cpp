#include "client-lib/src/mirror.hpp"

#include <algorithm>

#include "protocol/channel_names.hpp"
#include "protocol/listener.hpp"
#include "protocol/overlay.hpp"

namespace cued::detail {

std::optional<std::string_view> Mirror::predictPlay(std::string_view cue, const PlayOptions& options) {
    CueMirror::Cue& entry = cues.require(cue);
    const CueOptions* defaults = entry.options;
    if (!options.channel && (options.source || defaults == nullptr)) return std::nullopt;
    const auto& given = options.channel ? options.channel : defaults->channel;
    const std::string_view channel = given ? std::string_view{*given} : protocol::defaultChannel;
    if (options.channel || std::exchange(entry.channelEra, channels.era()) != channels.era())
        channels.predictUse(channel);
    return channel;
}

void Mirror::predict(const protocol::Play& op) {
    for (const std::string& cue : op.oneOf) cues.require(cue);
    if (op.cue) predictPlay(*op.cue, op.options);
}

void Mirror::predictLoop(std::string_view cue, const PlayOptions& options) {
    CueMirror::Cue& entry = cues.require(cue);
    if (!entry.looping.value(calls_)) entry.loopChannel = predictPlay(cue, options);
    entry.looping.predict(true, calls_);
}

void Mirror::predict(const protocol::Crossfade& op) {
    requireCueOf(op.from);
    CueMirror::Cue& rising = cues.require(*op.play.cue);
    if (op.from.cue == op.play.cue && !op.play.voice) return;
    const bool named = op.from.cue && !op.play.voice;
    const auto& given = op.play.options.channel;
    if (named && !rising.looping.value(calls_))
        rising.loopChannel = given ? given : cues[*op.from.cue].loopChannel;
    cues.predictStop(op.from);
    if (named) rising.looping.predict(true, calls_);
}

void Mirror::requireCueOf(const Target& target) {
    if (target.cue) cues.require(*target.cue);
}

void Mirror::predict(const protocol::Stop& op) {
    cues.predictStop(op.target);
}

void Mirror::predict(const protocol::Set& op) {
    requireCueOf(op.target);
    predictChannels(op.target, {op.changes.volume, op.changes.muted, op.changes.paused});
}

void Mirror::predictChannels(const Target& target, const ChannelSettings& settings) {
    if (target.channel) channels.predict(*target.channel, settings);
    if (!target.all) return;
    for (const std::string& name : channels.names()) channels.predict(name, settings);
}

void Mirror::predict(const protocol::Fade& op) {
    requireCueOf(op.target);
    if (op.stop) cues.predictStop(op.target);
    predictChannels(op.target, {.volume = op.to});
}

void Mirror::predict(const protocol::Unregister& op) {
    const CueMirror::Cue& cue = cues[op.cue];
    const bool beingRegistered = cue.loading > 0 && cue.declared.predicted(calls_) &&
                                 !cue.declared.reported() && cue.declaration.shape == nullptr;
    if (beingRegistered || cue.declaration.as<protocol::Register>() != nullptr) cues.predictRemoval(op.cue);
}

void Mirror::predict(const protocol::Configure& op) {
    if (op.settings.masterVolume) masterVolume.predict(*op.settings.masterVolume, calls_);
    for (const auto& [name, settings] : op.settings.channels) channels.predict(name, settings);
}

void Mirror::predict(const protocol::Destroy& /*op*/) {
    cues.predictAllRemoved();
    channels.predictNone();
    masterVolume.predict(1, calls_);
    listener_ = {};
    snapshots_.clear();
}

void Mirror::predict(protocol::SetListener& op) {
    const Listener after = protocol::updated(listener_, op.listener);
    if (op.listener.forward || op.listener.up) {
        protocol::axesOf(after);
        // The pair travels whole, so it is still good if an earlier call is dropped or sent again.
        op.listener.forward = after.forward.over(protocol::usualForward);
        op.listener.up = after.up.over(protocol::usualUp);
    }
    listener_ = after;
}

void Mirror::withdraw(const protocol::Snapshot& op, Sequence call) {
    const auto found = snapshots_.find(op.snapshot);
    if (found != snapshots_.end() && found->second.setBy == call) snapshots_.erase(found);
}

bool Mirror::pausedBySnapshot(std::string_view channel) const {
    return std::ranges::any_of(settings_.snapshots, [&](const auto& snapshot) {
        const auto applied = snapshots_.find(snapshot.first);
        if (applied == snapshots_.end() || applied->second.weight < 1) return false;
        return std::ranges::any_of(snapshot.second, [&](const auto& layer) {
            return layer.second.paused && protocol::isWithin(channel, layer.first);
        });
    });
}

double Mirror::rateOn(std::string_view channel) const {
    const bool blurred = !focused_.value_or(true) && settings_.autoMuteOnBlur.value_or(true);
    if (!unlocked || blurred || pausedBySnapshot(channel)) return 0;
    double rate = 1;
    for (;;) {
        const ChannelMirror::Channel& level = channels[channel];
        rate *= level.paused.value(calls_) ? 0 : level.reported.speed.value_or(1);
        const std::size_t slash = channel.rfind('/');
        if (slash == std::string_view::npos) return rate;
        channel = channel.substr(0, slash);
    }
}

void Mirror::predict(const protocol::Tick& op) {
    overlay(tick_.t, op.t);
    overlay(tick_.timeScale, op.timeScale);
}

void Mirror::follow(protocol::View event) {
    if (const auto* looped = event.as<CueLooped>()) {
        cues.reportLooping(looped->cue, true);
    } else if (const auto* stopped = event.as<CueStopped>()) {
        cues.reportLooping(stopped->cue, false);
    } else if (const auto* mute = event.as<AudioMuted>()) {
        muted.report(mute->muted);
    } else if (event.as<AudioUnlocked>() != nullptr) {
        unlocked = true;
    } else if (const auto* changed = event.as<StageChanged>()) {
        follow(*changed);
    }
}

void Mirror::follow(const StageChanged& event) {
    if (event.change == Change::declared && event.cue) cues.reportDeclared(*event.cue);
    if (event.change == Change::removed && event.cue) cues.reportRemoved(*event.cue);
    if (event.change == Change::destroyed) adopt({.muted = muted.reported()});
    if (event.settings) follow(*event.settings);
}

void Mirror::follow(const Settings& settings) {
    for (const auto& [name, channel] : settings.channels) channels.report(name, channel);
    mergeSettings(settings_, settings);
    masterVolume.report(settings_.masterVolume.value_or(1));
}

void Mirror::adopt(const protocol::State& state) {
    cues.reportAll(state.cues, state.looping);
    muted.report(state.muted);
    unlocked = unlocked || state.unlocked;
    channels.reportNone();
    settings_ = {};
    follow(state.settings);
}

Settings Mirror::reportedSettings() const {
    Settings settings = settings_;
    settings.channels = channels.reported();
    return settings;
}

std::vector<protocol::Message> Mirror::connectionState() const {
    using protocol::Message;
    std::vector<Message> state;
    if (tick_.t || tick_.timeScale) state.push_back(Message::of(tick_));
    if (listener_ != Listener{}) state.push_back(Message::of(protocol::SetListener{listener_}));
    if (focused_) state.push_back(Message::of(protocol::Focus{*focused_}));
    if (gateOpened_) state.push_back(Message::of(protocol::Unlock{}));
    for (const auto& [name, applied] : snapshots_) {
        if (applied.weight > 0) state.push_back(Message::of(protocol::Snapshot{name, applied.weight, 0}));
    }
    return state;
}

}  // namespace cued::detail
