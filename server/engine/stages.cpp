// A stage's life: who joins and leaves it, its gate, and its end.
#include <algorithm>

#include "protocol/limits.hpp"
#include "server/engine/channels.hpp"
#include "server/engine/endings.hpp"
#include "server/engine/handlers.hpp"
#include "server/engine/nodes.hpp"
#include "server/engine/playing.hpp"
#include "server/engine/settings.hpp"
#include "server/engine/stages.hpp"
#include "server/engine/voices.hpp"

namespace cued::engine {
namespace {

constexpr double lingerFadeMs = 250;

void unlockIfOpen(Core& core, Stage& stage, const Audience& audience = {}) {
    if (stage.unlocked || !stage.gateOpen || !core.outputOpened) return;
    stage.unlocked = true;
    core.emit(stage, AudioUnlocked{}, audience);
    retuneAll(core, stage);
    refreshNodes(core, stage);
}

void setMuted(Core& core, Stage& stage, bool muted) {
    if (std::exchange(stage.muted, muted) == muted) return;
    sendRules(core, stage);
    core.lasting(stage, protocol::SetMuted{muted});
    core.emit(stage, AudioMuted{muted});
}

std::vector<std::string> sortedNames(const Stage& stage, bool (*wanted)(const Name&)) {
    std::vector<std::string> names;
    for (const auto& [name, entry] : stage.names) {
        if (wanted(entry)) names.push_back(name);
    }
    std::ranges::sort(names);
    return names;
}

// Tweaks stay: they are the designer's, not the game's.
void emptyStage(Core& core, Stage& stage) {
    removeNodes(core, stage);
    for (const auto& voice : stage.voices) stopVoice(core, *voice, defaultStopMs);
    for (auto& [name, entry] : stage.names) core.mixer.retire(std::move(entry.cue));
    stage.names.clear();
    stage.cueCount = 0;
    for (Client* client : stage.clients) {
        for (const auto& [number, source] : client->sources) dropGroup(core, stage, source);
        client->sources = {};
        client->declared.clear();
    }
    resetSettings(core, stage);
}

void removeStage(Core& core, Stage& stage) {
    emptyStage(core, stage);
    for (auto& [number, load] : core.loads) {
        if (load.stage == &stage) load.stage = nullptr;
    }
    core.mixer.post([live = &stage.live] { live->close(); });
    core.host.onStageRemoved(stage.name);
    core.closingStages.push_back(std::move(core.stages.extract(stage.name).mapped()));
}

bool worthKeeping(const Stage& stage) {
    const bool hasCues = std::ranges::any_of(
        stage.names, [](const auto& each) { return each.second.cue || each.second.latestLoad != 0; });
    const bool sounding =
        std::ranges::any_of(stage.voices, [](const auto& voice) { return !voice->stopping; });
    return hasCues || sounding || !stage.clients.empty() || !stage.nodes.empty() || !stage.anchors.empty() ||
           !stage.tweaks.empty() || !stage.channels.empty() || stage.muted || !stage.gateOpen ||
           !stage.focused || stage.timeScale != 1 || stage.t || stage.listener != Listener{} ||
           stage.slice != Slice{} || stage.settings != defaultSettings();
}

void makeRoomForStage(Core& core) {
    if (core.stages.size() < limits::stages) return;
    Stage* stalest = nullptr;
    for (const auto& [name, stage] : core.stages) {
        const bool idle = stage->clients.empty() && stage->voices.empty();
        if (idle && (stalest == nullptr || stage->lastUsed < stalest->lastUsed)) stalest = stage.get();
    }
    if (stalest == nullptr) refuseOverLimit("stages in use", limits::stages);
    removeStage(core, *stalest);
}

Stage& stageToJoin(Core& core, const std::string& name, bool locked) {
    if (const auto found = core.stages.find(name); found != core.stages.end()) return *found->second;
    makeRoomForStage(core);
    Stage& stage = *(core.stages[name] = std::make_unique<Stage>(name, core.mixer.block()));
    stage.born = core.now();
    stage.gateOpen = !locked;
    core.mixer.post([&core, live = &stage.live] { core.mixer.add(*live); });
    resetSettings(core, stage);
    if (locked) core.lasting(stage, Restore{.locked = true});
    return stage;
}

bool hasGame(const Stage& stage) {
    return std::ranges::any_of(stage.clients,
                               [](const Client* client) { return client->hello.lingerMs.has_value(); });
}

// So that the game's next run is not silent.
void clearPauses(Core& core, Stage& stage) {
    stage.focused = true;
    stage.timeScale = 1;
    sendRules(core, stage);
    for (const auto& channel : stage.channels) setChannel(core, stage, *channel, {.paused = false}, 0);
    for (const auto& voice : stage.voices) {
        if (std::exchange(voice->asked.paused, false) && voice->cue->loop == voice.get())
            core.lasting(stage, protocol::Set{{.cue = voice->cue->name()}, {.paused = false}});
    }
    for (const auto& [name, weight] : std::exchange(stage.snapshotWeights, {}))
        core.lasting(stage, protocol::Snapshot{name, 0, 0});
    blendSnapshots(core, stage, 0);
    retuneAll(core, stage);
}

void dropHandles(Core& core, Client& client) {
    std::vector<Id> requests;
    for (const auto& [number, share] : client.shares) requests.push_back(number);
    for (const Id number : requests) releaseShare(core, client, number, {});
    const auto handles = std::exchange(client.handles, {});
    const auto stillOwned = [&](const Handle& handle) {
        const Client* owner = core.findClient(handle.owner);
        return owner != nullptr && owner->handles.contains(handle.number);
    };
    std::unordered_set<const Voice*> sharedSeen;
    for (const auto& [number, voice] : handles) {
        if (voice->shared && !sharedSeen.insert(voice).second) continue;
        // A paused one-shot that no one can resume would never end.
        if (!voice->loop && !voice->asked.paused) continue;
        if (std::ranges::any_of(voice->handles(), stillOwned)) continue;
        if (voice->shared) voice->shared->once = false;
        if (!voice->shared || voice->shared->requests.empty()) stopVoice(core, *voice, defaultStopMs);
    }
    client.shares = {};
}

void leave(Core& core, Client& client) {
    Stage* stage = std::exchange(client.stage, nullptr);
    if (stage == nullptr) return;
    std::erase(stage->clients, &client);
    dropHandles(core, client);
    for (const auto& [number, source] : std::exchange(client.sources, {})) {
        for (Voice* voice : source->voices) {
            if (voice->loop || *source->settings.paused) stopVoice(core, *voice, defaultStopMs);
        }
        dropGroup(core, *stage, source);
    }
    client.declared.clear();
    if (client.hello.lingerMs && !hasGame(*stage)) {
        stage->lingerMs = client.hello.lingerMs;
        stage->lingersUntil = core.now() + core.frames(*client.hello.lingerMs);
        clearPauses(core, *stage);
    }
    if (!worthKeeping(*stage)) removeStage(core, *stage);
}

std::string stageNameFor(const Core& core, const Client& client, const protocol::Hello& hello) {
    const std::string asked = hello.stage.value_or("default");
    const auto taken = [&](const std::string& name) {
        const auto found = core.stages.find(name);
        return hello.exclusive && found != core.stages.end() &&
               std::ranges::any_of(found->second->clients, [&](const Client* other) {
                   return other != &client && other->hello.exclusive;
               });
    };
    std::string name = asked;
    for (int copy = 2; taken(name); ++copy) name = asked + '-' + std::to_string(copy);
    return name;
}

protocol::State stateOf(const Core& core, const Stage& stage) {
    return {.muted = stage.muted,
            .unlocked = stage.unlocked,
            .cues = sortedNames(stage, [](const Name& entry) { return entry.cue != nullptr; }),
            .looping =
                sortedNames(stage, [](const Name& entry) { return entry.cue && entry.cue->loop != nullptr; }),
            .clockMs = core.clockMs(stage, core.now()),
            .focused = stage.focused,
            .timeScale = stage.timeScale,
            .settings = settingsOf(stage)};
}

}  // namespace

Stage& Call::stage() {
    if (client.stage == nullptr) {
        client.stage = &stageToJoin(core, "default", false);
        client.stage->clients.push_back(&client);
        // To a client that said no hello, the default stage has always been there.
        unlockIfOpen(core, *client.stage, {.logOnly = true});
    }
    return *client.stage;
}

void handle(Call& call, const protocol::Hello& op) {
    Core& core = call.core;
    Client& client = call.client;
    Stage& stage = stageToJoin(core, stageNameFor(core, client, op), op.locked);
    if (client.stage != &stage) {
        leave(core, client);
        client.stage = &stage;
        stage.clients.push_back(&client);
    }
    client.hello = op;
    if (op.lingerMs) {
        stage.lingersUntil.reset();
        if (std::exchange(stage.lingerMs, op.lingerMs) != op.lingerMs)
            core.lasting(stage, Restore{.lingerMs = op.lingerMs});
    }
    unlockIfOpen(core, stage);
    call.reply(protocol::Welcome{protocol::version, CUED_VERSION, client.id, core.config.rate, stage.name,
                                 stateOf(core, stage)});
}

void handle(Call& call, const Restore& op) {
    Stage& stage = call.stage();
    if (op.clockMs) stage.born = call.core.now() - call.core.frames(*op.clockMs);
    if (op.nextSerial) stage.nextSerial = *op.nextSerial;
    if (op.locked == true) stage.gateOpen = stage.unlocked = false;
    overlay(stage.lingerMs, op.lingerMs);
    if (op.lingerMs && !hasGame(stage)) stage.lingersUntil = call.core.now() + call.core.frames(*op.lingerMs);
}

void handle(Call& call, const protocol::Tick& op) {
    Stage& stage = call.stage();
    overlay(stage.t, op.t);
    if (op.timeScale && std::exchange(stage.timeScale, *op.timeScale) != *op.timeScale)
        sendRules(call.core, stage);
}

void handle(Call& call, const protocol::GetState& /*op*/) {
    call.reply(stateOf(call.core, call.stage()));
}

void handle(Call& call, const protocol::Destroy& op) {
    Stage& stage = call.stage();
    emptyStage(call.core, stage);
    call.core.lasting(stage, op);
    call.core.emit(stage, StageChanged{.change = Change::destroyed, .settings = settingsOf(stage)},
                   {.except = call.client.id});
}

void handle(Call& call, const protocol::Unlock& op) {
    Stage& stage = call.stage();
    if (!std::exchange(stage.gateOpen, true)) call.core.lasting(stage, op);
    unlockIfOpen(call.core, stage);
}

void handle(Call& call, const protocol::SetMuted& op) {
    setMuted(call.core, call.stage(), op.muted);
}

void handle(Call& call, const protocol::Focus& op) {
    Stage& stage = call.stage();
    if (std::exchange(stage.focused, op.focused) != op.focused) retuneAll(call.core, stage);
}

void closeClient(Core& core, ClientId id) {
    // Out of the table first, so that it is sent nothing on its way out.
    if (auto client = core.clients.extract(id)) leave(core, client.mapped());
}

void openOutput(Core& core) {
    core.outputOpened = true;
    for (const auto& [name, stage] : core.stages) unlockIfOpen(core, *stage);
}

void expireStage(Core& core, Stage& stage) {
    stage.lingersUntil.reset();
    stage.lingerMs.reset();
    for (const auto& voice : stage.voices) {
        if (voice->named || voice->node) stopVoice(core, *voice, lingerFadeMs);
    }
    removeNodes(core, stage);
    if (!worthKeeping(stage)) removeStage(core, stage);
}

}  // namespace cued::engine
