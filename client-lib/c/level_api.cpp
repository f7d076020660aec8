// The C API: levels.
#include "client-lib/c/bridge.hpp"

struct cued_level {
    cued_client* client;
    cued::Level level;
};

namespace cued::c {
namespace {

template <class Opaque>
auto& levelOf(Opaque* level) {
    return given(level, "level")->level;
}

template <class Make>
cued_status issuingIn(cued_level* level, cued_handle* out, Make make) noexcept {
    clear(out);
    return guarded([&] {
        AnyHandle handle = make(levelOf(level));
        level->client->handles.add(std::move(handle), out);
    });
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

cued_status cued_level_create(cued_client* client, cued_level** out) {
    return guarded([&] {
        clear(given(out, "out"));
        *out = new cued_level{client, Level{audioOf(client)}};
    });
}

cued_status cued_level_define(cued_level* level, const char* cue, const char* spec_json, const char* json) {
    return guarded([&] {
        levelOf(level).define(cueName(cue), optionsIn<Spec>(given(spec_json, "spec_json")),
                              optionsIn<CueOptions>(json));
    });
}

cued_status cued_level_load(cued_level* level, const char* cue, const char* path, const char* json) {
    return guarded(
        [&] { levelOf(level).load(cueName(cue), given(path, "path"), optionsIn<CueOptions>(json)); });
}

int cued_level_ready(const cued_level* level) {
    return answer([&] { return int{levelOf(level).ready()}; });
}

cued_status cued_level_wait(const cued_level* level) {
    return guarded([&] { levelOf(level).wait(); });
}

cued_status cued_level_play(cued_level* level, const char* cue, const char* json, cued_handle* out) {
    return issuingIn(level, out,
                     [&](Level& owner) { return owner.start(cueName(cue), optionsIn<PlayOptions>(json)); });
}

cued_status cued_level_request_once(cued_level* level, const char* cue, const char* json, cued_handle* out) {
    return issuingIn(level, out, [&](Level& owner) {
        const RequestOptions options = requestOptionsIn(json);
        return owner.requestOnce(cueName(cue), options.play, Duration{options.fadeOutMs});
    });
}

cued_status cued_level_add_source(cued_level* level, const char* json, cued_handle* out) {
    return issuingIn(level, out,
                     [&](Level& owner) { return owner.addSource(optionsIn<SourceOptions>(json)); });
}

cued_status cued_level_add_node(cued_level* level, const char* node, const char* cue, const char* json,
                                cued_handle* out) {
    return issuingIn(level, out, [&](Level& owner) {
        return owner.addNode(given(node, "node"), cueName(cue), optionsIn<NodeOptions>(json));
    });
}

cued_status cued_level_adopt(cued_level* level, cued_handle voice) {
    return issuingIn(level, nullptr,
                     [&](Level& owner) { return owner.adopt(level->client->handles.findAs<Voice>(voice)); });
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
