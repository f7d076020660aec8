// The C API: starting sounds.
#include "client-lib/c/bridge.hpp"
#include "protocol/requests.hpp"

namespace cued::protocol {

CUED_SHAPE(c::RequestOptions,
           declare<T>("options", "", {inlined(&T::play), field("fadeOutMs", &T::fadeOutMs).duration()}))

}  // namespace cued::protocol

namespace cued::c {

RequestOptions requestOptionsIn(const char* json) {
    return optionsIn<RequestOptions>(json);
}

#pragma GCC visibility push(default)
extern "C" {

cued_status cued_play(cued_client* client, const char* cue, const char* json, cued_handle* out) {
    if (out == nullptr)
        return guarded([&] { audioOf(client).play(cueName(cue), optionsIn<PlayOptions>(json)); });
    return issuing(client, out,
                   [&](Client& audio) { return audio.start(cueName(cue), optionsIn<PlayOptions>(json)); });
}

cued_status cued_play_at(cued_client* client, const char* cue, double x, double y, double z) {
    return guarded([&] { audioOf(client).play(cueName(cue), {.at = {x, y, z}}); });
}

cued_status cued_play_once(cued_client* client, const char* cue, const char* json, cued_handle* out) {
    return issuing(client, out,
                   [&](Client& audio) { return audio.playOnce(cueName(cue), optionsIn<PlayOptions>(json)); });
}

cued_status cued_play_random(cued_client* client, const char* const* cues, size_t count, const char* json,
                             cued_handle* out) {
    return issuing(client, out, [&](Client& audio) {
        std::vector<std::string> names;
        names.reserve(count);
        for (const char* cue : std::span{given(cues, "cues"), count}) names.emplace_back(cueName(cue));
        return audio.playRandom(std::move(names), optionsIn<PlayOptions>(json));
    });
}

cued_status cued_request_once(cued_client* client, const char* cue, const char* json, cued_handle* out) {
    return issuing(client, out, [&](Client& audio) {
        const RequestOptions options = requestOptionsIn(json);
        return audio.requestOnce(cueName(cue), options.play, Duration{options.fadeOutMs});
    });
}

cued_status cued_loop(cued_client* client, const char* cue, const char* json) {
    return guarded([&] { audioOf(client).loop(cueName(cue), optionsIn<PlayOptions>(json)); });
}

int cued_looping(const cued_client* client, const char* cue) {
    return answer([&] { return int{audioOf(client).looping(cueName(cue))}; });
}

cued_status cued_place(cued_client* client, const char* cue, double x, double y, double z) {
    return guarded([&] { audioOf(client).place(cueName(cue), {x, y, z}); });
}

cued_status cued_stop_loop(cued_client* client, const char* cue, double fade_ms) {
    return guarded([&] { audioOf(client).stop(cueName(cue), Duration{fade_ms}); });
}

cued_status cued_crossfade(cued_client* client, const char* json, cued_handle* out_voice,
                           cued_handle* out_fade) {
    clear(out_voice);
    return issuing(client, out_fade, [&](Client& audio) {
        const auto op = optionsIn<protocol::Crossfade>(given(json, "json"));
        if (!op.play.cue) throw Error{ErrorCode::badField, R"(field "cue" is missing)"};
        const Duration duration{op.durationMs};
        if (op.from.cue && out_voice == nullptr)
            return audio.crossfade(*op.from.cue, *op.play.cue, duration, op.play.options, op.easing);
        const Crossfade started =
            audio.crossfade(op.from, *op.play.cue, duration, op.play.options, op.easing);
        client->handles.add(started.voice, out_voice);
        return started.fade;
    });
}

cued_status cued_add_source(cued_client* client, const char* json, cued_handle* out) {
    return issuing(client, out,
                   [&](Client& audio) { return audio.addSource(optionsIn<SourceOptions>(json)); });
}

cued_status cued_add_node(cued_client* client, const char* node, const char* cue, const char* json,
                          cued_handle* out) {
    return issuing(client, out, [&](Client& audio) {
        return audio.addNode(given(node, "node"), cueName(cue), optionsIn<NodeOptions>(json));
    });
}

}  // extern "C"
#pragma GCC visibility pop
}  // namespace cued::c
