// The C API: the listener, the channels and the rest of the stage.
#include <algorithm>

#include "client-lib/c/bridge.hpp"

namespace cued::c {
namespace {

Point pointAt(const double* xyz) {
    return xyz != nullptr ? Point{xyz[0], xyz[1], xyz[2]} : Point{};
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

cued_status cued_set_listener(cued_client* client, double x, double y, double z) {
    return guarded([&] { audioOf(client).setListener({.at = {x, y, z}}); });
}

cued_status cued_orient_listener(cued_client* client, const double* forward, const double* up,
                                 const double* velocity) {
    return guarded([&] {
        audioOf(client).setListener(
            {.forward = pointAt(forward), .up = pointAt(up), .velocity = pointAt(velocity)});
    });
}

cued_status cued_set_muted(cued_client* client, int muted) {
    return guarded([&] { audioOf(client).setMuted(muted != 0); });
}

cued_status cued_set_master_volume(cued_client* client, double volume) {
    return guarded([&] { audioOf(client).setMasterVolume(volume); });
}

cued_status cued_set_channel_volume(cued_client* client, const char* channel, double volume) {
    return guarded([&] { audioOf(client).setChannelVolume(given(channel, "channel"), volume); });
}

int cued_muted(const cued_client* client) {
    return answer([&] { return int{audioOf(client).muted()}; });
}

int cued_unlocked(const cued_client* client) {
    return answer([&] { return int{audioOf(client).unlocked()}; });
}

double cued_master_volume(const cued_client* client) {
    return answer([&] { return audioOf(client).masterVolume(); });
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

const char* cued_stage(const cued_client* client) {
    return answerText([&] { return audioOf(client).stage(); });
}

const char* const* cued_channels(const cued_client* client) {
    static constexpr const char* end = nullptr;
    thread_local std::vector<std::string> names;
    thread_local std::vector<const char*> list;
    const cued_status status = guarded([&] {
        names = audioOf(client).channels();
        list.assign(names.size() + 1, end);
        std::ranges::transform(names, list.begin(), [](const std::string& name) { return name.c_str(); });
    });
    return status == CUED_OK ? list.data() : &end;
}

}  // extern "C"
#pragma GCC visibility pop
}  // namespace cued::c
