#pragma once

#include <cued/basics.hpp>
#include <cued/events.hpp>
#include <cued/world.hpp>

// Handles are cheap values, and their copies name the same thing. One that is empty, has ended or has lost
// its client can still be read, and controlling it does nothing.
namespace cued {

namespace detail {
struct FadeRecord;
struct NodeRecord;
struct RequestRecord;
struct SourceRecord;
struct VoiceRecord;
}  // namespace detail

class CUED_API Fade {
public:
    Fade() = default;
    explicit Fade(std::shared_ptr<detail::FadeRecord> record) : record_{std::move(record)} {}

    Id id() const;
    bool running() const;
    // It reached its end, and was neither replaced nor cut short.
    bool completed() const;
    // Leaves the volume where it is.
    void abort() const;
    // Returns completed(). Throws `timeout`; by default, the client's time limit after the fade was due.
    bool wait(std::optional<Duration> timeout = {}) const;
    Subscription onEnded(std::function<void(bool completed)> handler) const;

private:
    std::shared_ptr<detail::FadeRecord> record_;
};

// What only the mixer knows of a voice.
struct Progress {
    bool playing = false;
    double positionMs = 0;
    double volume = 0;    // partway through a fade too
    double loudness = 0;  // volume times distance gain
};

struct Crossfade;

class CUED_API Voice {
public:
    Voice() = default;
    explicit Voice(std::shared_ptr<detail::VoiceRecord> record) : record_{std::move(record)} {}
    explicit operator bool() const { return record_ != nullptr; }
    bool operator==(const Voice&) const = default;

    // Unique in this process.
    Id id() const;
    // For a random pick, empty until the daemon has made it.
    std::string cue() const;
    std::string channel() const;
    // On the stage's clock, once it has started.
    std::optional<double> startMs() const;
    // False from the moment it is stopped; endReason() follows when it is silent.
    bool playing() const;
    std::optional<EndReason> endReason() const;
    bool loops() const;
    double volume() const;
    double speed() const;
    double pan() const;
    bool paused() const;
    bool muted() const;
    bool suspended() const;
    // Nothing if it has ended, began unpositioned or plays through a source.
    std::optional<Vec3> position() const;
    Future<Progress> progress() const;

    const Voice& set(const Changes& changes) const;
    const Voice& setPosition(const Point& at) const;
    const Voice& setVolume(double volume) const { return set({.volume = volume}); }
    const Voice& setSpeed(double speed) const { return set({.speed = speed}); }
    const Voice& setPan(double pan) const { return set({.pan = pan}); }
    const Voice& setMuted(bool muted) const { return set({.muted = muted}); }
    const Voice& setFacing(const Point& facing) const { return set({.facing = facing}); }
    const Voice& setVelocity(const Point& velocity) const { return set({.velocity = velocity}); }
    const Voice& setLowpass(double hz) const { return set({.lowpassHz = hz}); }
    const Voice& setOcclusion(double occlusion) const { return set({.occlusion = occlusion}); }
    const Voice& setReverb(double send) const { return set({.reverb = send}); }
    const Voice& setSuspended(bool suspended) const { return set({.suspended = suspended}); }
    const Voice& pause() const { return set({.paused = true}); }
    const Voice& resume() const { return set({.paused = false}); }

    void stop(Duration fade = quickFade) const;
    Fade fadeTo(double volume, Duration duration, Easing easing = {}) const;
    // Fades to silence, then stops.
    Fade fadeOut(Duration duration, Easing easing = {}) const;
    Crossfade crossfadeTo(std::string_view cue, Duration duration, const PlayOptions& options = {},
                          Easing easing = {}) const;
    // At once, if it has already ended.
    Subscription onEnded(std::function<void(EndReason)> handler) const;

private:
    std::shared_ptr<detail::VoiceRecord> record_;
};

struct Crossfade {
    Voice voice;  // the new sound
    Fade fade;
};

// One owner's share in a cue's shared voice.
class CUED_API Request {
public:
    Request() = default;
    explicit Request(std::shared_ptr<detail::RequestRecord> record) : record_{std::move(record)} {}

    Id id() const;
    // The last owner stays active until its fade is silent.
    bool active() const;
    void release(std::optional<Duration> fadeOut = {}) const;
    // Only if the sound plays to its end while this share is held.
    Subscription onEnd(std::function<void()> handler) const;

private:
    std::shared_ptr<detail::RequestRecord> record_;
};

// An emitter, whose sounds move with it. It lasts until remove().
class CUED_API Source {
public:
    Source() = default;
    explicit Source(std::shared_ptr<detail::SourceRecord> record) : record_{std::move(record)} {}
    explicit operator bool() const { return record_ != nullptr; }

    Id id() const;
    bool exists() const;
    Vec3 position() const;
    double volume() const;

    const Source& update(const SourceOptions& options) const;
    const Source& set(const Changes& changes) const;
    const Source& setPosition(const Point& at) const;
    const Source& setVolume(double volume) const { return set({.volume = volume}); }

    void play(std::string_view cue, PlayOptions options = {}) const;
    Voice start(std::string_view cue, PlayOptions options = {}) const;
    Fade fadeTo(double volume, Duration duration, Easing easing = {}) const;
    void stop(Duration fade = quickFade) const;
    void remove() const;

private:
    std::shared_ptr<detail::SourceRecord> record_;
};

// One declaration of a sound node. It loses its hold when the name is declared again.
class CUED_API Node {
public:
    Node() = default;
    explicit Node(std::shared_ptr<detail::NodeRecord> record) : record_{std::move(record)} {}

    std::string name() const;
    bool exists() const;
    void remove() const;

private:
    std::shared_ptr<detail::NodeRecord> record_;
};

}  // namespace cued
