#include <cued/ecs.hpp>

#include <algorithm>

#include "client-lib/src/from_destructor.hpp"
#include "protocol/codec.hpp"
#include "protocol/requests.hpp"

namespace cued {
namespace {

Spatial planarOf(const Spatial2d& spatial) {
    return {.panning = Panning::planar,
            .refDistance = spatial.refDistance,
            .maxDistance = spatial.maxDistance,
            .rolloff = spatial.rolloff};
}

}  // namespace

void AudioSource::validate() const {
    if (clipId.empty()) throw Error{ErrorCode::badField, R"(field "clipId" must not be empty)"};
    protocol::Play play{.cue = clipId, .options = {.channel = channel, .volume = volume}};
    if (spatial) {
        play.options.at = {spatial->x, spatial->y};
        play.options.spatial = planarOf(*spatial);
    }
    protocol::validate(protocol::View::of(play));
}

ClientProvider::ClientProvider(Client& client, ProviderOptions options)
    : client_{client}, options_{std::move(options)} {
    if (options_.masterVolume) client_.setMasterVolume(*options_.masterVolume);
    for (const auto& [clipId, path] : options_.clips)
        loads_.emplace(clipId, client_.load(clipId, path, {}, true));
}

ClientProvider::~ClientProvider() {
    detail::fromDestructor([this] { dispose(); });
}

void ClientProvider::prepareClip(std::string_view clipId) {
    if (const auto load = loads_.find(clipId); load != loads_.end()) {
        if (load->second.ready()) load->second.get();
    } else if (options_.resolveClip && !client_.hasCue(clipId)) {
        if (const auto path = options_.resolveClip(clipId))
            loads_.emplace(clipId, client_.load(clipId, *path, {}, true));
    }
}

// A positioned playback has a source to itself, because a source's fall-off can change while it sounds.
ClientProvider::Playback ClientProvider::begin(std::string_view clipId, const PlayOptions& options,
                                               const std::optional<Spatial2d>& spatial) {
    if (!spatial) return {.voice = client_.start(clipId, options)};
    Playback playback{.spatial = planarOf(*spatial)};
    playback.source = client_.addSource({.at = {spatial->x, spatial->y, 0}, .spatial = playback.spatial});
    try {
        playback.voice = playback.source.start(clipId, options);
    } catch (const Error&) {
        playback.source.remove();
        throw;
    }
    return playback;
}

Id ClientProvider::play(std::string_view clipId, const PlaybackOptions& options) {
    prepareClip(clipId);
    forgetEnded();
    Playback playback = begin(clipId,
                              {.loop = options.loop,
                               .channel = options.channel,
                               .volume = options.volume,
                               .delayMs = options.delayMs},
                              options.spatial);
    const Duration delay{std::max(options.delayMs, 0.0)};
    playback.begins = std::chrono::steady_clock::now() + std::chrono::ceil<std::chrono::microseconds>(delay);
    const Id id = playback.voice.id();
    playbacks_.emplace(id, std::move(playback));
    return id;
}

void ClientProvider::forgetEnded() {
    if (playbacks_.size() < sweepAt_) return;
    std::erase_if(playbacks_, [](const auto& entry) {
        const bool ended = entry.second.voice.endReason().has_value();
        if (ended) entry.second.source.remove();
        return ended;
    });
    sweepAt_ = 2 * playbacks_.size() + 1;
}

void ClientProvider::setChannelVolume(std::string_view channel, double volume) {
    client_.setChannelVolume(channel, volume);
}

void ClientProvider::setPlaybackVolume(Id playback, double volume) {
    if (playbacks_.contains(playback)) playbacks_[playback].voice.setVolume(volume);
}

void ClientProvider::setPlaybackPan(Id playback, double pan) {
    if (playbacks_.contains(playback)) playbacks_[playback].voice.setPan(pan);
}

void ClientProvider::setPlaybackPosition(Id playback, const std::optional<Spatial2d>& spatial) {
    const auto found = playbacks_.find(playback);
    if (found == playbacks_.end() || !found->second.voice.playing()) return;
    Playback& old = found->second;
    if (spatial && old.source) {
        const Spatial planar = planarOf(*spatial);
        if (planar != old.spatial) old.source.update({.spatial = planar});
        old.spatial = planar;
        old.source.setPosition({spatial->x, spatial->y});
    } else if (spatial || old.source) {
        // A voice is positioned or not for life, so another takes over from where this one has got to.
        const double elapsedMs = Duration{std::chrono::steady_clock::now() - old.begins}.count();
        const Voice& voice = old.voice;
        Playback next = begin(voice.cue(),
                              {.loop = voice.loops(),
                               .channel = voice.channel(),
                               .volume = voice.volume(),
                               .pan = voice.pan(),
                               .fadeInMs = elapsedMs > 0 ? quickFade.count() : 0,
                               .offsetMs = std::max(elapsedMs, 0.0),
                               .delayMs = -std::min(elapsedMs, 0.0)},
                              spatial);
        next.begins = old.begins;
        voice.stop();
        std::exchange(old, std::move(next)).source.remove();
    }
}

void ClientProvider::setListener(Vec2 at) {
    client_.setListener({.at = at});
}

void ClientProvider::stop(Id playback) {
    const auto entry = playbacks_.extract(playback);
    if (!entry) return;
    entry.mapped().voice.stop();
    entry.mapped().source.remove();
}

void ClientProvider::dispose() {
    while (!playbacks_.empty()) stop(playbacks_.begin()->first);
}

}  // namespace cued
