#include "protocol/requests.hpp"
#include "server/daemon/daemon.hpp"
#include "server/daemon/log.hpp"
#include "server/engine/inputs.hpp"

namespace cued::daemon {
namespace {

// Requests wait for the mixer in a queue that never shrinks, so a flood may get only this far ahead of it.
constexpr std::size_t longestBurst = 8192;

}  // namespace

void Daemon::onConnect(ClientId client) {
    peers_.try_emplace(client);
    engine_.connect(client);
}

void Daemon::onRequest(ClientId client, const protocol::Request& request, std::string_view line) {
    if (handleOwnOp(client, request)) return;
    Peer& peer = peers_.at(client);
    asking_ = client;
    // Tweaks come after a hello, which must be what creates its stage, and before any other first request.
    const bool hello = request.body.as<protocol::Hello>() != nullptr;
    if (!hello && !peer.onStage) recallTweaks(engine_.stageOf(client));
    if (const auto* bank = request.body.as<protocol::LoadBank>()) {
        banks_.load(client, *bank, request.id);
    } else {
        applying_ = request.body;
        applyingLine_ = line;
        engine_.apply(client, request);
        applying_ = {};
    }
    if (hello) recallTweaks(engine_.stageOf(client));
    peer.onStage = true;
    peer.settledAt = settledAt_ = nextSettled();
    if (collected_ >= peer.burstSettledAt) {
        peer.burst = 0;
        peer.burstSettledAt = peer.settledAt;
    }
    const auto* batch = request.body.as<protocol::Batch>();
    peer.burst += batch != nullptr ? batch->ops.size() : 1;
}

void Daemon::onClose(ClientId client) {
    peers_.erase(client);
    banks_.onClosed(client);
    engine_.apply(client, {protocol::Message::of(engine::Close{})});
    settledAt_ = nextSettled();
}

bool Daemon::holding(ClientId client) const {
    const Peer& peer = peers_.at(client);
    if (peer.burst >= longestBurst && collected_ < peer.burstSettledAt) return true;
    return status_ || output_.waking() || peer.waiting || engine_.holding(client) || banks_.holding(client);
}

bool Daemon::owes(ClientId client) const {
    return collected_ < peers_.at(client).settledAt || engine_.owes(client);
}

void Daemon::restore(const SavedStage& saved) {
    const ClientId client = clients_.newId();
    restoring_ = saved.stage;
    engine_.apply(client, {protocol::Message::of(protocol::Hello{.stage = saved.stage, .tool = true})});
    for (const protocol::Message& request : saved.requests) {
        if (const auto* bank = request.as<protocol::LoadBank>()) {
            banks_.resume(saved.stage, *bank);
        } else {
            engine_.apply(client, {request});
        }
    }
    engine_.apply(client, {protocol::Message::of(engine::Close{})});
    restoring_.reset();
    settledAt_ = nextSettled();
}

void Daemon::recallTweaks(const std::string& stage) {
    if (auto requests = tweaks_.recall(stage); !requests.empty()) restore({stage, std::move(requests)});
}

void Daemon::sendReply(ClientId client, std::string_view line) {
    if (!banks_.takeReply(client, line)) clients_.sendReply(client, line);
}

void Daemon::sendEvent(ClientId client, std::string_view line) {
    clients_.sendEvent(client, line);
}

std::optional<engine::LoadResult> Daemon::load(const engine::LoadJob& job) {
    if (restoring_) {
        engine::LoadResult result = engine::runLoad(library_, job);
        recordings_.onLoadedAtOnce(job, result);
        return result;
    }
    recordings_.onLoad(job);
    loader_.add(asking_, job);
    return std::nullopt;
}

void Daemon::onRefusal(ClientId client, std::string_view op, const Error& error) {
    recordings_.onRefusal(client, op, error);
    // An unknown cue is one that was registered, which its client restores, or one whose load was just
    // reported.
    if (restoring_ && error.code() != ErrorCode::unknownCue)
        logWarning("stage " + protocol::quote(*restoring_) + " is not wholly restored: " + error.what());
}

void Daemon::onEntry(const engine::Entry& entry) {
    recordings_.onEntry(entry);
}

void Daemon::onLastingChange(std::string_view stage, protocol::View change) {
    const bool asSent = change.shape == applying_.shape && change.data == applying_.data;
    state_.onChange(stage, change, asSent ? applyingLine_ : std::string_view{});
    banks_.onChange(stage, change);
    if (!restoring_) tweaks_.onChange(stage, change);
}

void Daemon::onStageRemoved(std::string_view stage) {
    state_.onStageRemoved(stage);
    banks_.onStageRemoved(stage);
    tweaks_.onStageRemoved(stage);
}

void Daemon::post(Task job) {
    loop_.post([this, work = std::move(job)] {
        turn([&] {
            work();
            settledAt_ = nextSettled();
        });
    });
}

}  // namespace cued::daemon
