#include "client-lib/c/bridge.hpp"

#include "protocol/wire.hpp"

namespace cued::c {

// ClientOptions, in types that a shape can describe.
struct Connect {
    std::optional<std::string> stage, name, assetRoot, socket, daemonProgram;
    std::optional<DaemonUse> daemon;
    std::vector<std::string> daemonArguments;
    std::optional<bool> mustConnect, locked, synchronous;
    std::optional<std::optional<double>> lingerMs;
    std::optional<std::vector<std::string>> events;
    std::optional<double> timeoutMs, loadTimeoutMs, staleAfterMs;
};

}  // namespace cued::c

namespace cued::protocol {

CUED_NAMES(DaemonUse, "shared", "existing", "own")

// clang-format off
CUED_SHAPE(c::Connect, declare<T>("connect", "", {
    field("stage", &T::stage), field("name", &T::name), field("assetRoot", &T::assetRoot).freeText(),
    field("socket", &T::socket), field("daemon", &T::daemon), field("daemonProgram", &T::daemonProgram).freeText(),
    field("daemonArguments", &T::daemonArguments).freeText(), field("mustConnect", &T::mustConnect),
    field("lingerMs", &T::lingerMs).duration(), field("locked", &T::locked), field("events", &T::events),
    field("synchronous", &T::synchronous), field("timeoutMs", &T::timeoutMs).duration(),
    field("loadTimeoutMs", &T::loadTimeoutMs).duration(), field("staleAfterMs", &T::staleAfterMs).duration(),
}))
// clang-format on

}  // namespace cued::protocol

namespace cued::c {
namespace {

// A game that syncs and never polls keeps no more than this.
constexpr std::size_t queuedLines = 65'536;

template <class... Op, class Action>
bool whenOneOf(protocol::View request, Action action) {
    return ((request.as<Op>() != nullptr && (action(*request.as<Op>()), true)) || ...);
}

// Passes a request to the C++ call that does the same, so that the mirror follows it.
struct Forwarder {
    cued_client& client;
    Client& audio;
    cued_handle* out;

    void operator()(const protocol::Invalid& op) const { throw Error{op.code, op.message}; }
    void operator()(const protocol::Set& op) const { audio.set(op.target, op.changes); }
    void operator()(const protocol::Stop& op) const { audio.stop(op.target, Duration{op.fadeMs}); }
    void operator()(const protocol::CancelFade& op) const { audio.cancelFade(op.target); }
    void operator()(const protocol::Configure& op) const { audio.configure(op.settings); }
    void operator()(const protocol::SetListener& op) const { audio.setListener(op.listener); }
    void operator()(const protocol::Focus& op) const { audio.setFocused(op.focused); }
    void operator()(const protocol::Unlock& /*op*/) const { audio.unlock(); }
    void operator()(const protocol::Destroy& /*op*/) const { audio.destroy(); }
    void operator()(const protocol::SetSource& op) const { source(op.source).update(op.options); }
    void operator()(const protocol::RemoveSource& op) const { source(op.source).remove(); }
    void operator()(const protocol::SetNode& op) const { audio.addNode(op.node, op.cue, op.options); }
    void operator()(const protocol::RemoveNode& op) const { audio.removeNode(op.node); }
    void operator()(const protocol::SetSlice& op) const { audio.setSlice(op.slice); }
    void operator()(const protocol::SetAnchor& op) const { audio.setAnchor(op.anchor, op.min, op.max); }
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
        client.handles.add(op.stop ? audio.fadeOut(op.target, duration, op.easing)
                                   : audio.fade(op.target, op.to, duration, op.easing),
                           out);
    }
    void operator()(const protocol::Crossfade& op) const {
        if (!op.play.cue) throw Error{ErrorCode::badField, R"(field "cue" is missing)"};
        const Duration duration{op.durationMs};
        if (op.from.cue && !op.play.voice) {
            client.handles.add(
                audio.crossfade(*op.from.cue, *op.play.cue, duration, op.play.options, op.easing), out);
        } else {
            client.handles.add(
                audio.crossfade(op.from, *op.play.cue, duration, op.play.options, op.easing).voice, out);
        }
    }

    Source source(Id number) const {
        const AnyHandle handle = client.handles.find(number);
        return std::holds_alternative<Source>(handle) ? std::get<Source>(handle) : Source{};
    }
};

}  // namespace

bool isActive(const AnyHandle& handle) {
    if (const auto* voice = std::get_if<Voice>(&handle)) return voice->playing();
    if (const auto* source = std::get_if<Source>(&handle)) return source->exists();
    if (const auto* request = std::get_if<Request>(&handle)) return request->active();
    return std::get<Fade>(handle).running();
}

void HandleTable::add(AnyHandle handle, cued_handle* out) {
    if (out == nullptr) return;
    *out = std::visit([](const auto& each) { return each.id(); }, handle);
    const std::lock_guard guard{mutex_};
    if (handles_.size() >= sweepAt_) {
        // A voice that is fading out can still be moved.
        std::erase_if(handles_, [](const auto& entry) {
            const auto* voice = std::get_if<Voice>(&entry.second);
            return voice != nullptr ? voice->endReason().has_value() : !isActive(entry.second);
        });
        sweepAt_ = 2 * handles_.size() + 1;
    }
    handles_.emplace(*out, std::move(handle));
}

AnyHandle HandleTable::find(cued_handle number) const {
    const std::lock_guard guard{mutex_};
    const auto found = handles_.find(number);
    return found == handles_.end() ? AnyHandle{} : found->second;
}

EventQueue::EventQueue(Client& client)
    : client_{client},
      events_{client.onAnyEvent([this](const std::string& line) { push(line); })},
      errors_{client.onError([this](const Error& error) {
          push(R"({"event":"error","code":)" + protocol::quote(protocol::nameOf(error.code())) +
               R"(,"message":)" + protocol::quote(error.what()) + '}');
      })} {}

void EventQueue::push(std::string line) {
    const std::lock_guard guard{mutex_};
    if (lines_.size() == queuedLines) lines_.pop_front();
    lines_.push_back(std::move(line));
}

bool EventQueue::next(cued_event& event) {
    std::unique_lock guard{mutex_};
    if (lines_.empty()) {
        guard.unlock();
        client_.poll();
        guard.lock();
    }
    if (lines_.empty()) return false;
    line_ = std::move(lines_.front());
    lines_.pop_front();
    const protocol::Json json = document_.parse(line_);
    const auto cue = json.find("cue");
    name_ = json.find("event")->string();
    cue_ = cue ? cue->string() : "";
    event = {name_.c_str(), cue_.c_str(), 0, line_.c_str()};
    for (const char* key : {"request", "voice", "fade"}) {
        if (const auto number = json.find(key)) event.handle = static_cast<cued_handle>(number->number());
    }
    return true;
}

protocol::Json parseObject(protocol::Document& document, const char* json) {
    return document.parse(json != nullptr ? json : "{}");
}

ClientOptions readClientOptions(const char* json) {
    protocol::Document document;
    const auto given = protocol::read<Connect>(parseObject(document, json));
    const ClientOptions usual;
    return {.stage = given.stage.value_or(""),
            .name = given.name.value_or(""),
            .assetRoot = given.assetRoot.value_or(""),
            .socket = given.socket.value_or(""),
            .daemon = given.daemon.value_or(usual.daemon),
            .daemonProgram = given.daemonProgram.value_or(""),
            .daemonArguments = given.daemonArguments,
            .mustConnect = given.mustConnect.value_or(usual.mustConnect),
            .lingerMs = given.lingerMs.value_or(usual.lingerMs),
            .locked = given.locked.value_or(usual.locked),
            .events = given.events,
            .synchronous = given.synchronous.value_or(usual.synchronous),
            .timeout = Duration{given.timeoutMs.value_or(usual.timeout.count())},
            .loadTimeout = Duration{given.loadTimeoutMs.value_or(usual.loadTimeout.count())},
            .staleAfter = Duration{given.staleAfterMs.value_or(usual.staleAfter.count())}};
}

void sendRequest(cued_client& client, std::string_view json, cued_handle* out) {
    namespace p = protocol;
    p::Document document;
    const p::Message request = p::readRequest(document, json).body;
    if (whenOneOf<p::Invalid, p::Set, p::Stop, p::Fade, p::CancelFade, p::Crossfade, p::Configure,
                  p::SetListener, p::Focus, p::Snapshot, p::Unlock, p::Destroy, p::SetSource, p::RemoveSource,
                  p::SetNode, p::RemoveNode, p::SetAudible, p::SetSlice, p::Waypoint, p::SetAnchor>(
            request, Forwarder{client, client.audio, out})) {
        return;
    }
    throw Error{ErrorCode::unknownOp, "cued_send does not take " + p::quote(request.shape->name)};
}

}  // namespace cued::c
