// How a voice stops, and what its news from the mixer means to the clients.
#include "server/engine/endings.hpp"
#include "server/engine/describe.hpp"
#include "server/engine/fades.hpp"
#include "server/engine/inputs.hpp"
#include "server/engine/inspect.hpp"
#include "server/engine/loads.hpp"

namespace cued::engine {
namespace {

template <class List>
auto strikeOff(List& list, std::uint32_t Voice::* index, const Voice& voice) {
    const std::uint32_t place = voice.*index;
    std::swap(list[place], list.back());
    (*list[place]).*index = place;
    auto struck = std::move(list.back());
    list.pop_back();
    return struck;
}

std::optional<SkipReason> skipReasonOf(mixer::Ending ending) {
    switch (ending) {
        case mixer::Ending::muted:
            return SkipReason::muted;
        case mixer::Ending::locked:
            return SkipReason::locked;
        case mixer::Ending::cooldown:
            return SkipReason::cooldown;
        case mixer::Ending::limit:
            return SkipReason::limit;
        default:
            return std::nullopt;
    }
}

EndReason endReasonOf(mixer::Ending ending) {
    if (skipReasonOf(ending)) return EndReason::skipped;
    return ending == mixer::Ending::finished ? EndReason::finished
           : ending == mixer::Ending::stolen ? EndReason::stolen
                                             : EndReason::stopped;
}

// Unless the client has since left the stage, and may have given the number to another voice.
template <class Entry, class VoiceOf>
void freeNumber(ById<Entry>& numbers, Id number, const Voice& voice, VoiceOf voiceOf) {
    const auto found = numbers.find(number);
    if (found != numbers.end() && std::invoke(voiceOf, found->second) == &voice) numbers.erase(found);
}

void endHandlesAndRequests(Core& core, Voice& voice, EndReason reason) {
    Stage& stage = *voice.stage;
    for (const Handle& handle : voice.handles()) {
        if (Client* owner = core.findClient(handle.owner))
            freeNumber(owner->handles, handle.number, voice, std::identity{});
        core.emit(stage, VoiceEnded{handle.number, voice.cue->name(), reason, handle.owner},
                  {.owner = handle.owner, .owedTo = handle.owner});
    }
    if (!voice.shared) return;
    for (const Shared::Request& request : voice.shared->requests) {
        if (Client* owner = core.findClient(request.owner))
            freeNumber(owner->shares, request.number, voice, &Client::Share::voice);
        const RequestEnd end = request.released                ? RequestEnd::released
                               : reason == EndReason::finished ? RequestEnd::finished
                                                               : RequestEnd::stopped;
        core.emit(stage, RequestEnded{request.number, end, request.owner},
                  {.owner = request.owner, .owedTo = request.owner});
    }
}

void reportDamage(Core& core, const Voice& voice) {
    const auto damage = assets::damage(*voice.sound);
    if (!damage) return;
    AssetFailed event{.reason = *damage, .cue = voice.cue->name()};
    for (const Take& take : voice.cue->declared.takes) {
        if (take.sound != voice.sound || take.path.empty()) continue;
        event.path = take.path;
        event.url = urlOf(take);
    }
    core.emit(*voice.stage, event);
}

void retireOldSounds(Core& core, const Voice& voice, std::size_t most = SIZE_MAX) {
    const auto found = voice.stage->swappedOut.find(&voice);
    if (found == voice.stage->swappedOut.end()) return;
    auto& sounds = found->second;
    const auto kept = sounds.begin() + static_cast<std::ptrdiff_t>(std::min(most, sounds.size()));
    for (auto sound = sounds.begin(); sound != kept; ++sound) core.mixer.retire(std::move(*sound));
    sounds.erase(sounds.begin(), kept);
    if (sounds.empty()) voice.stage->swappedOut.erase(found);
}

// It is past being joined, followed or restarted.
void withdraw(Core& core, Voice& voice) {
    Stage& stage = *voice.stage;
    voice.stopping = true;
    freeName(core, voice);
    stage.tempoVoices.erase(voice.live.serial);
    if (voice.shared) {
        const auto joinable = stage.sharedVoices.find({voice.cue.get(), voice.channel.get()});
        if (joinable != stage.sharedVoices.end() && joinable->second == &voice)
            stage.sharedVoices.erase(joinable);
    }
    if (Node::Row* row = voice.node ? &voice.node->rows[voice.row] : nullptr;
        row != nullptr && row->voice == &voice) {
        row->voice = nullptr;
        if (voice.loop && row->inRange && !row->due)
            core.lasting(stage, Spent{voice.node->declared.node, {voice.row}});
    }
}

void onEnded(Core& core, Voice& voice, const mixer::Notice& notice) {
    Stage& stage = *voice.stage;
    const mixer::Ending ending = voice.live.ending;
    const auto skip = skipReasonOf(ending);
    if (voice.started) core.lastSound = std::max(core.lastSound, notice.frame + notice.count);
    if (ending == mixer::Ending::finished && voice.sound->streamed()) reportDamage(core, voice);
    withdraw(core, voice);
    announceStart(core, voice);
    if (skip) core.emit(stage, CueSkipped{.cue = voice.cue->name(), .reason = *skip});
    endHandlesAndRequests(core, voice, endReasonOf(ending));
    if (voice.node && voice.started) core.emit(stage, NodeEnded{voice.node->declared.node, voice.row});
    rememberEnding(stage, voice);
    detachFade(voice);
    retireOldSounds(core, voice);

    stage.directVoices -= voice.countedDirect ? 1 : 0;
    strikeOff(voice.cue->voices, &Voice::cueIndex, voice);
    strikeOff(voice.channel->voices, &Voice::channelIndex, voice);
    if (voice.source) strikeOff(voice.source->voices, &Voice::sourceIndex, voice);
    core.mixer.retire(strikeOff(stage.voices, &Voice::stageIndex, voice));
}

template <class Event>
void announceSuspension(Core& core, Voice& voice) {
    if (voice.named) core.emit(*voice.stage, Event{.cue = voice.cue->name()});
    for (const Handle& handle : voice.handles()) {
        core.emit(*voice.stage, Event{handle.number, voice.cue->name(), handle.owner},
                  {.owner = handle.owner});
    }
}

void announceBeat(Core& core, const Voice& voice, const mixer::Notice& notice) {
    const std::int64_t perBar = voice.cue->options.beatsPerBar;
    core.emit(*voice.stage, CueBeat{.cue = voice.cue->name(),
                                    .bar = notice.count / perBar + 1,
                                    .beat = notice.count % perBar + 1,
                                    .clockMs = core.clockMs(*voice.stage, notice.frame)});
}

}  // namespace

void freeName(Core& core, Voice& voice) {
    if (voice.cue->loop != &voice) return;
    voice.cue->loop = nullptr;
    core.lasting(*voice.stage, protocol::Stop{.target = {.cue = voice.cue->name()}});
    core.emit(*voice.stage, CueStopped{voice.cue->name()});
}

void markStopping(Core& core, Voice& voice, ClientId by) {
    if (voice.stopping) return;
    withdraw(core, voice);
    tellMirrors(core, voice, {}, by);
}

void stopVoice(Core& core, Voice& voice, double fadeMs, ClientId by) {
    markStopping(core, voice, by);
    core.mixer.post([live = &voice.stage->live, &voice, frames = core.frames(fadeMs)] {
        live->stop(voice.live, frames);
    });
}

void tellMirrors(Core& core, Voice& voice, const Changes& changes, ClientId by) {
    for (const Handle& handle : voice.handles()) {
        if (handle.owner == by && voice.handles().size() == 1) continue;
        core.emit(*voice.stage, VoiceChanged{handle.number, !voice.stopping, changes, handle.owner},
                  {.owner = handle.owner, .mirrorsOnly = true});
    }
}

void announceStart(Core& core, Voice& voice) {
    if (!voice.started) return;
    const double startMs = core.clockMs(*voice.stage, voice.start);
    const std::span<Handle> handles = voice.handles();
    for (Handle& handle :
         std::span{std::ranges::partition_point(handles, &Handle::announced), handles.end()}) {
        handle.announced = true;
        core.emit(*voice.stage,
                  VoiceStarted{.voice = handle.number,
                               .cue = voice.cue->name(),
                               .startMs = startMs,
                               .volume = voice.firstVolume,
                               .owner = handle.owner,
                               .channel = voice.channel->name},
                  {.owner = handle.owner, .owedTo = handle.owner});
    }
}

void onVoiceNotice(Core& core, Voice& voice, const mixer::Notice& notice) {
    switch (notice.news) {
        case mixer::News::started:
            voice.started = true;
            voice.start = notice.frame;
            if (voice.delayed && voice.cue->loop == &voice) {
                core.lasting(*voice.stage, protocol::Stop{.target = {.cue = voice.cue->name()}});
                saveLoop(core, voice);
            }
            announceStart(core, voice);
            if (voice.node) core.emit(*voice.stage, NodeStarted{voice.node->declared.node, voice.row});
            break;
        case mixer::News::stopping:
            markStopping(core, voice, 0);
            break;
        case mixer::News::ended:
            onEnded(core, voice, notice);
            break;
        case mixer::News::suspended:
            announceSuspension<VoiceSuspended>(core, voice);
            break;
        case mixer::News::resumed:
            announceSuspension<VoiceResumed>(core, voice);
            break;
        case mixer::News::beat:
            announceBeat(core, voice, notice);
            break;
        case mixer::News::swapped:
            // `count` swaps have taken effect, or been passed over for a later one.
            retireOldSounds(core, voice, notice.count);
            break;
        case mixer::News::late:
            if (!core.journalling) break;
            core.host.onEntry({notice.frame, core.lastJournalledSeen, 0, voice.stage->name,
                               protocol::Message::of(Late{voice.live.serial, voice.stage->name})});
            break;
        default:
            break;
    }
}

}  // namespace cued::engine
