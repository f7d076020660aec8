// The part of AudioSystem that does not depend on the game's entity type.
#include <cstdio>

#include <cued/ecs.hpp>

#include "protocol/json.hpp"

namespace cued::detail {
namespace {

// What was thrown, if anything was. A provider is the game's code, and may throw anything.
template <class Call>
std::optional<std::string> faultOf(Call call) {
    try {
        call();
        return std::nullopt;
    } catch (const std::exception& error) {
        return error.what();
    } catch (...) {
        return "an exception of an unknown type";
    }
}

}  // namespace

void AudioTick::print(const std::string& clipId, const std::string& error) {
    std::fprintf(stderr, "cued: clip %s: %s\n", protocol::quote(clipId).c_str(), error.c_str());
}

void AudioTick::followListener(const std::optional<Vec2>& listener) {
    if (listener && listener != listener_) provider_.setListener(*listener);
    listener_ = listener;
}

std::optional<Spatial2d> AudioTick::placed(std::optional<Spatial2d> spatial) const {
    if (!spatial || !listener_) return std::nullopt;
    if (!spatial->refDistance) spatial->refDistance = defaults_.refDistance;
    if (!spatial->maxDistance) spatial->maxDistance = defaults_.maxDistance;
    if (!spatial->rolloff) spatial->rolloff = defaults_.rolloff;
    return spatial;
}

AudioTick::Faults AudioTick::begin(const std::function<std::optional<Vec2>()>& getListener, AudioQueue& queue,
                                   Duration retryFor) {
    Faults faults;
    if (auto fault = faultOf([&] { followListener(getListener ? getListener() : std::nullopt); })) {
        faults.push_back({AudioErrorKind::sourcePlay, {}, std::move(*fault)});
    }
    if (queue.size() == 0) return faults;
    const auto now = std::chrono::steady_clock::now();
    std::deque<AudioQueue::Entry> failed;
    for (AudioQueue::Entry& entry : queue.drain()) {
        PlaybackOptions options = entry.options;
        options.spatial = placed(options.spatial);
        auto fault = faultOf([&] { provider_.play(entry.clipId, options); });
        if (!fault) continue;
        const bool first = !entry.firstFailed;
        if (first) entry.firstFailed = now;
        const bool retried = now - *entry.firstFailed < retryFor;
        if (first || !retried)
            faults.push_back({AudioErrorKind::oneShotPlay, entry.clipId, std::move(*fault)});
        if (retried) failed.push_back(std::move(entry));
    }
    queue.requeueFront(failed);
    return faults;
}

AudioTick::Faults AudioTick::update(Track& track, const AudioSource& source) {
    track.seen = true;
    AudioSource wanted = source;
    wanted.spatial = placed(source.spatial);
    if (track.playback && wanted == track.source) return {};
    Faults faults;
    const auto fault = faultOf([&] {
        (wanted.spatial ? wanted : source).validate();
        const AudioSource& was = track.source;
        if (was.clipId != wanted.clipId || was.channel != wanted.channel || was.loop != wanted.loop)
            faults = stop(track);
        apply(track, wanted);
    });
    // It is tried again at every tick, but each cause is told once.
    if (fault && *fault != track.lastFault)
        faults.push_back({AudioErrorKind::sourcePlay, source.clipId, *fault});
    track.lastFault = fault.value_or("");
    return faults;
}

void AudioTick::apply(Track& track, const AudioSource& wanted) {
    if (!track.playback) {
        track.playback = provider_.play(wanted.clipId, {.channel = wanted.channel,
                                                        .loop = wanted.loop,
                                                        .volume = wanted.volume,
                                                        .spatial = wanted.spatial});
    } else {
        if (wanted.volume != track.source.volume) provider_.setPlaybackVolume(*track.playback, wanted.volume);
        if (wanted.spatial != track.source.spatial)
            provider_.setPlaybackPosition(*track.playback, wanted.spatial);
    }
    track.source = wanted;
}

AudioTick::Faults AudioTick::stop(Track& track) {
    const auto playback = std::exchange(track.playback, std::nullopt);
    auto fault = playback ? faultOf([&] { provider_.stop(*playback); }) : std::nullopt;
    return fault ? Faults{{AudioErrorKind::sourceStop, track.source.clipId, std::move(*fault)}} : Faults{};
}

}  // namespace cued::detail
