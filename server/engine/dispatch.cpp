#include "protocol/wire.hpp"
#include "server/engine/handlers.hpp"

namespace cued::engine {

void handle(Call& /*call*/, const protocol::Invalid& op) {
    throw Error{op.code, op.message};
}

void handle(Call& call, const protocol::Batch& op) {
    for (const protocol::Request& request : op.ops) dispatch(call.core, call.client, request);
    if (call.client.heldBy == 0) return;
    // The reply is a receipt for all of it, so it waits behind the ops that a `register` holds back.
    call.answered = true;
    call.client.held.push_back({protocol::Message::of(protocol::Batch{}), call.pending.id});
}

namespace {

using Handlers = std::unordered_map<const protocol::Shape*, void (*)(Call&, const void*)>;

template <class... Op>
Handlers handlersOf() {
    return {{&protocol::shapeOf<Op>(),
             [](Call& call, const void* op) { handle(call, *static_cast<const Op*>(op)); }}...};
}

const Handlers& handlers() {
    namespace p = protocol;
    static const Handlers all =
        handlersOf<p::Invalid, p::Batch, p::Hello, p::Tick, p::GetState, p::Destroy, p::Unlock, p::SetMuted,
                   p::Focus, Restore, Spent, p::Configure, p::SetListener, p::GetChannels, p::Snapshot,
                   p::Define, p::Unload, p::Unregister, p::IsLooping, p::Tweak, p::Load, p::Register,
                   p::ApplyBank, p::Reload, p::Sync, p::Play, p::Loop, p::Crossfade, p::Acquire, p::Release,
                   p::Place, p::Stop, p::Set, p::Move, p::SetSource, p::RemoveSource, p::Fade, p::CancelFade,
                   p::SetNode, p::RemoveNode, p::SetSlice, p::SetAudible, p::Waypoint, p::SetAnchor, p::Get,
                   p::GetStats, p::GetMeters, p::GetCues, p::Why>();
    return all;
}

}  // namespace

void dispatch(Core& core, Client& client, const protocol::Request& request) {
    if (client.heldBy != 0) {
        client.held.push_back(request);
        return;
    }
    Call call{core, client, {client.id, request.id, protocol::opOf(request.body)}};
    try {
        const auto handler = handlers().find(request.body.shape);
        if (handler == handlers().end()) {
            throw Error{ErrorCode::unknownOp,
                        protocol::quote(call.pending.op) +
                            " works only on a line of its own, sent to a running daemon"};
        }
        handler->second(call, request.body.data);
        if (!call.answered) core.sendReply(call.pending);
    } catch (const Error& error) {
        core.sendRefusal(call.pending, error);
    }
}

}  // namespace cued::engine
