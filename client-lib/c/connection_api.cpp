// The C API: connecting, frames and events.
#include "client-lib/c/bridge.hpp"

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

ClientOptions clientOptionsIn(const char* json) {
    const auto chosen = optionsIn<Connect>(json);
    const ClientOptions usual;
    return {.stage = chosen.stage.value_or(""),
            .name = chosen.name.value_or(""),
            .assetRoot = chosen.assetRoot.value_or(""),
            .socket = chosen.socket.value_or(""),
            .daemon = chosen.daemon.value_or(usual.daemon),
            .daemonProgram = chosen.daemonProgram.value_or(""),
            .daemonArguments = chosen.daemonArguments,
            .mustConnect = chosen.mustConnect.value_or(usual.mustConnect),
            .lingerMs = chosen.lingerMs.value_or(usual.lingerMs),
            .locked = chosen.locked.value_or(usual.locked),
            .events = chosen.events,
            .synchronous = chosen.synchronous.value_or(usual.synchronous),
            .timeout = Duration{chosen.timeoutMs.value_or(usual.timeout.count())},
            .loadTimeout = Duration{chosen.loadTimeoutMs.value_or(usual.loadTimeout.count())},
            .staleAfter = Duration{chosen.staleAfterMs.value_or(usual.staleAfter.count())}};
}

cued_status beginFrame(cued_client* client, std::optional<double> t) noexcept {
    return guarded([&] {
        const std::lock_guard guard{given(client, "client")->frameMutex};
        client->frame.emplace(client->audio, t, std::nullopt);
    });
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

int cued_api_version(void) {
    return CUED_API_VERSION;
}

const char* cued_last_error(void) {
    return lastError.c_str();
}

cued_status cued_connect(const char* json, cued_client** out) {
    return guarded([&] {
        clear(given(out, "out"));
        *out = new cued_client{clientOptionsIn(json)};
    });
}

void cued_disconnect(cued_client* client) {
    delete client;
}

int cued_connected(const cued_client* client) {
    return answer([&] { return int{audioOf(client).connected()}; });
}

cued_status cued_sync(cued_client* client) {
    return guarded([&] { audioOf(client).sync(); });
}

cued_status cued_tick(cued_client* client, double t, double time_scale) {
    return guarded([&] { audioOf(client).tick(t, time_scale); });
}

cued_status cued_begin_frame(cued_client* client, double t) {
    return beginFrame(client, t);
}

cued_status cued_begin_untimed_frame(cued_client* client) {
    return beginFrame(client, std::nullopt);
}

cued_status cued_end_frame(cued_client* client) {
    return guarded([&] {
        const std::lock_guard guard{given(client, "client")->frameMutex};
        client->frame.reset();
    });
}

int cued_poll(cued_client* client, cued_event* out) {
    cued_event discarded{};
    return answer(
        [&] { return int{given(client, "client")->events.next(out != nullptr ? *out : discarded)}; });
}

double cued_event_number(const cued_client* client, const char* field) {
    return answer([&] { return given(client, "client")->events.number(given(field, "field")); });
}

const char* cued_event_text(cued_client* client, const char* field) {
    const char* text = "";
    guarded([&] { text = given(client, "client")->events.text(given(field, "field")); });
    return text;
}

}  // extern "C"
#pragma GCC visibility pop
}  // namespace cued::c
