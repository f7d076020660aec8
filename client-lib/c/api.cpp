#include "client-lib/c/bridge.hpp"

namespace cued::c {
namespace {

static_assert(CUED_TIMEOUT == static_cast<int>(ErrorCode::timeout) + 1, "cued_status follows ErrorCode");

thread_local std::string lastError;

template <class Call>
cued_status guarded(Call call) noexcept {
    try {
        call();
        return CUED_OK;
    } catch (const Error& error) {
        lastError = error.what();
        return static_cast<cued_status>(static_cast<int>(error.code()) + 1);
    } catch (const std::exception& error) {
        lastError = error.what();
        return CUED_SYSTEM;
    }
}

// 0 if it fails.
template <class Reading>
auto answer(Reading reading) noexcept {
    decltype(reading()) value{};
    guarded([&] { value = reading(); });
    return value;
}

template <class T>
T* given(T* pointer, const char* name) {
    if (pointer == nullptr) throw Error{ErrorCode::badField, std::string{name} + " must not be NULL"};
    return pointer;
}

template <class Opaque>
auto& audioOf(Opaque* client) {
    return given(client, "client")->audio;
}

Level& levelOf(cued_level* level) {
    return given(level, "level")->level;
}

std::string_view cueName(const char* cue) {
    return given(cue, "cue");
}

template <class T>
T optionsIn(const char* json) {
    if (json == nullptr) return {};
    protocol::Document document;
    return protocol::read<T>(document.parse(json));
}

std::pair<CueOptions, std::optional<bool>> declarationIn(const char* json) {
    static constexpr std::array<std::string_view, 1> ignored{"keep"};
    protocol::Document document;
    const protocol::Json object = parseObject(document, json);
    const auto keep = object.find("keep");
    if (keep && keep->type() != protocol::JsonType::boolean)
        throw Error{ErrorCode::badField, R"(field "keep" must be true or false)"};
    return {protocol::read<CueOptions>(object, ignored),
            keep ? std::optional{keep->boolean()} : std::nullopt};
}

void handOver(Pending pending, cued_pending** out) {
    if (out != nullptr) *out = new cued_pending{std::move(pending)};
}

// Does nothing for a kind of handle that `control` does not take.
template <class Control>
cued_status controlling(cued_client* client, cued_handle handle, Control control) {
    return guarded([&] {
        const auto ifTaken = [&](const auto& each) {
            if constexpr (requires { control(each); }) control(each);
        };
        std::visit(ifTaken, given(client, "client")->handles.find(handle));
    });
}

template <class T>
concept Sounding = std::same_as<T, Voice> || std::same_as<T, Source>;

double propertyOf(const Voice& voice, cued_property property) {
    switch (property) {
        case CUED_VOLUME:
            return voice.volume();
        case CUED_SPEED:
            return voice.speed();
        case CUED_PAN:
            return voice.pan();
        case CUED_PAUSED:
            return voice.paused() ? 1 : 0;
        case CUED_MUTED:
            return voice.muted() ? 1 : 0;
        case CUED_SUSPENDED:
            return voice.suspended() ? 1 : 0;
        case CUED_START_MS:
            return voice.startMs().value_or(0);
        default:
            return 0;
    }
}

}  // namespace

// These are the functions of <cued/cued.h>: C linkage takes no notice of the namespace.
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
        *given(out, "out") = nullptr;
        *out = new cued_client{readClientOptions(json)};
    });
}

void cued_disconnect(cued_client* client) {
    delete client;
}

int cued_poll(cued_client* client, cued_event* out) {
    cued_event discarded{};
    return answer(
        [&] { return int{given(client, "client")->events.next(out != nullptr ? *out : discarded)}; });
}

cued_status cued_sync(cued_client* client) {
    return guarded([&] { audioOf(client).sync(); });
}

cued_status cued_tick(cued_client* client, double t, double time_scale) {
    return guarded([&] { audioOf(client).tick(t, time_scale); });
}

cued_status cued_begin_frame(cued_client* client, double t) {
    return guarded([&] {
        const std::lock_guard guard{given(client, "client")->mutex};
        client->frame.emplace(client->audio, t, std::nullopt);
    });
}

cued_status cued_end_frame(cued_client* client) {
    return guarded([&] {
        const std::lock_guard guard{given(client, "client")->mutex};
        client->frame.reset();
    });
}

cued_status cued_define(cued_client* client, const char* cue, const char* spec_json, const char* json) {
    return guarded([&] {
        const auto [options, keep] = declarationIn(json);
        audioOf(client).define(cueName(cue), optionsIn<Spec>(given(spec_json, "spec_json")), options, keep);
    });
}

cued_status cued_load(cued_client* client, const char* cue, const char* path, const char* json,
                      cued_pending** out) {
    return guarded([&] {
        const auto [options, keep] = declarationIn(json);
        handOver(audioOf(client).load(cueName(cue), given(path, "path"), options, keep), out);
    });
}

cued_status cued_register(cued_client* client, const char* cue, const void* data, size_t bytes, int rate,
                          int channels, const char* json, cued_pending** out) {
    return guarded([&] {
        const auto [options, keep] = declarationIn(json);
        std::string copy{static_cast<const char*>(given(data, "data")), bytes};
        const auto format = rate != 0 ? std::optional{Buffer::Format{rate, channels}} : std::nullopt;
        handOver(audioOf(client).registerSound(cueName(cue), Buffer{std::move(copy), format}, options, keep),
                 out);
    });
}

cued_status cued_load_bank(cued_client* client, const char* path, cued_pending** out) {
    return guarded([&] { handOver(audioOf(client).loadBank(given(path, "path")), out); });
}

cued_status cued_unload(cued_client* client, const char* cue) {
    return guarded([&] { audioOf(client).unload(cueName(cue)); });
}

cued_status cued_unregister(cued_client* client, const char* cue) {
    return guarded([&] { audioOf(client).unregisterSound(cueName(cue)); });
}

int cued_pending_ready(const cued_pending* pending) {
    return answer([&] { return int{given(pending, "pending")->pending.ready()}; });
}

cued_status cued_pending_wait(const cued_pending* pending) {
    return guarded([&] { given(pending, "pending")->pending.get(); });
}

void cued_pending_free(cued_pending* pending) {
    delete pending;
}

cued_status cued_play(cued_client* client, const char* cue, const char* json, cued_handle* out) {
    return guarded([&] {
        Client& audio = audioOf(client);
        if (out == nullptr) return audio.play(cueName(cue), optionsIn<PlayOptions>(json));
        client->handles.add(audio.start(cueName(cue), optionsIn<PlayOptions>(json)), out);
    });
}

cued_status cued_play_at(cued_client* client, const char* cue, double x, double y, double z) {
    return guarded([&] { audioOf(client).play(cueName(cue), {.at = {x, y, z}}); });
}

cued_status cued_play_once(cued_client* client, const char* cue, const char* json, cued_handle* out) {
    return guarded([&] {
        Client& audio = audioOf(client);
        client->handles.add(audio.playOnce(cueName(cue), optionsIn<PlayOptions>(json)), out);
    });
}

cued_status cued_play_random(cued_client* client, const char* const* cues, size_t count, const char* json,
                             cued_handle* out) {
    return guarded([&] {
        Client& audio = audioOf(client);
        std::vector<std::string> names;
        names.reserve(count);
        for (const char* cue : std::span{given(cues, "cues"), count}) names.emplace_back(cueName(cue));
        client->handles.add(audio.playRandom(std::move(names), optionsIn<PlayOptions>(json)), out);
    });
}

cued_status cued_request_once(cued_client* client, const char* cue, const char* json, cued_handle* out) {
    return guarded([&] {
        Client& audio = audioOf(client);
        client->handles.add(audio.requestOnce(cueName(cue), optionsIn<PlayOptions>(json)), out);
    });
}

cued_status cued_loop(cued_client* client, const char* cue, const char* json) {
    return guarded([&] { audioOf(client).loop(cueName(cue), optionsIn<PlayOptions>(json)); });
}

cued_status cued_place(cued_client* client, const char* cue, double x, double y, double z) {
    return guarded([&] { audioOf(client).place(cueName(cue), {x, y, z}); });
}

cued_status cued_stop_loop(cued_client* client, const char* cue, double fade_ms) {
    return guarded([&] { audioOf(client).stop(cueName(cue), Duration{fade_ms}); });
}

cued_status cued_add_source(cued_client* client, const char* json, cued_handle* out) {
    return guarded([&] {
        Client& audio = audioOf(client);
        client->handles.add(audio.addSource(optionsIn<SourceOptions>(json)), out);
    });
}

cued_status cued_set_position(cued_client* client, cued_handle handle, double x, double y, double z) {
    return controlling(client, handle, [&](const Sounding auto& each) { each.setPosition({x, y, z}); });
}

cued_status cued_set_volume(cued_client* client, cued_handle handle, double volume) {
    return controlling(client, handle, [&](const Sounding auto& each) { each.setVolume(volume); });
}

cued_status cued_set(cued_client* client, cued_handle handle, const char* json) {
    return controlling(client, handle,
                       [&](const Sounding auto& each) { each.set(optionsIn<Changes>(json)); });
}

cued_status cued_stop(cued_client* client, cued_handle handle, double fade_ms) {
    return controlling(client, handle, [&]<class Handle>(const Handle& each) {
        if constexpr (Sounding<Handle>) each.stop(Duration{fade_ms});
        if constexpr (std::same_as<Handle, Request>) each.release(Duration{fade_ms});
        if constexpr (std::same_as<Handle, Fade>) each.abort();
    });
}

double cued_read(cued_client* client, cued_handle handle, cued_property property) {
    return answer([&]() -> double {
        const AnyHandle found = given(client, "client")->handles.find(handle);
        if (!isActive(found)) return 0;
        if (property == CUED_ACTIVE) return 1;
        if (const auto* voice = std::get_if<Voice>(&found)) return propertyOf(*voice, property);
        const auto* source = std::get_if<Source>(&found);
        return source != nullptr && property == CUED_VOLUME ? source->volume() : 0;
    });
}

cued_status cued_set_listener(cued_client* client, double x, double y, double z) {
    return guarded([&] { audioOf(client).setListener({.at = {x, y, z}}); });
}

cued_status cued_set_muted(cued_client* client, int muted) {
    return guarded([&] { audioOf(client).setMuted(muted != 0); });
}

cued_status cued_set_channel_volume(cued_client* client, const char* channel, double volume) {
    return guarded([&] { audioOf(client).setChannelVolume(given(channel, "channel"), volume); });
}

cued_status cued_send(cued_client* client, const char* request_json, cued_handle* out) {
    return guarded([&] { sendRequest(*given(client, "client"), given(request_json, "request_json"), out); });
}

int cued_connected(const cued_client* client) {
    return answer([&] { return int{audioOf(client).connected()}; });
}

int cued_has_cue(const cued_client* client, const char* cue) {
    return answer([&] { return int{audioOf(client).hasCue(cueName(cue))}; });
}

int cued_looping(const cued_client* client, const char* cue) {
    return answer([&] { return int{audioOf(client).looping(cueName(cue))}; });
}

int cued_muted(const cued_client* client) {
    return answer([&] { return int{audioOf(client).muted()}; });
}

int cued_unlocked(const cued_client* client) {
    return answer([&] { return int{audioOf(client).unlocked()}; });
}

double cued_read_channel(const cued_client* client, const char* channel, cued_property property) {
    return answer([&]() -> double {
        const Client& audio = audioOf(client);
        const std::string_view name = given(channel, "channel");
        if (property == CUED_VOLUME) return audio.channelVolume(name);
        if (property == CUED_MUTED) return audio.channelMuted(name) ? 1 : 0;
        return property == CUED_PAUSED && audio.channelPaused(name) ? 1 : 0;
    });
}

cued_status cued_stats(cued_client* client, const char** out_json) {
    return guarded([&] {
        thread_local std::string json;
        json.clear();
        protocol::writeObject(json, protocol::View::of(audioOf(client).stats().get()));
        *given(out_json, "out_json") = json.c_str();
    });
}

cued_status cued_clock_ms(cued_client* client, double* out) {
    return guarded([&] { *given(out, "out") = audioOf(client).clockMs().get(); });
}

cued_status cued_level_create(cued_client* client, cued_level** out) {
    return guarded([&] {
        *given(out, "out") = nullptr;
        *out = new cued_level{client, Level{audioOf(client)}};
    });
}

cued_status cued_level_load(cued_level* level, const char* cue, const char* path, const char* json) {
    return guarded(
        [&] { levelOf(level).load(cueName(cue), given(path, "path"), optionsIn<CueOptions>(json)); });
}

cued_status cued_level_wait(cued_level* level) {
    return guarded([&] { levelOf(level).wait(); });
}

cued_status cued_level_play(cued_level* level, const char* cue, const char* json, cued_handle* out) {
    return guarded([&] {
        Voice voice = levelOf(level).start(cueName(cue), optionsIn<PlayOptions>(json));
        level->client->handles.add(std::move(voice), out);
    });
}

cued_status cued_level_add_node(cued_level* level, const char* node, const char* cue, const char* json) {
    return guarded(
        [&] { levelOf(level).addNode(given(node, "node"), cueName(cue), optionsIn<NodeOptions>(json)); });
}

cued_status cued_level_unload(cued_level* level) {
    return guarded([&] { levelOf(level).unload(); });
}

void cued_level_free(cued_level* level) {
    delete level;
}

}  // extern "C"
#pragma GCC visibility pop
}  // namespace cued::c
