// The C API: declaring cues.
#include "client-lib/c/bridge.hpp"

namespace cued::c {

struct CueDeclaration {
    CueOptions options;
    std::optional<bool> keep;
};

}  // namespace cued::c

namespace cued::protocol {

CUED_SHAPE(c::CueDeclaration, declare<T>("options", "", {inlined(&T::options), field("keep", &T::keep)}))

}  // namespace cued::protocol

namespace cued::c {
namespace {

template <class Load>
cued_status loading(cued_pending** out, Load load) {
    clear(out);
    return guarded([&] {
        Pending pending = load();
        if (out != nullptr) *out = new cued_pending{std::move(pending)};
    });
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

cued_status cued_define(cued_client* client, const char* cue, const char* spec_json, const char* json) {
    return guarded([&] {
        const auto [options, keep] = optionsIn<CueDeclaration>(json);
        audioOf(client).define(cueName(cue), optionsIn<Spec>(given(spec_json, "spec_json")), options, keep);
    });
}

cued_status cued_load(cued_client* client, const char* cue, const char* path, const char* json,
                      cued_pending** out) {
    return loading(out, [&] {
        const auto [options, keep] = optionsIn<CueDeclaration>(json);
        return audioOf(client).load(cueName(cue), given(path, "path"), options, keep);
    });
}

cued_status cued_register(cued_client* client, const char* cue, const void* data, size_t bytes, int rate,
                          int channels, const char* json, cued_pending** out) {
    return loading(out, [&] {
        const auto [options, keep] = optionsIn<CueDeclaration>(json);
        std::string copy{static_cast<const char*>(given(data, "data")), bytes};
        const auto format = rate != 0 ? std::optional{Buffer::Format{rate, channels}} : std::nullopt;
        return audioOf(client).registerSound(cueName(cue), Buffer{std::move(copy), format}, options, keep);
    });
}

cued_status cued_load_bank(cued_client* client, const char* path, cued_pending** out) {
    return loading(out, [&] { return audioOf(client).loadBank(given(path, "path")); });
}

cued_status cued_unload(cued_client* client, const char* cue) {
    return guarded([&] { audioOf(client).unload(cueName(cue)); });
}

cued_status cued_unregister(cued_client* client, const char* cue) {
    return guarded([&] { audioOf(client).unregisterSound(cueName(cue)); });
}

int cued_has_cue(const cued_client* client, const char* cue) {
    return answer([&] { return int{audioOf(client).hasCue(cueName(cue))}; });
}

}  // extern "C"
#pragma GCC visibility pop
}  // namespace cued::c
