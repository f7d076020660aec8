// The ops that change or stop what is playing, and the sources that sounds move with.
#include <cstring>

#include "protocol/limits.hpp"
#include "server/engine/channels.hpp"
#include "server/engine/controls.hpp"
#include "server/engine/cues.hpp"
#include "server/engine/endings.hpp"
#include "server/engine/fades.hpp"
#include "server/engine/handlers.hpp"
#include "server/engine/settings.hpp"
#include "server/engine/voices.hpp"

namespace cued::engine {
namespace {

// Null if that connection has gone, or is on another stage.
Client* ownerOf(Call& call, std::optional<Id> owner) {
    const Stage& stage = call.stage();
    Client* client = owner ? call.core.findClient(*owner) : &call.client;
    return client != nullptr && client->stage == &stage ? client : nullptr;
}

Voice* findHandle(const Client* owner, Id number) {
    if (owner == nullptr) return nullptr;
    const auto found = owner->handles.find(number);
    return found == owner->handles.end() ? nullptr : found->second;
}

bool movable(const Voice& voice) {
    return !voice.source && (voice.asked.positioned || voice.named);
}

void moveSource(Core& core, Source& source, const Point& at, const Point& facing, const Point& velocity) {
    source.at = at.over(source.at);
    if (facing) source.facing = facing.over(source.facing.over({}));
    if (velocity) source.velocity = velocity.over(source.velocity.over({}));
    for (Voice* voice : source.voices) {
        if (at) moveVoice(core, *voice, source.at);
        aimVoice(core, *voice, facing, velocity);
    }
}

Changes clamped(Changes changes) {
    if (changes.volume) changes.volume = std::clamp(*changes.volume, 0.0, 1.0);
    if (changes.pan) changes.pan = std::clamp(*changes.pan, -1.0, 1.0);
    return changes;
}

ChannelSettings groupPart(const Changes& changes) {
    return {changes.volume, changes.muted,     changes.paused, changes.speed,
            changes.pan,    changes.lowpassHz, changes.reverb};
}

void setVoice(Core& core, Voice& voice, Changes changes, ClientId by) {
    Asked& asked = voice.asked;
    mixer::Stage* live = &voice.stage->live;
    if (changes.volume) {
        detachFade(voice);
        asked.volume = *changes.volume;
        core.mixer.post([live, &voice, volume = static_cast<float>(asked.volume)] {
            live->setVolume(voice.live, volume);
        });
    }
    asked.speed = changes.speed.value_or(asked.speed);
    asked.paused = changes.paused.value_or(asked.paused);
    asked.muted = changes.muted.value_or(asked.muted);
    asked.pan = static_cast<float>(changes.pan.value_or(asked.pan));
    asked.lowpassHz = static_cast<float>(changes.lowpassHz.value_or(asked.lowpassHz));
    asked.occlusion = static_cast<float>(changes.occlusion.value_or(asked.occlusion));
    asked.reverb = static_cast<float>(changes.reverb.value_or(asked.reverb));
    retune(core, voice);
    if (!movable(voice)) changes.at = {};
    if (changes.at) moveVoice(core, voice, changes.at.over(asked.at));
    aimVoice(core, voice, changes.facing, changes.velocity);
    if (changes.suspended && voice.loop) {
        asked.suspended = *changes.suspended;
        core.mixer.post([live, &voice, held = asked.suspended] { live->holdSuspended(voice.live, held); });
    }
    tellMirrors(core, voice, changes, by);
}

void setSource(Core& core, Source& source, const Changes& changes) {
    const bool retuned = tuningChanged(setGroup(core, source, groupPart(changes))) || changes.occlusion;
    overlay(source.occlusion, changes.occlusion);
    moveSource(core, source, changes.at, changes.facing, changes.velocity);
    if (!retuned) return;
    for (Voice* voice : source.voices) retune(core, *voice);
}

template <class MoveOne>
void forEachPosition(const std::optional<std::vector<Id>>& numbers, const std::vector<double>& at,
                     std::string_view packed, MoveOne moveOne) {
    for (std::size_t i = 0; numbers && i < numbers->size(); ++i)
        moveOne((*numbers)[i], Vec3{at[3 * i], at[3 * i + 1], at[3 * i + 2]});
    for (; !packed.empty(); packed.remove_prefix(sizeof(protocol::PackedPosition))) {
        protocol::PackedPosition position{};
        std::memcpy(&position, packed.data(), sizeof position);
        moveOne(position.id, Vec3{position.x, position.y, position.z});
    }
}

}  // namespace

std::vector<Voice*> Aim::voices() const {
    std::vector<Voice*> all = source ? source->voices : std::vector<Voice*>{};
    if (voice != nullptr) all.push_back(voice);
    for (const auto& channel : channels) {
        // A list of several channels is a list of all of them, children included.
        const std::vector<Voice*> own = channels.size() == 1 ? voicesOn(*channel) : channel->voices;
        all.insert(all.end(), own.begin(), own.end());
    }
    return all;
}

std::shared_ptr<Source> findSource(Call& call, Id number, std::optional<Id> owner) {
    const Client* client = ownerOf(call, owner);
    if (client == nullptr) return nullptr;
    const auto found = client->sources.find(number);
    return found == client->sources.end() ? nullptr : found->second;
}

Aim resolve(Call& call, const Target& target, bool create) {
    Stage& stage = call.stage();
    if (target.voice) return {.voice = findHandle(ownerOf(call, target.owner), *target.voice)};
    if (target.cue) return {.voice = cueNamed(stage, *target.cue)->loop};
    if (target.source) return {.source = findSource(call, *target.source, target.owner)};
    if (target.all) return {.channels = stage.channels};
    if (auto channel = findChannel(stage, *target.channel)) return {.channels = {std::move(channel)}};
    if (!create) return {};
    checkChannels(stage, std::array{std::string_view{*target.channel}});
    return {.channels = {makeChannel(call.core, stage, *target.channel, call.client.id)}};
}

void handle(Call& call, const protocol::Place& op) {
    Voice* loop = cueNamed(call.stage(), op.cue)->loop;
    if (loop == nullptr) return;
    if (movable(*loop)) moveVoice(call.core, *loop, op.at.over(loop->asked.at));
    aimVoice(call.core, *loop, op.facing, op.velocity);
    call.core.lasting(call.stage(), op);
}

void handle(Call& call, const protocol::Stop& op) {
    const ClientId by = op.target.voice ? call.client.id : 0;
    for (Voice* voice : resolve(call, op.target, false).voices()) stopVoice(call.core, *voice, op.fadeMs, by);
}

void handle(Call& call, const protocol::Set& op) {
    const Aim aim = resolve(call, op.target, true);
    const Changes changes = clamped(op.changes);
    if (aim.voice != nullptr) setVoice(call.core, *aim.voice, changes, call.client.id);
    if (aim.voice != nullptr && op.target.cue) call.core.lasting(call.stage(), op);
    if (aim.source) setSource(call.core, *aim.source, changes);
    for (const auto& channel : aim.channels)
        setChannel(call.core, call.stage(), *channel, groupPart(changes), call.client.id);
}

void handle(Call& call, const protocol::Move& op) {
    const Client* owner = ownerOf(call, op.owner);
    if (owner == nullptr) return;
    const std::size_t packedBytes = op.packedVoices.data.size() + op.packedSources.data.size();
    Moves moves{call.core, call.stage(), op.at.size() / 3 + packedBytes / sizeof(protocol::PackedPosition)};
    forEachPosition(op.voices, op.at, op.packedVoices.data, [&](Id number, const Vec3& at) {
        Voice* voice = findHandle(owner, number);
        if (voice == nullptr || !movable(*voice)) return;
        moves.add(*voice, at);
        if (owner != &call.client || voice->shared)
            tellMirrors(call.core, *voice, {.at = at}, call.client.id);
    });
    forEachPosition(op.sources, op.at, op.packedSources.data, [&](Id number, const Vec3& at) {
        const auto found = owner->sources.find(number);
        if (found == owner->sources.end()) return;
        found->second->at = at;
        for (Voice* voice : found->second->voices) moves.add(*voice, at);
    });
    moves.post();
}

void handle(Call& call, const protocol::SetSource& op) {
    const SourceOptions& options = op.options;
    std::shared_ptr<Source> source = findSource(call, op.source, op.owner);
    const Spatial spatial = source ? overlaid(source->spatial, options.spatial) : options.spatial;
    if (options.spatial.refDistance || options.spatial.maxDistance)
        checkSpatial(overlaid(call.stage().settings.spatial, spatial));
    if (!source) {
        if (ownerOf(call, op.owner) != &call.client) return;
        if (call.client.sources.size() >= limits::sources)
            refuseOverLimit("sources on a connection", limits::sources);
        source = call.client.sources[op.source] = std::make_shared<Source>();
        source->number = op.source;
    }
    overlay(source->channel, options.channel);
    if (std::exchange(source->spatial, spatial) != spatial) {
        for (Voice* voice : source->voices) respace(call.core, *voice);
    }
    setSource(
        call.core, *source,
        {.volume = options.volume, .at = options.at, .facing = options.facing, .velocity = options.velocity});
}

void handle(Call& call, const protocol::RemoveSource& op) {
    std::shared_ptr<Source> source = findSource(call, op.source, op.owner);
    if (!source) return;
    for (Voice* voice : source->voices) stopVoice(call.core, *voice, defaultStopMs);
    ownerOf(call, op.owner)->sources.erase(op.source);
    dropGroup(call.core, call.stage(), std::move(source));
}

}  // namespace cued::engine
