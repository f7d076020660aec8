// The ops that start a sound.
#include "server/engine/playing.hpp"
#include "protocol/json.hpp"
#include "protocol/limits.hpp"
#include "server/engine/channels.hpp"
#include "server/engine/controls.hpp"
#include "server/engine/cues.hpp"
#include "server/engine/describe.hpp"
#include "server/engine/easing.hpp"
#include "server/engine/endings.hpp"
#include "server/engine/fades.hpp"
#include "server/engine/handlers.hpp"
#include "server/engine/inspect.hpp"
#include "server/engine/voices.hpp"

namespace cued::engine {
namespace {

// `why` should be able to tell a designer of the plays that came too soon.
const std::shared_ptr<Cue>& cueToPlay(Call& call, const std::string& name) {
    Stage& stage = call.stage();
    try {
        return cueNamed(stage, name);
    } catch (const Error&) {
        constexpr std::size_t mostUndeclared = 1024;
        if (stage.names.contains(name) || stage.names.size() - stage.cueCount < mostUndeclared)
            rememberPlay(call.core, stage, stage.names[name], nullptr);
        throw;
    }
}

Voice* leaderFor(const Stage& stage, const PlayOptions& options, Voice* fallback) {
    if (options.alignTo && !cueNamed(stage, *options.alignTo)->options.bpm) {
        throw Error{ErrorCode::badField,
                    "field \"alignTo\": cue " + protocol::quote(*options.alignTo) + " has no \"bpm\""};
    }
    if (!options.alignTo && fallback != nullptr && fallback->cue->options.bpm) return fallback;
    // The oldest that is still going: whatever joined it is already in step.
    for (const auto& [serial, voice] : stage.tempoVoices) {
        const bool givenUp = voice->named && voice->cue->loop != voice;
        if (!givenUp && (!options.alignTo || voice->cue->name() == *options.alignTo)) return voice;
    }
    return nullptr;
}

mixer::Timing timingOf(const Core& core, const Stage& stage, const PlayOptions& options, Voice* outgoing) {
    mixer::Timing timing{.delay = core.offset + core.frames(std::max(0.0, options.delayMs.value_or(0)))};
    if (options.whenMs) timing.when = stage.born + core.frames(*options.whenMs);
    if (Voice* leader = options.align ? leaderFor(stage, options, outgoing) : nullptr) {
        timing.leader = &leader->live;
        timing.beats =
            *options.align == Align::bar ? static_cast<std::int32_t>(leader->cue->options.beatsPerBar) : 1;
    }
    return timing;
}

Launch planFor(Call& call, const std::shared_ptr<Cue>& cue, const PlayOptions& options,
               Voice* outgoing = nullptr, std::optional<std::string> channel = {}) {
    Launch plan{.cue = cue, .options = options, .loop = options.loop, .by = call.client.id};
    if (options.source) {
        plan.source = findSource(call, *options.source, {});
        if (!plan.source)
            throw Error{ErrorCode::badField,
                        "field \"source\": there is no source " + std::to_string(*options.source)};
        if (!channel) channel = plan.source->channel;
    }
    plan.channel = channelFor(*cue, options.channel, channel);
    plan.timing = timingOf(call.core, call.stage(), options, outgoing);
    checkLaunch(call.stage(), plan);
    return plan;
}

// Checks every choice before it draws, so that a refused play leaves the random sequence alone.
Launch planPlay(Call& call, const protocol::Play& op, Voice* outgoing = nullptr,
                const std::optional<std::string>& channel = {}) {
    if (op.voice && call.client.handles.contains(*op.voice)) {
        throw Error{ErrorCode::conflict, "voice " + std::to_string(*op.voice) + " has not ended yet"};
    }
    if (op.voice && call.client.handles.size() >= limits::voices)
        refuseOverLimit("voices on a connection", limits::voices);
    if (op.cue) return planFor(call, cueToPlay(call, *op.cue), op.options, outgoing, channel);
    std::vector<Launch> plans;
    plans.reserve(op.oneOf.size());
    for (const std::string& name : op.oneOf)
        plans.push_back(planFor(call, cueToPlay(call, name), op.options, outgoing, channel));
    const std::string& first = op.oneOf.front();
    const double pick = draw(call.core, call.stage().names.at(first).pickRandom, first + " and others");
    return plans[static_cast<std::size_t>(pick * static_cast<double>(plans.size()))];
}

template <class Event>
void announcePlay(Call& call, const Launch& plan) {
    const Cue& cue = *plan.cue;
    const double gain = call.stage().muted ? 0 : cue.declared.spec ? cue.declared.spec->gain : 1;
    call.core.emit(call.stage(), Event{.cue = cue.name(), .gain = gain, .at = plan.options.at});
}

Voice& startPlay(Call& call, Launch plan, bool controlled) {
    Stage& stage = call.stage();
    if (!plan.loop && !stage.unlocked) {
        plan.skip = mixer::Ending::locked;
    } else if (!plan.loop && !controlled && stage.muted) {
        plan.skip = mixer::Ending::muted;
    }
    return launch(call.core, stage, plan);
}

Voice& startNamedLoop(Call& call, Launch plan) {
    plan.loop = true;
    plan.limited = false;
    Voice& voice = launch(call.core, call.stage(), plan);
    voice.named = true;
    plan.cue->loop = &voice;
    saveLoop(call.core, voice);
    announcePlay<CueLooped>(call, plan);
    return voice;
}

void giveHandle(Call& call, Voice& voice, std::optional<Id> number) {
    if (!number) return;
    Core& core = call.core;
    (voice.shared ? voice.shared->handles.emplace_back() : voice.ownHandle) = {call.client.id, *number};
    call.client.handles[*number] = &voice;
    call.client.numbersThings = true;
    if (!voice.started) return;
    // It has joined a voice that will send no more news of its start.
    core.afterBlock([&core, owner = call.client.id, number](Frame) {
        Client* client = core.findClient(owner);
        if (client != nullptr && client->handles.contains(*number))
            announceStart(core, *client->handles.at(*number));
    });
}

Voice& joinShared(Call& call, const Launch& plan, bool controlled) {
    Stage& stage = call.stage();
    const auto joinable = stage.sharedVoices.find({plan.cue.get(), findChannel(stage, plan.channel).get()});
    if (joinable != stage.sharedVoices.end()) return *joinable->second;
    Voice& voice = startPlay(call, plan, controlled);
    voice.shared = std::make_unique<Shared>();
    if (!voice.stopping) stage.sharedVoices[{plan.cue.get(), voice.channel.get()}] = &voice;
    return voice;
}

}  // namespace

void handle(Call& call, const protocol::Play& op) {
    const Launch plan = planPlay(call, op);
    announcePlay<CuePlayed>(call, plan);
    Voice& voice =
        op.once ? joinShared(call, plan, op.voice.has_value()) : startPlay(call, plan, op.voice.has_value());
    if (op.once) voice.shared->once = true;
    giveHandle(call, voice, op.voice);
}

void handle(Call& call, const protocol::Loop& op) {
    const auto& cue = cueToPlay(call, op.cue);
    if (cue->loop == nullptr) startNamedLoop(call, planFor(call, cue, op.options));
}

void handle(Call& call, const protocol::Crossfade& op) {
    Core& core = call.core;
    const Aim from = resolve(call, op.from, false);
    std::optional<std::string> channel = op.from.channel;
    if (from.voice != nullptr) channel = from.voice->channel->name;
    Launch plan = planPlay(call, op.play, from.voice, channel);
    const bool named = op.from.cue && !op.play.voice;
    Voice* incoming = named ? plan.cue->loop : nullptr;
    const Target to = named           ? Target{.cue = plan.cue->name()}
                      : op.play.voice ? Target{.voice = op.play.voice}
                                      : Target{.channel = plan.channel};
    FadePlan fade{
        .durationMs = op.durationMs, .curve = curveOf(op.easing), .stops = true, .timing = plan.timing};

    if (incoming != nullptr && incoming == from.voice) {
        if (op.fade) endFadeAtOnce(call, fadeEvent(call.client, to, op.fade), true);
        return;
    }
    for (Voice* voice : from.voices()) {
        if (voice == from.voice) fade.event = fadeEvent(call.client, op.from, {});
        if (voice->stopping || voice == incoming) continue;
        fadeVoice(core, *voice, fade);
        // Or a new voice of the same cue could steal it, or be refused because of it.
        core.mixer.post([voice] { mixer::Stage::uncount(voice->live); });
    }
    plan.fromSilence = true;
    if (incoming == nullptr && named) {
        incoming = &startNamedLoop(call, plan);
    } else if (incoming == nullptr) {
        announcePlay<CuePlayed>(call, plan);
        incoming = &startPlay(call, plan, op.play.voice.has_value());
        giveHandle(call, *incoming, op.play.voice);
    }
    fade.to = incoming->asked.volume;
    fade.stops = false;
    fade.event.reset();
    if (named || op.play.voice || op.fade) fade.event = fadeEvent(call.client, to, op.fade);
    fadeVoice(core, *incoming, fade);
}

void handle(Call& call, const protocol::Acquire& op) {
    if (call.client.shares.contains(op.request))
        throw Error{ErrorCode::conflict, "request " + std::to_string(op.request) + " is still active"};
    if (call.client.shares.size() >= limits::voices)
        refuseOverLimit("requests on a connection", limits::voices);
    const Launch plan = planPlay(call, op.play);
    announcePlay<CuePlayed>(call, plan);
    Voice& voice = joinShared(call, plan, true);
    auto& requests = voice.shared->requests;
    call.client.shares[op.request] = {&voice, requests.insert(requests.end(), {call.client.id, op.request}),
                                      op.fadeOutMs};
    call.client.numbersThings = true;
    giveHandle(call, voice, op.play.voice);
}

void handle(Call& call, const protocol::Release& op) {
    releaseShare(call.core, call.client, op.request, op.fadeOutMs);
}

void releaseShare(Core& core, Client& client, Id request, std::optional<double> fadeOutMs) {
    const auto found = client.shares.find(request);
    if (found == client.shares.end() || found->second.voice->stopping) return;
    const auto [voice, listed, defaultFadeMs] = found->second;
    auto& requests = voice->shared->requests;
    if (requests.size() == 1 && !voice->shared->once) {
        requests.front().released = true;
        stopVoice(core, *voice, fadeOutMs.value_or(defaultFadeMs));
        return;
    }
    requests.erase(listed);
    client.shares.erase(found);
    core.afterBlock(
        [&core, stage = voice->stage, event = RequestEnded{request, RequestEnd::released, client.id}](Frame) {
            core.emit(*stage, event, {.owner = event.owner, .owedTo = event.owner});
        });
}

}  // namespace cued::engine
