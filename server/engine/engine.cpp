#include "server/engine/engine.hpp"

#include <algorithm>

#include "server/engine/describe.hpp"
#include "server/engine/endings.hpp"
#include "server/engine/fades.hpp"
#include "server/engine/handlers.hpp"
#include "server/engine/loads.hpp"
#include "server/engine/stages.hpp"

namespace cued::engine {
namespace {

Stage* stageNamed(const Core& core, std::string_view name) {
    const auto found = core.stages.find(name);
    return found == core.stages.end() ? nullptr : found->second.get();
}

void journal(Core& core, ClientId client, std::string stage, const protocol::Message& input) {
    if (core.journalling)
        core.uncommitted.push_back(
            {.seen = core.seen, .client = client, .stage = std::move(stage), .input = input});
}

void forceLate(Core& core, const Late& late) {
    Stage* stage = stageNamed(core, late.stage);
    if (stage == nullptr) return;
    for (const auto& voice : stage->voices) {
        if (voice->live.serial == late.serial)
            core.mixer.post([live = &voice->live] { live->forcedLate = true; });
    }
}

template <class Event>
void announceToAll(Core& core, const Event& event) {
    for (const auto& [name, stage] : core.stages) core.emit(*stage, event);
    if (stageNamed(core, "default") == nullptr) core.tellNewcomers(protocol::View::of(event));
}

void onNotice(Core& core, const mixer::Notice& notice) {
    if (notice.news == mixer::News::fadeEnded) {
        onFadeEnded(core, *static_cast<Fade*>(notice.subject));
    } else if (notice.news == mixer::News::answered) {
        const auto question = core.questions.extract(static_cast<const mixer::Query*>(notice.subject));
        question.mapped()->done(notice.frame);
    } else if (notice.news == mixer::News::stageGone) {
        const auto gone = std::ranges::find(core.closingStages, notice.subject, &std::unique_ptr<Stage>::get);
        core.mixer.retire(std::move(*gone));
        core.closingStages.erase(gone);
    } else {
        onVoiceNotice(core, *static_cast<Voice*>(notice.subject), notice);
    }
}

}  // namespace

Engine::Engine(Config config, assets::Library& library, Host& host)
    : core_{std::make_unique<Core>(std::move(config), library, host)} {}

Engine::~Engine() = default;

int Engine::channels() const {
    return core_->mixer.channels();
}

int Engine::latency() const {
    return core_->mixer.latency();
}

bool Engine::render(std::span<float> interleaved) noexcept {
    return core_->mixer.render(interleaved);
}

Frame Engine::rendered() const noexcept {
    return core_->mixer.rendered();
}

void Engine::connect(ClientId client) {
    core_->clients[client].id = client;
}

void Engine::apply(ClientId client, const protocol::Request& request, int offset) {
    Core& core = *core_;
    const protocol::Message& input = request.body;
    core.offset = offset;
    ++core.inputs;
    if (input.as<Close>() != nullptr) {
        if (core.findClient(client) != nullptr) journal(core, client, stageOf(client), input);
        closeClient(core, client);
    } else if (input.as<OutputOpened>() != nullptr) {
        journal(core, 0, {}, input);
        openOutput(core);
    } else if (const auto* expire = input.as<Expire>()) {
        journal(core, 0, expire->stage, input);
        if (Stage* stage = stageNamed(core, expire->stage)) expireStage(core, *stage);
    } else if (const auto* late = input.as<Late>()) {
        forceLate(core, *late);
    } else {
        Client& sender = core.clients[client];
        sender.id = client;
        dispatch(core, sender, request);
        if (sender.stage != nullptr) sender.stage->lastUsed = core.inputs;
        if (core.journalling) journal(core, client, stageOf(client), input);
    }
    core.offset = 0;
}

void Engine::finishLoad(std::int64_t load, const LoadResult& result) {
    Core& core = *core_;
    const auto found = core.loads.find(load);
    if (found == core.loads.end()) return;
    if (core.journalling) {
        Bound bound{.load = load};
        for (const assets::Asset& asset : result.assets) bound.hashes.push_back(asset.hash);
        if (result.fault) bound.fault = result.fault->what();
        const Stage* stage = found->second.stage;
        journal(core, 0, stage != nullptr ? stage->name : "", protocol::Message::of(std::move(bound)));
    }
    completeLoad(core, load, result);
}

void Engine::expire() {
    std::vector<std::string> due;
    for (const auto& [name, stage] : core_->stages) {
        if (stage->lingersUntil && *stage->lingersUntil <= core_->seen) due.push_back(name);
    }
    for (std::string& name : due) apply(0, {protocol::Message::of(Expire{std::move(name)})});
}

void Engine::commit() {
    Core& core = *core_;
    if (!core.uncommitted.empty()) {
        Question& mark =
            core.ask([&core, entries = std::exchange(core.uncommitted, {})](Frame block) mutable {
                for (Entry& entry : entries) {
                    entry.frame = block;
                    core.lastJournalledSeen = entry.seen;
                    core.host.onEntry(entry);
                }
            });
        core.mixer.post([&core, &mark] { core.mixer.answerNow(mark); });
    }
    core.mixer.commit();
}

void Engine::collect(Frame until) {
    Core& core = *core_;
    const Frame horizon = std::min(core.mixer.rendered(), until - until % core.config.block);
    if (horizon <= core.seen) return;
    core.mixer.takeNotices(core.notices);
    while (!core.notices.empty() && core.notices.front().frame < horizon) {
        const mixer::Notice notice = core.notices.front();
        core.notices.pop_front();
        core.noticeFrame = notice.frame;
        onNotice(core, notice);
    }
    core.noticeFrame.reset();
    core.seen = horizon;
    core.mixer.freeRetired(horizon);
}

bool Engine::holding(ClientId client) const {
    const Client* found = core_->findClient(client);
    return found != nullptr && found->heldBy != 0;
}

bool Engine::owes(ClientId client) const {
    const Client* found = core_->findClient(client);
    return found != nullptr && found->owed > 0;
}

std::string Engine::stageOf(ClientId client) const {
    const Client* found = core_->findClient(client);
    return found != nullptr && found->stage != nullptr ? found->stage->name : "default";
}

std::filesystem::path Engine::assetRootOf(ClientId client) const {
    const Client* found = core_->findClient(client);
    return found != nullptr ? rootOf(*core_, *found, {}) : core_->config.assetRoot;
}

void Engine::announce(const DeviceOpened& event) {
    announceToAll(*core_, event);
}

void Engine::announce(const DeviceLost& event) {
    announceToAll(*core_, event);
}

void Engine::announce(std::string_view stage, const AssetFailed& event) {
    if (Stage* found = stageNamed(*core_, stage)) core_->emit(*found, event);
}

void Engine::reportLoad(double load, std::int64_t underruns) {
    core_->load = load;
    core_->underruns = underruns;
}

void Engine::keepJournal(bool on) {
    if (on && !core_->journalling) core_->lastJournalledSeen = core_->seen;
    core_->journalling = on;
}

std::vector<protocol::StageStatus> Engine::stages() const {
    std::vector<protocol::StageStatus> all;
    for (const auto& [name, stage] : core_->stages) {
        protocol::StageStatus& status =
            all.emplace_back(protocol::StageStatus{.stage = name,
                                                   .cues = static_cast<std::int64_t>(stage->cueCount),
                                                   .voices = std::ssize(stage->voices),
                                                   .muted = stage->muted,
                                                   .unlocked = stage->unlocked});
        for (const auto& [cue, entry] : stage->names)
            status.loops += entry.cue && entry.cue->loop != nullptr ? 1 : 0;
        for (const Client* client : stage->clients)
            status.clients.push_back({client->id, client->hello.name, !client->hello.tool});
    }
    return all;
}

std::vector<protocol::Message> Engine::describe(std::string_view stage) const {
    const Stage* found = stageNamed(*core_, stage);
    return found != nullptr ? describeStage(*core_, *found) : std::vector<protocol::Message>{};
}

std::vector<Entry> Engine::describeLive(std::string_view stage) const {
    const Stage* found = stageNamed(*core_, stage);
    return found != nullptr ? describeStageLive(*core_, *found) : std::vector<Entry>{};
}

Engine::Activity Engine::activity() const {
    Activity activity{.lastSound = core_->lastSound};
    const auto count = [&](const Stage& stage) {
        activity.reverberating = activity.reverberating || stage.live.wasReverberating();
        for (const auto& voice : stage.voices) {
            if (voice->stopping) {
                ++activity.fadingOut;
            } else if (!voice->tuning.paused) {
                ++(voice->loop ? activity.loops : activity.oneShots);
            }
        }
    };
    for (const auto& [name, stage] : core_->stages) count(*stage);
    for (const auto& stage : core_->closingStages) count(*stage);
    return activity;
}

}  // namespace cued::engine
