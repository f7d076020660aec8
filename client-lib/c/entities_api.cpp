// The C API: <cued/ecs.hpp>, with numbers for entities.
#include <cued/ecs.hpp>

#include "client-lib/c/bridge.hpp"

namespace cued::c {

struct EntitiesOptions {
    Named<std::string> clips;
    std::optional<double> masterVolume, refDistance, maxDistance, rolloff, retryForMs;
};

}  // namespace cued::c

namespace cued::protocol {

CUED_NAMES(AudioErrorKind, "one-shot-play", "source-play", "source-stop")

// clang-format off
CUED_SHAPE(c::EntitiesOptions, declare<T>("entities", "", {
    field("clips", &T::clips).freeText(), field("masterVolume", &T::masterVolume).unit(),
    field("refDistance", &T::refDistance).positive(), field("maxDistance", &T::maxDistance).positive(),
    field("rolloff", &T::rolloff).range(0, std::numeric_limits<double>::max()),
    field("retryForMs", &T::retryForMs).duration(),
}))
// clang-format on

}  // namespace cued::protocol

namespace cued::c {
namespace {

std::string eventFor(const AudioError<std::uint64_t>& error) {
    return R"({"event":"entities:error","kind":)" + protocol::quote(protocol::nameOf(error.kind)) +
           R"(,"cue":)" + protocol::quote(error.clipId) + R"(,"message":)" + protocol::quote(error.error) +
           (error.entity ? R"(,"entity":)" + std::to_string(*error.entity) : "") + '}';
}

AudioSystemOptions<std::uint64_t> systemOptionsFor(const EntitiesOptions& options, EventQueue& events,
                                                   const std::optional<Vec2>& listener) {
    AudioSystemOptions<std::uint64_t> system{
        .getListener = [&listener] { return listener; },
        .spatialDefaults = {options.refDistance, options.maxDistance, options.rolloff},
        .onError = [&events](const auto& error) { events.push(eventFor(error)); }};
    if (options.retryForMs) system.retryFor = Duration{*options.retryForMs};
    return system;
}

AudioSource audioSourceOf(const cued_entity_sound& sound) {
    const auto unlessNegative = [](double value) { return value < 0 ? std::nullopt : std::optional{value}; };
    AudioSource source{.clipId = given(sound.clip, "clip"), .loop = sound.loop != 0, .volume = sound.volume};
    if (sound.channel != nullptr) source.channel = sound.channel;
    if (sound.positioned != 0) {
        source.spatial = {sound.x, sound.y, unlessNegative(sound.ref_distance),
                          unlessNegative(sound.max_distance), unlessNegative(sound.rolloff)};
    }
    return source;
}

}  // namespace
}  // namespace cued::c

struct cued_entities {
    cued_entities(cued_client& client, const cued::c::EntitiesOptions& options)
        : provider{client.audio, {{options.clips.begin(), options.clips.end()}, options.masterVolume}},
          system{provider, queue, cued::c::systemOptionsFor(options, client.events, listener)} {}

    std::optional<cued::Vec2> listener;
    cued::ClientProvider provider;
    cued::AudioQueue queue;
    cued::AudioSystem<std::uint64_t> system;
};

namespace cued::c {

#pragma GCC visibility push(default)
extern "C" {

cued_status cued_entities_create(cued_client* client, const char* json, cued_entities** out) {
    return guarded([&] {
        clear(given(out, "out"));
        *out = new cued_entities{*given(client, "client"), optionsIn<EntitiesOptions>(json)};
    });
}

cued_status cued_entities_play(cued_entities* entities, const cued_entity_sound* sound, double delay_ms) {
    return guarded([&] {
        const AudioSource source = audioSourceOf(*given(sound, "sound"));
        source.validate();
        given(entities, "entities")
            ->queue.play(source.clipId,
                         {source.channel, delay_ms, source.loop, source.volume, source.spatial});
    });
}

cued_status cued_entities_update(cued_entities* entities, const double* listener,
                                 const cued_entity_sound* sounds, size_t count) {
    return guarded([&] {
        std::vector<std::pair<std::uint64_t, AudioSource>> sources;
        sources.reserve(count);
        for (const auto& sound : std::span{count > 0 ? given(sounds, "sounds") : sounds, count})
            sources.emplace_back(sound.entity, audioSourceOf(sound));
        given(entities, "entities")->listener =
            listener != nullptr ? std::optional{Vec2{listener[0], listener[1]}} : std::nullopt;
        entities->system.update(sources);
    });
}

void cued_entities_free(cued_entities* entities) {
    delete entities;
}

}  // extern "C"
#pragma GCC visibility pop
}  // namespace cued::c
