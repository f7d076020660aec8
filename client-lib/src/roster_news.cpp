// How the daemon's events and replies change the records, and what is done when some have been lost.
#include "client-lib/src/roster.hpp"
#include "protocol/codec.hpp"

namespace cued::detail {

void Roster::followPace(const Settings& changed) {
    if (changed.autoMuteOnBlur || !changed.snapshots.empty()) return paceAll();
    for (const auto& [name, channel] : changed.channels) {
        if (channel.paused || channel.speed) paceOn({.channel = name});
    }
}

void Roster::follow(protocol::View event, Id self) {
    const auto* changed = event.as<StageChanged>();
    if (changed != nullptr && changed->settings) followPace(*changed->settings);
    if (event.as<AudioUnlocked>() != nullptr) paceAll();
    if (const auto* fade = event.as<FadeEnded>()) {
        followFade(*fade, self);
    } else if (const auto* request = event.as<RequestEnded>()) {
        if (request->owner == self) endRequest(request->request, request->reason == RequestEnd::finished);
    } else if (changed != nullptr && changed->change == Change::destroyed) {
        followDestroy();
    } else {
        followVoice(event, self);
    }
}

void Roster::followDestroy() {
    for (const Id id : takenIn(sources_)) sources_.retire(id);
    std::erase_if(nodes_, [&](const auto& entry) { return entry.second->ended = taken(*entry.second); });
}

void Roster::followVoice(protocol::View event, Id self) {
    const auto own = [&](const auto* news) {
        return news != nullptr && news->owner == self ? voices_.find(news->voice) : nullptr;
    };
    if (const auto* started = event.as<VoiceStarted>(); VoiceRecord* voice = own(started)) {
        voice->cue = started->cue;
        putOnChannel(*voice, started->channel);
        voice->options.channel = started->channel;
        if (!voice->startMs) voice->startMs = started->startMs;
        voice->channelRate = mirror_.rateOn(voice->channel);
        pace(*voice);
        if (!voice->volumeChangedByOthers) voice->values.follow({.volume = started->volume}, voice->madeBy);
    }
    if (const auto* changed = event.as<VoiceChanged>(); VoiceRecord* voice = own(changed)) {
        if (!changed->playing) voice->playing = Tracked{false};
        voice->values.follow(changed->changes, calls_.confirmed);
        pace(*voice);
        if (changed->changes.volume) voice->volumeChangedByOthers = true;
    }
    if (VoiceRecord* voice = own(event.as<VoiceSuspended>())) voice->asleep = true;
    if (VoiceRecord* voice = own(event.as<VoiceResumed>())) voice->asleep = false;
    if (const auto* ended = event.as<VoiceEnded>(); own(ended) != nullptr)
        endVoice(ended->voice, ended->reason);
}

LiveValues* Roster::valuesOf(const Target& target) const {
    if (VoiceRecord* voice = voices_.find(target.voice)) return &voice->values;
    SourceRecord* source = sources_.find(target.source);
    return source != nullptr ? &source->values : nullptr;
}

void Roster::followFade(const FadeEnded& event, Id self) {
    const FadeRecord* fade = event.by == self ? fades_.find(event.fade) : nullptr;
    LiveValues* values = event.target.owner == self ? valuesOf(event.target) : nullptr;
    // Any other fade that is cut short has given way to a newer volume.
    const bool standsThere = fade != nullptr ? fade->aborted : event.completed;
    if (values != nullptr && standsThere)
        values->follow({.volume = event.volume}, fade != nullptr ? fade->madeBy : calls_.confirmed);
    if (fade != nullptr) endFade(fade->id, event.completed);
}

// Whether its distances are good depends on the stage's, so only the daemon can tell.
void Roster::accept(const protocol::SetSource& op) {
    if (SourceRecord* source = sources_.find(op.source)) overlay(source->spatial, op.options.spatial);
}

std::vector<Command> Roster::doubt() {
    std::vector<Command> questions;
    const auto ask = [&](const Target& target) { questions.push_back(ownCommand(protocol::Get{target})); };
    for (const Id id : takenIn(voices_)) {
        voices_.find(id)->values.doubt(calls_.confirmed);
        ask({.voice = id});
    }
    for (const Id id : takenIn(sources_)) ask({.source = id});
    return questions;
}

void Roster::adopt(const protocol::Get& question, protocol::Json answer) {
    const Target& target = question.target;
    if (VoiceRecord* voice = voices_.find(target.voice))
        adopt(*voice, protocol::readTrusted<protocol::VoiceState>(answer));
    // A source that exists has a position.
    if (target.source && !protocol::readTrusted<protocol::GroupState>(answer).at)
        sources_.retire(*target.source);
}

void Roster::adopt(VoiceRecord& voice, const protocol::VoiceState& state) {
    if (!state.playing) {
        voice.playing = Tracked{false};
        return;
    }
    Changes values{.speed = state.speed, .pan = state.pan, .paused = state.paused, .muted = state.muted};
    // The daemon says where a fade has got to, and a handle says where it is going.
    if (!voice.leaving && latestFadeOn({.voice = voice.id}) == nullptr) {
        values.volume = state.volume;
        voice.volumeChangedByOthers = true;
    }
    if (voice.positioned) values.at = state.at;
    if (!state.suspended && voice.values.now().suspended) values.suspended = false;
    voice.values.settle(values);
    voice.asleep = state.suspended;
    pace(voice);
}

void Roster::loseConnection() {
    const auto lostVoice = [&](const VoiceRecord& voice) {
        const bool homeless = voice.options.source && !sources_.contains(*voice.options.source);
        return taken(voice) &&
               (!voice.options.loop || !voice.playing.value(calls_) || voice.leaving || homeless);
    };
    const auto lostRequest = [&](const RequestRecord& request) {
        return taken(request) && (!request.op.play.options.loop || request.released);
    };
    const auto lostFade = [&](const FadeRecord& fade) { return taken(fade) && !fade.op; };
    for (const Id id : voices_.idsWhere(lostVoice)) endVoiceHere(id, EndReason::stopped);
    for (const Id id : requests_.idsWhere(lostRequest)) endRequest(id, false);
    for (const Id id : fades_.idsWhere(lostFade)) endFade(id, false);
    voices_.forEach([](VoiceRecord& voice) { voice.asleep = false; });
}

std::vector<Command> Roster::restoration() const {
    std::vector<Command> commands;
    for (const Id id : takenIn(sources_)) restore(*sources_.find(id), commands);
    for (const Id id : takenIn(voices_)) {
        const VoiceRecord& voice = *voices_.find(id);
        restore(voice, voice.playhead.msAt(clockMsOf(voice)), commands);
    }
    for (const Id id : takenIn(requests_)) restore(*requests_.find(id), commands);
    for (const Id id : takenIn(fades_)) restore(*fades_.find(id), commands);
    return commands;
}

}  // namespace cued::detail
