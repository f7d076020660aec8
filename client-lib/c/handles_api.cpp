// The C API: controlling and reading a handle.
#include "client-lib/c/bridge.hpp"

namespace cued::c {
namespace {

template <class T>
concept Sounding = std::same_as<T, Voice> || std::same_as<T, Source>;

// Does nothing for a kind of handle that `control` does not take.
template <class Control>
cued_status controlling(cued_client* client, cued_handle handle, Control control) noexcept {
    return guarded([&] {
        const auto ifTaken = [&](const auto& each) {
            if constexpr (requires { control(each); }) control(each);
        };
        std::visit(ifTaken, given(client, "client")->handles.find(handle));
    });
}

double propertyOf(const std::optional<Vec3>& position, cued_property property) {
    if (!position) return 0;
    if (property == CUED_X) return position->x;
    if (property == CUED_Y) return position->y;
    if (property == CUED_Z) return position->z;
    return property == CUED_POSITIONED ? 1 : 0;
}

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
        case CUED_LOOPS:
            return voice.loops() ? 1 : 0;
        default:
            return propertyOf(voice.position(), property);
    }
}

double propertyOf(const Source& source, cued_property property) {
    return property == CUED_VOLUME ? source.volume() : propertyOf(std::optional{source.position()}, property);
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

cued_status cued_set_position(cued_client* client, cued_handle handle, double x, double y, double z) {
    return controlling(client, handle, [&](const Sounding auto& each) { each.setPosition({x, y, z}); });
}

cued_status cued_set_velocity(cued_client* client, cued_handle handle, double x, double y, double z) {
    return controlling(client, handle, [&](const Sounding auto& each) { each.set({.velocity = {x, y, z}}); });
}

cued_status cued_set_volume(cued_client* client, cued_handle handle, double volume) {
    return controlling(client, handle, [&](const Sounding auto& each) { each.setVolume(volume); });
}

cued_status cued_set_speed(cued_client* client, cued_handle handle, double speed) {
    return controlling(client, handle, [&](const Sounding auto& each) { each.set({.speed = speed}); });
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
        if constexpr (std::same_as<Handle, Node>) each.remove();
    });
}

cued_status cued_wait_fade(cued_client* client, cued_handle fade, double timeout_ms) {
    return guarded([&] { given(client, "client")->handles.findAs<Fade>(fade).wait(Duration{timeout_ms}); });
}

double cued_read(const cued_client* client, cued_handle handle, cued_property property) {
    return answer([&]() -> double {
        const AnyHandle found = given(client, "client")->handles.find(handle);
        if (!isActive(found)) return 0;
        if (property == CUED_ACTIVE) return 1;
        if (const auto* voice = std::get_if<Voice>(&found)) return propertyOf(*voice, property);
        const auto* source = std::get_if<Source>(&found);
        return source != nullptr ? propertyOf(*source, property) : 0;
    });
}

const char* cued_voice_cue(const cued_client* client, cued_handle voice) {
    return answerText([&] { return given(client, "client")->handles.findAs<Voice>(voice).cue(); });
}

const char* cued_voice_channel(const cued_client* client, cued_handle voice) {
    return answerText([&] { return given(client, "client")->handles.findAs<Voice>(voice).channel(); });
}

}  // extern "C"
#pragma GCC visibility pop
}  // namespace cued::c
