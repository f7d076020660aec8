#include "client-lib/src/roster.hpp"

#include <algorithm>

#include "protocol/codec.hpp"

namespace cued::detail {
namespace {

template <class Map>
auto* recordIn(const Map& records, std::optional<Id> id) {
    const auto found = id ? records.find(*id) : records.end();
    return found == records.end() ? nullptr : found->second.get();
}

// Takes a record off its list, and marks it ended.
template <class Map>
typename Map::mapped_type retire(Map& records, const typename Map::key_type& key) {
    auto entry = records.extract(key);
    if (!entry) return nullptr;
    entry.mapped()->ended = true;
    return std::move(entry.mapped());
}

template <class Map, class Wanted>
std::vector<Id> idsWhere(const Map& records, Wanted wanted) {
    std::vector<Id> ids;
    for (const auto& [id, record] : records) {
        if (wanted(*record)) ids.push_back(id);
    }
    std::ranges::sort(ids);
    return ids;
}

constexpr auto everyRecord = [](const Record& /*record*/) { return true; };

std::string targetKey(const Target& target) {
    std::string key;
    protocol::writeMembers(key, protocol::View::of(target));
    return key;
}

bool reaches(const Target& target, const VoiceRecord& voice) {
    return target.all || (target.source && target.source == voice.options.source) ||
           (target.channel && isWithin(voice.channel, *target.channel));
}

bool changesPace(protocol::View event) {
    const auto* changed = event.as<StageChanged>();
    if (changed == nullptr || !changed->settings) return event.as<AudioUnlocked>() != nullptr;
    const Settings& settings = *changed->settings;
    return settings.autoMuteOnBlur || !settings.snapshots.empty() ||
           std::ranges::any_of(settings.channels, [](const auto& channel) {
               return channel.second.paused || channel.second.speed;
           });
}

}  // namespace

void LiveValues::merge(const Changes& changes, Sequence unlessSetAfter, Sequence call) {
    auto* setBy = setBy_.begin();
    const auto take = [&](auto member) {
        if ((changes.*member) && *setBy <= unlessSetAfter) {
            overlay(now_.*member, changes.*member);
            *setBy = std::max(*setBy, call);
        }
        ++setBy;
    };
    for (const auto point : {&Changes::at, &Changes::facing, &Changes::velocity}) take(point);
    for (const auto flag : {&Changes::paused, &Changes::muted, &Changes::suspended}) take(flag);
    for (const auto number : {&Changes::volume, &Changes::speed, &Changes::pan, &Changes::lowpassHz,
                              &Changes::occlusion, &Changes::reverb}) {
        take(number);
    }
    if (now_.volume) now_.volume = std::clamp(*now_.volume, 0.0, 1.0);
    if (now_.pan) now_.pan = std::clamp(*now_.pan, -1.0, 1.0);
}

void Roster::add(const std::shared_ptr<VoiceRecord>& voice, const protocol::Play& play) {
    const PlayOptions& options = play.options;
    const CueOptions* declared = mirror_.cues[play.cue.value_or("")].options;
    const CueOptions& defaults = declared != nullptr ? *declared : protocol::defaultOf<CueOptions>();
    const SourceRecord* source = recordIn(sources_, options.source);
    std::optional<std::string> channel = defaults.channel;
    if (source != nullptr) overlay(channel, source->channel);
    overlay(channel, options.channel);

    voice->madeBy = calls_.current;
    voice->cue = play.cue.value_or("");
    voice->channel = channel.value_or(std::string{defaultChannel});
    voice->options = options;
    voice->shared = play.once;
    voice->positioned = static_cast<bool>(options.at);
    voice->values.set({.volume = options.volume.value_or(defaults.volume),
                       .speed = options.speed,
                       .pan = options.pan,
                       .at = options.at},
                      calls_.current);
    voices_.emplace(voice->id, voice);
}

void Roster::add(const std::shared_ptr<SourceRecord>& source) {
    source->madeBy = calls_.current;
    source->playhead.setRate(1, steadyMs());
    sources_.emplace(source->id, source);
}

void Roster::add(const std::shared_ptr<RequestRecord>& request) {
    request->madeBy = calls_.current;
    requests_.emplace(request->id, request);
}

void Roster::add(const std::shared_ptr<FadeRecord>& fade) {
    fade->madeBy = calls_.current;
    fades_.emplace(fade->id, fade);
    latestFades_[targetKey(fade->target)] = fade->id;
}

void Roster::add(const std::shared_ptr<NodeRecord>& node) {
    retire(nodes_, node->name);
    nodes_.emplace(node->name, node);
}

void Roster::predictStop(const Target& target) {
    if (target.owner || target.cue) return;
    if (target.voice) {
        if (VoiceRecord* voice = recordIn(voices_, target.voice)) voice->playing = Tracked{false};
        return;
    }
    for (const auto& [id, voice] : voices_) {
        if (reaches(target, *voice)) voice->playing.predict(false, calls_);
    }
}

LiveValues* Roster::valuesOf(const Target& target, Id self) const {
    if (target.owner.value_or(self) != self) return nullptr;
    if (VoiceRecord* voice = recordIn(voices_, target.voice)) return &voice->values;
    SourceRecord* source = recordIn(sources_, target.source);
    return source != nullptr ? &source->values : nullptr;
}

void Roster::predict(const protocol::Set& op) {
    if (LiveValues* values = valuesOf(op.target, 0)) values->set(op.changes, calls_.current);
    if (op.changes.paused || op.changes.speed) pace(op.target);
}

double Roster::clockMsOf(const VoiceRecord& voice) const {
    const SourceRecord* source = recordIn(sources_, voice.options.source);
    return source != nullptr ? source->playhead.msAt(steadyMs()) : steadyMs();
}

void Roster::pace(VoiceRecord& voice) const {
    if (voice.began && voice.options.loop)
        voice.playhead.setRate(voice.values.rate() * mirror_.rateOn(voice.channel), clockMsOf(voice));
}

void Roster::pace(const Target& target) {
    if (VoiceRecord* voice = recordIn(voices_, target.voice)) pace(*voice);
    if (SourceRecord* source = recordIn(sources_, target.source))
        source->playhead.setRate(source->values.rate(), steadyMs());
    if (target.channel || target.all) paceAll();
}

void Roster::paceAll() {
    for (const auto& [id, voice] : voices_) pace(*voice);
}

void Roster::predict(const protocol::CancelFade& op) {
    const auto latest = latestFades_.find(targetKey(op.target));
    if (latest != latestFades_.end()) fades_.at(latest->second)->aborted = true;
}

void Roster::predict(const protocol::Crossfade& op) {
    VoiceRecord* falling = op.from.owner ? nullptr : recordIn(voices_, op.from.voice);
    if (falling != nullptr) falling->leaving = true;
    VoiceRecord* rising = recordIn(voices_, op.play.voice);
    if (rising == nullptr || op.play.options.channel) return;
    if (falling != nullptr) rising->channel = falling->channel;
    if (op.from.channel) rising->channel = *op.from.channel;
    // So that it is restored there.
    if (falling != nullptr || op.from.channel) rising->options.channel = rising->channel;
}

void Roster::predict(const protocol::Release& op) {
    if (RequestRecord* request = recordIn(requests_, op.request)) request->released = true;
}

void Roster::predict(const protocol::SetSource& op) {
    SourceRecord* source = recordIn(sources_, op.source);
    if (source == nullptr) return;
    const SourceOptions& given = op.options;
    source->values.set(
        {.volume = given.volume, .at = given.at, .facing = given.facing, .velocity = given.velocity},
        calls_.current);
    overlay(source->channel, given.channel);
}

// Whether its distances are good depends on the stage's, so only the daemon can tell.
void Roster::accept(const protocol::SetSource& op) {
    if (SourceRecord* source = recordIn(sources_, op.source)) overlay(source->spatial, op.options.spatial);
}

std::vector<Id> Roster::confirmedVoices() const {
    return idsWhere(voices_, [&](const Record& voice) { return voice.madeBy <= calls_.confirmed; });
}

void Roster::adopt(Id id, const protocol::VoiceState& state) {
    VoiceRecord* voice = recordIn(voices_, id);
    if (voice == nullptr || state.playing) return;
    if (state.cue) {
        // It is fading out, and its end is still to come.
        voice->playing = Tracked{false};
        return;
    }
    const bool ranOut = !voice->options.loop && voice->playing.value(calls_);
    endVoice(id, ranOut ? EndReason::finished : EndReason::stopped);
}

void Roster::predict(const protocol::RemoveSource& op) {
    retire(sources_, op.source);
}

void Roster::predict(const protocol::RemoveNode& op) {
    retire(nodes_, op.node);
}

void Roster::predict(const protocol::Destroy& /*op*/) {
    predictStop({.all = true});
    for (const Id id : idsWhere(sources_, everyRecord)) retire(sources_, id);
    while (!nodes_.empty()) retire(nodes_, std::string{nodes_.begin()->first});
}

bool Roster::unwanted(Id id) const {
    // Stopping a shared voice stops it for its other owners too, so that has to reach the daemon.
    if (const VoiceRecord* voice = recordIn(voices_, id))
        return !voice->playing.value(calls_) && !voice->shared;
    if (const RequestRecord* request = recordIn(requests_, id)) return request->released;
    return !sources_.contains(id);
}

bool Roster::isLatest(const FadeRecord& fade) const {
    const auto found = latestFades_.find(targetKey(fade.target));
    return found != latestFades_.end() && found->second == fade.id;
}

void Roster::follow(protocol::View event, Id self) {
    if (changesPace(event)) paceAll();
    if (const auto* fade = event.as<FadeEnded>()) {
        followFade(*fade, self);
    } else if (const auto* request = event.as<RequestEnded>()) {
        if (request->owner == self) endRequest(request->request, request->reason == RequestEnd::finished);
    } else if (const auto* changed = event.as<StageChanged>();
               changed != nullptr && changed->change == Change::destroyed) {
        const auto taken = [&](const Record& source) { return source.madeBy <= calls_.confirmed; };
        for (const Id id : idsWhere(sources_, taken)) retire(sources_, id);
    } else {
        followVoice(event, self);
    }
}

void Roster::followVoice(protocol::View event, Id self) {
    const auto own = [&](const auto* news) {
        return news != nullptr && news->owner == self ? recordIn(voices_, news->voice) : nullptr;
    };
    if (const auto* started = event.as<VoiceStarted>(); VoiceRecord* voice = own(started)) {
        voice->cue = started->cue;
        voice->options.channel = voice->channel = started->channel;
        if (!voice->startMs) voice->startMs = started->startMs;
        voice->began = true;
        pace(*voice);
        if (!voice->volumeChangedByOthers) voice->values.followVolume(started->volume, voice->madeBy);
    }
    if (const auto* changed = event.as<VoiceChanged>(); VoiceRecord* voice = own(changed)) {
        if (!changed->playing) voice->playing = Tracked{false};
        voice->values.follow(changed->changes, calls_);
        pace(*voice);
        if (changed->changes.volume) voice->volumeChangedByOthers = true;
    }
    if (VoiceRecord* voice = own(event.as<VoiceSuspended>())) voice->asleep = true;
    if (VoiceRecord* voice = own(event.as<VoiceResumed>())) voice->asleep = false;
    if (const auto* ended = event.as<VoiceEnded>(); own(ended) != nullptr)
        endVoice(ended->voice, ended->reason);
}

void Roster::followFade(const FadeEnded& event, Id self) {
    const FadeRecord* fade = event.by == self ? recordIn(fades_, event.fade) : nullptr;
    LiveValues* values = event.target.owner || event.by == self ? valuesOf(event.target, self) : nullptr;
    // Any other fade that is cut short has given way to a newer volume.
    const bool standsThere = fade != nullptr ? fade->aborted : event.completed;
    if (values != nullptr && standsThere)
        values->followVolume(event.volume, fade != nullptr ? fade->madeBy : calls_.confirmed);
    if (fade != nullptr) endFade(fade->id, event.completed);
}

void Roster::endVoice(Id id, EndReason reason) {
    const auto voice = retire(voices_, id);
    if (!voice) return;
    voice->playing = Tracked{false};
    voice->endReason = reason;
    if (!voice->onEnded.empty())
        dispatcher_.notify(std::move(voice->onEnded), std::make_shared<EndReason>(reason));
}

// For an end that the daemon will not announce.
void Roster::endVoiceHere(Id id, EndReason reason) {
    const VoiceRecord* voice = recordIn(voices_, id);
    if (voice == nullptr) return;
    dispatcher_.publish(protocol::Message::of(VoiceEnded{.voice = id, .cue = voice->cue, .reason = reason}));
    endVoice(id, reason);
}

void Roster::endRequest(Id id, bool finished) {
    const auto request = retire(requests_, id);
    if (!request) return;
    request->finished = finished;
    dispatcher_.notify(std::move(request->onEnd), std::make_shared<bool>(finished));
}

void Roster::endFade(Id id, bool completed) {
    const auto fade = retire(fades_, id);
    if (!fade) return;
    if (isLatest(*fade)) latestFades_.erase(targetKey(fade->target));
    fade->completed = completed;
    dispatcher_.notify(std::move(fade->onEnded), std::make_shared<bool>(completed));
    fade->outcome->succeed();
}

void Roster::abandon(Id id) {
    endVoiceHere(id, unwanted(id) ? EndReason::stopped : EndReason::skipped);
    endRequest(id, false);
    endFade(id, false);
    retire(sources_, id);
}

void Roster::loseConnection() {
    const auto taken = [&](const Record& record) { return record.madeBy <= calls_.confirmed; };
    const auto lostVoice = [&](const VoiceRecord& voice) {
        const bool homeless = voice.options.source && !sources_.contains(*voice.options.source);
        return taken(voice) &&
               (!voice.options.loop || !voice.playing.value(calls_) || voice.leaving || homeless);
    };
    const auto lostRequest = [&](const RequestRecord& request) {
        return taken(request) && (!request.op.play.options.loop || request.released);
    };
    const auto lostFade = [&](const FadeRecord& fade) { return taken(fade) && !fade.op; };
    for (const Id id : idsWhere(voices_, lostVoice)) endVoiceHere(id, EndReason::stopped);
    for (const Id id : idsWhere(requests_, lostRequest)) endRequest(id, false);
    for (const Id id : idsWhere(fades_, lostFade)) endFade(id, false);
    for (const auto& [id, voice] : voices_) voice->asleep = false;
}

std::vector<Command> Roster::restoration() const {
    const auto taken = [&](const Record& record) { return record.madeBy <= calls_.confirmed; };
    std::vector<Command> commands;
    for (const Id id : idsWhere(sources_, taken)) restore(*sources_.at(id), commands);
    for (const Id id : confirmedVoices()) {
        const VoiceRecord& voice = *voices_.at(id);
        restore(voice, voice.playhead.msAt(clockMsOf(voice)), commands);
    }
    for (const Id id : idsWhere(requests_, taken)) restore(*requests_.at(id), commands);
    for (const Id id : idsWhere(fades_, taken)) restore(*fades_.at(id), commands);
    return commands;
}

void Roster::close() {
    for (const Id id : idsWhere(voices_, everyRecord)) endVoice(id, EndReason::stopped);
    for (const Id id : idsWhere(requests_, everyRecord)) endRequest(id, false);
    for (const Id id : idsWhere(fades_, everyRecord)) endFade(id, false);
    predict(protocol::Destroy{});
}

}  // namespace cued::detail
