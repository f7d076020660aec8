// How the game's calls change the records, and how a record ends.
#include "client-lib/src/roster.hpp"

#include "protocol/channel_names.hpp"
#include "protocol/codec.hpp"

namespace cued::detail {
namespace {

std::string targetKey(const Target& target) {
    std::string key;
    protocol::writeMembers(key, protocol::View::of(target));
    return key;
}

}  // namespace

void Roster::add(const std::shared_ptr<VoiceRecord>& voice, const protocol::Play& play) {
    const PlayOptions& options = play.options;
    const CueOptions* declared = mirror_.cues[play.cue.value_or("")].options;
    const CueOptions& defaults = declared != nullptr ? *declared : protocol::defaultOf<CueOptions>();
    SourceRecord* source = sources_.find(options.source);
    std::optional<std::string> channel = defaults.channel;
    if (source != nullptr) overlay(channel, source->channel);
    overlay(channel, options.channel);

    voice->madeBy = calls_.current;
    voice->cue = play.cue.value_or("");
    putOnChannel(*voice, channel.value_or(std::string{protocol::defaultChannel}));
    voice->options = options;
    voice->shared = play.once;
    voice->positioned = static_cast<bool>(options.at);
    voice->values.set({.volume = options.volume.value_or(defaults.volume),
                       .speed = options.speed,
                       .pan = options.pan,
                       .at = options.at},
                      calls_.current);
    voice->askedAtMs = steadyMs();
    if (source != nullptr) source->voices.insert(voice.get());
    voices_.add(voice);
}

void Roster::putOnChannel(VoiceRecord& voice, const std::string& channel) {
    if (voice.channel == channel) return;
    takeOffChannel(voice);
    voice.channel = channel;
    byChannel_[channel].insert(&voice);
}

void Roster::takeOffChannel(VoiceRecord& voice) {
    const auto found = byChannel_.find(voice.channel);
    if (found == byChannel_.end()) return;
    found->second.erase(&voice);
    if (found->second.empty()) byChannel_.erase(found);
}

void Roster::forEachOn(const Target& target, const std::function<void(VoiceRecord&)>& visit) const {
    const auto visitAll = [&](const VoiceSet& voices) {
        for (VoiceRecord* voice : voices) visit(*voice);
    };
    if (target.all) voices_.forEach(visit);
    if (const SourceRecord* source = sources_.find(target.source)) visitAll(source->voices);
    if (!target.channel) return;
    if (const auto own = byChannel_.find(*target.channel); own != byChannel_.end()) visitAll(own->second);
    const std::string nested = *target.channel + '/';
    for (auto next = byChannel_.lower_bound(nested);
         next != byChannel_.end() && next->first.starts_with(nested); ++next)
        visitAll(next->second);
}

void Roster::add(const std::shared_ptr<SourceRecord>& source) {
    source->madeBy = calls_.current;
    source->playhead.setRate(1, steadyMs());
    sources_.add(source);
}

void Roster::add(const std::shared_ptr<RequestRecord>& request) {
    request->madeBy = calls_.current;
    requests_.add(request);
}

void Roster::add(const std::shared_ptr<FadeRecord>& fade) {
    fade->madeBy = calls_.current;
    fades_.add(fade);
    latestFades_[targetKey(fade->target)] = fade->id;
}

void Roster::add(const std::shared_ptr<NodeRecord>& node) {
    predict(protocol::RemoveNode{node->name});
    node->madeBy = calls_.current;
    nodes_.emplace(node->name, node);
}

void Roster::predictStop(const Target& target) {
    if (target.owner || target.cue) return;
    if (target.voice) {
        if (VoiceRecord* voice = voices_.find(target.voice)) voice->playing = Tracked{false};
        return;
    }
    forEachOn(target, [&](VoiceRecord& voice) { voice.playing.predict(false, calls_); });
}

void Roster::predict(const protocol::Set& op) {
    const Target& target = op.target;
    if (target.owner) return;
    if (VoiceRecord* voice = voices_.find(target.voice)) predict(*voice, op.changes);
    if (SourceRecord* source = sources_.find(target.source)) predict(*source, op.changes);
    if ((target.channel || target.all) && (op.changes.paused || op.changes.speed)) paceOn(target);
}

void Roster::predict(VoiceRecord& voice, const Changes& changes) {
    voice.values.set(changes, calls_.current);
    if (changes.paused || changes.speed) pace(voice);
}

void Roster::predict(SourceRecord& source, const Changes& changes) {
    source.values.set(changes, calls_.current);
    if (changes.paused || changes.speed) source.playhead.setRate(source.values.rate(), steadyMs());
}

double Roster::clockMsOf(const VoiceRecord& voice) const {
    const SourceRecord* source = sources_.find(voice.options.source);
    return source != nullptr ? source->playhead.msAt(steadyMs()) : steadyMs();
}

void Roster::pace(VoiceRecord& voice) const {
    if (voice.startMs && voice.options.loop)
        voice.playhead.setRate(voice.values.rate() * voice.channelRate, clockMsOf(voice));
}

void Roster::paceOn(const Target& target) {
    forEachOn(target, [&](VoiceRecord& voice) {
        voice.channelRate = mirror_.rateOn(voice.channel);
        pace(voice);
    });
}

void Roster::predict(const protocol::CancelFade& op) {
    if (FadeRecord* fade = latestFadeOn(op.target)) fade->aborted = true;
}

void Roster::predict(const protocol::Crossfade& op) {
    VoiceRecord* falling = op.from.owner ? nullptr : voices_.find(op.from.voice);
    if (falling != nullptr) falling->leaving = true;
    VoiceRecord* rising = voices_.find(op.play.voice);
    if (rising == nullptr || op.play.options.channel) return;
    if (falling != nullptr) putOnChannel(*rising, falling->channel);
    if (op.from.channel) putOnChannel(*rising, *op.from.channel);
    // So that it is restored there.
    if (falling != nullptr || op.from.channel) rising->options.channel = rising->channel;
}

void Roster::predict(const protocol::Release& op) {
    if (RequestRecord* request = requests_.find(op.request)) request->released = true;
}

void Roster::predict(const protocol::SetSource& op) {
    SourceRecord* source = sources_.find(op.source);
    if (source == nullptr) return;
    const SourceOptions& given = op.options;
    source->values.set(
        {.volume = given.volume, .at = given.at, .facing = given.facing, .velocity = given.velocity},
        calls_.current);
    overlay(source->channel, given.channel);
}

void Roster::predict(const protocol::RemoveSource& op) {
    sources_.retire(op.source);
}

void Roster::predict(const protocol::RemoveNode& op) {
    if (const auto entry = nodes_.extract(op.node)) entry.mapped()->ended = true;
}

void Roster::predict(const protocol::Destroy& /*op*/) {
    predictStop({.all = true});
    for (const Id id : sources_.ids()) sources_.retire(id);
    for (const auto& [name, node] : std::exchange(nodes_, {})) node->ended = true;
}

bool Roster::unwanted(Id id) const {
    // Stopping a shared voice stops it for its other owners too, so that has to reach the daemon.
    if (const VoiceRecord* voice = voices_.find(id)) return !voice->playing.value(calls_) && !voice->shared;
    if (const RequestRecord* request = requests_.find(id)) return request->released;
    return !sources_.contains(id);
}

FadeRecord* Roster::latestFadeOn(const Target& target) const {
    const auto found = latestFades_.find(targetKey(target));
    return found == latestFades_.end() ? nullptr : fades_.find(found->second);
}

void Roster::endVoice(Id id, EndReason reason) {
    const auto voice = voices_.retire(id);
    if (!voice) return;
    takeOffChannel(*voice);
    if (SourceRecord* source = sources_.find(voice->options.source)) source->voices.erase(voice.get());
    voice->playing = Tracked{false};
    voice->endReason = reason;
    if (!voice->onEnded.empty())
        dispatcher_.notify(std::move(voice->onEnded), std::make_shared<EndReason>(reason));
}

// For an end that the daemon will not announce.
void Roster::endVoiceHere(Id id, EndReason reason) {
    const VoiceRecord* voice = voices_.find(id);
    if (voice == nullptr) return;
    dispatcher_.publish(protocol::Message::of(VoiceEnded{.voice = id, .cue = voice->cue, .reason = reason}));
    endVoice(id, reason);
}

void Roster::endRequest(Id id, bool finished) {
    const auto request = requests_.retire(id);
    if (!request) return;
    request->finished = finished;
    dispatcher_.notify(std::move(request->onEnd), std::make_shared<bool>(finished));
}

void Roster::endFade(Id id, bool completed) {
    const FadeRecord* running = fades_.find(id);
    if (running == nullptr) return;
    if (latestFadeOn(running->target) == running) latestFades_.erase(targetKey(running->target));
    const auto fade = fades_.retire(id);
    fade->completed = completed;
    dispatcher_.notify(std::move(fade->onEnded), std::make_shared<bool>(completed));
    fade->outcome->succeed();
}

void Roster::abandon(Id id) {
    endVoiceHere(id, unwanted(id) ? EndReason::stopped : EndReason::skipped);
    endRequest(id, false);
    endFade(id, false);
    sources_.retire(id);
}

void Roster::close() {
    for (const Id id : voices_.ids()) endVoice(id, EndReason::stopped);
    for (const Id id : requests_.ids()) endRequest(id, false);
    for (const Id id : fades_.ids()) endFade(id, false);
    predict(protocol::Destroy{});
}

}  // namespace cued::detail
