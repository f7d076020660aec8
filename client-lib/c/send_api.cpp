// The C API: cued_send.
#include "client-lib/c/bridge.hpp"
#include "protocol/wire.hpp"

namespace cued::c {
namespace {

// Passes a request to the C++ call that does the same, so that the mirror follows it.
struct Forwarder {
    HandleTable& handles;
    Client& audio;
    cued_handle* out;

    void operator()(const protocol::Invalid& op) const { throw Error{op.code, op.message}; }
    void operator()(const protocol::Set& op) const { audio.set(op.target, op.changes); }
    void operator()(const protocol::Stop& op) const { audio.stop(op.target, Duration{op.fadeMs}); }
    void operator()(const protocol::CancelFade& op) const { audio.cancelFade(op.target); }
    void operator()(const protocol::Place& op) const { audio.place(op.cue, op.at, op.facing, op.velocity); }
    void operator()(const protocol::Configure& op) const { audio.configure(op.settings); }
    void operator()(const protocol::SetListener& op) const { audio.setListener(op.listener); }
    void operator()(const protocol::Focus& op) const { audio.setFocused(op.focused); }
    void operator()(const protocol::Unlock& /*op*/) const { audio.unlock(); }
    void operator()(const protocol::Destroy& /*op*/) const { audio.destroy(); }
    void operator()(const protocol::SetSource& op) const {
        handles.findAs<Source>(op.source).update(op.options);
    }
    void operator()(const protocol::RemoveSource& op) const { handles.findAs<Source>(op.source).remove(); }
    void operator()(const protocol::RemoveNode& op) const { audio.removeNode(op.node); }
    void operator()(const protocol::SetSlice& op) const { audio.setSlice(op.slice); }
    void operator()(const protocol::SetAnchor& op) const { audio.setAnchor(op.anchor, op.min, op.max); }
    void operator()(const protocol::Tick& op) const { const Frame ticking = audio.frame(op.t, op.timeScale); }
    void operator()(const protocol::Release& op) const {
        handles.findAs<Request>(op.request).release(std::optional<Duration>{op.fadeOutMs});
    }
    void operator()(const protocol::Snapshot& op) const {
        audio.setSnapshot(op.snapshot, op.weight, Duration{op.durationMs});
    }
    void operator()(const protocol::SetAudible& op) const {
        audio.setAudible(op.node, op.rows ? std::optional{std::vector<bool>{op.rows->begin(), op.rows->end()}}
                                          : std::nullopt);
    }
    void operator()(const protocol::Waypoint& op) const {
        std::vector<std::pair<int, Interval>> when;
        when.reserve(op.when.size());
        for (const auto& [dimension, interval] : op.when) when.emplace_back(std::stoi(dimension), interval);
        audio.waypoint(op.on, when);
    }
    void operator()(const protocol::Fade& op) const {
        const Duration duration{op.durationMs};
        handles.add(op.stop ? audio.fadeOut(op.target, duration, op.easing)
                            : audio.fade(op.target, op.to, duration, op.easing),
                    out);
    }

    template <class... Op>
    bool takesOneOf(protocol::View request) const {
        return ((request.as<Op>() != nullptr && ((*this)(*request.as<Op>()), true)) || ...);
    }

    bool takes(protocol::View request) const {
        namespace p = protocol;
        return takesOneOf<p::Invalid, p::Set, p::Stop, p::Fade, p::CancelFade, p::Place, p::Release, p::Tick,
                          p::Configure, p::SetListener, p::Focus, p::Snapshot, p::Unlock, p::Destroy,
                          p::SetSource, p::RemoveSource, p::RemoveNode, p::SetAudible, p::SetSlice,
                          p::Waypoint, p::SetAnchor>(request);
    }
};

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

cued_status cued_send(cued_client* client, const char* request_json, cued_handle* out) {
    clear(out);
    return guarded([&] {
        Client& audio = audioOf(client);
        protocol::Document document;
        const protocol::Message request =
            protocol::readRequest(document, given(request_json, "request_json")).body;
        if (Forwarder{client->handles, audio, out}.takes(request)) return;
        throw Error{ErrorCode::unknownOp, "cued_send does not take " + protocol::quote(request.shape->name)};
    });
}

}  // extern "C"
#pragma GCC visibility pop
}  // namespace cued::c
