#pragma once

#include <deque>
#include <map>
#include <unordered_map>

#include <cued/client.hpp>

// Audio for a 2D game that is built on any entity-component system. Each object is for one thread at a time.
namespace cued {

// Where a sound is, and how it falls off. What is left out comes from `spatialDefaults`, then the stage.
struct Spatial2d {
    double x = 0;
    double y = 0;
    std::optional<double> refDistance{};
    std::optional<double> maxDistance{};
    std::optional<double> rolloff{};
    bool operator==(const Spatial2d&) const = default;
};

struct SpatialDefaults {
    std::optional<double> refDistance{};
    std::optional<double> maxDistance{};
    std::optional<double> rolloff{};
};

struct PlaybackOptions {
    std::optional<std::string> channel{};
    double delayMs = 0;
    bool loop = false;
    double volume = 1;
    std::optional<Spatial2d> spatial{};  // none: centred
};

// What an AudioSystem plays through. Controlling a playback that has ended does nothing.
class CUED_API AudioProvider {
public:
    virtual ~AudioProvider() = default;

    virtual Id play(std::string_view clipId, const PlaybackOptions& options) = 0;
    virtual void setChannelVolume(std::string_view channel, double volume) = 0;
    virtual void setPlaybackVolume(Id playback, double volume) = 0;
    virtual void setPlaybackPan(Id playback, double pan) = 0;
    // None: centred again.
    virtual void setPlaybackPosition(Id playback, const std::optional<Spatial2d>& spatial) = 0;
    virtual void setListener(Vec2 at) = 0;
    virtual void stop(Id playback) = 0;
    // Stops its playbacks.
    virtual void dispose() = 0;
};

struct ProviderOptions {
    std::map<std::string, std::string> clips{};  // ids and their files, which begin to load at once
    std::optional<double> masterVolume{};
    // The file for an id that is neither a clip nor one of the stage's cues.
    std::function<std::optional<std::string>(std::string_view clipId)> resolveClip{};
};

// The provider with a Client behind it. play() throws while a clip is loading, or with why it failed to.
class CUED_API ClientProvider final : public AudioProvider {
public:
    explicit ClientProvider(Client& client, ProviderOptions options = {});
    ClientProvider(const ClientProvider&) = delete;
    ClientProvider& operator=(const ClientProvider&) = delete;
    ~ClientProvider() override;

    Id play(std::string_view clipId, const PlaybackOptions& options) override;
    void setChannelVolume(std::string_view channel, double volume) override;
    void setPlaybackVolume(Id playback, double volume) override;
    void setPlaybackPan(Id playback, double pan) override;
    void setPlaybackPosition(Id playback, const std::optional<Spatial2d>& spatial) override;
    void setListener(Vec2 at) override;
    void stop(Id playback) override;
    void dispose() override;

private:
    struct Playback {
        Voice voice;
        Source source;  // while it is positioned
        Spatial spatial;
        std::chrono::steady_clock::time_point begins;
    };

    void prepareClip(std::string_view clipId);
    Playback begin(std::string_view clipId, const PlayOptions& options,
                   const std::optional<Spatial2d>& spatial);
    void forgetEnded();

    Client& client_;
    ProviderOptions options_;
    std::map<std::string, Pending, std::less<>> loads_;
    std::unordered_map<Id, Playback> playbacks_;
    std::size_t sweepAt_ = 0;
};

// The component: an entity's sound.
struct CUED_API AudioSource {
    std::string clipId;
    std::optional<std::string> channel;
    bool loop = false;
    double volume = 1;
    std::optional<Spatial2d> spatial;
    bool operator==(const AudioSource&) const = default;

    // Throws `badField`, naming the field.
    void validate() const;
};

// One-shots that any system can ask for, to be played at the next update.
class AudioQueue {
public:
    struct Entry {
        std::string clipId;
        PlaybackOptions options;
        std::optional<std::chrono::steady_clock::time_point> firstFailed;
    };

    void play(std::string clipId, PlaybackOptions options = {}) {
        entries_.push_back({std::move(clipId), std::move(options), {}});
    }
    std::deque<Entry> drain() { return std::exchange(entries_, {}); }
    void requeueFront(const std::deque<Entry>& entries) {
        entries_.insert(entries_.begin(), entries.begin(), entries.end());
    }
    std::size_t size() const { return entries_.size(); }

private:
    std::deque<Entry> entries_;
};

enum class AudioErrorKind : std::uint8_t { oneShotPlay, sourcePlay, sourceStop };

template <class Entity>
struct AudioError {
    AudioErrorKind kind;
    std::string clipId;
    std::optional<Entity> entity;  // none for a one-shot
    std::string error;
};

template <class Entity>
struct AudioSystemOptions {
    std::function<std::optional<Vec2>()> getListener{};
    SpatialDefaults spatialDefaults{};
    std::function<void(const AudioError<Entity>&)> onError{};  // standard error
    // How long a one-shot that fails, as it does while its clip loads, is tried again.
    Duration retryFor{1000};
};

namespace detail {

// The part of an AudioSystem that does not depend on the entity's type.
class CUED_API AudioTick {
public:
    struct Fault {
        AudioErrorKind kind;
        std::string clipId;
        std::string error;
    };
    using Faults = std::vector<Fault>;

    struct Track {
        AudioSource source;  // as the provider has it
        std::optional<Id> playback;
        std::string lastFault;
        bool seen = false;
    };

    AudioTick(AudioProvider& provider, const SpatialDefaults& defaults)
        : provider_{provider}, defaults_{defaults} {}

    Faults begin(const std::function<std::optional<Vec2>()>& getListener, AudioQueue& queue,
                 Duration retryFor);
    Faults update(Track& track, const AudioSource& source);
    Faults stop(Track& track);
    static void print(const std::string& clipId, const std::string& error);

private:
    void followListener(const std::optional<Vec2>& listener);
    std::optional<Spatial2d> placed(std::optional<Spatial2d> spatial) const;
    void apply(Track& track, const AudioSource& wanted);

    AudioProvider& provider_;
    SpatialDefaults defaults_;
    std::optional<Vec2> listener_;
};

}  // namespace detail

// Call update() once a tick. The provider and the queue must outlive it.
template <class Entity, class Hash = std::hash<Entity>>
class AudioSystem {
public:
    AudioSystem(AudioProvider& provider, AudioQueue& queue, AudioSystemOptions<Entity> options = {})
        : tick_{provider, options.spatialDefaults}, queue_{queue}, options_{std::move(options)} {}
    AudioSystem(const AudioSystem&) = delete;
    AudioSystem& operator=(const AudioSystem&) = delete;
    ~AudioSystem() { stopUnseen(); }

    // `sources` is a range of (entity, AudioSource) pairs: all that there are now.
    template <class Range>
    void update(Range&& sources) {
        report(tick_.begin(options_.getListener, queue_, options_.retryFor), std::nullopt);
        for (auto&& [entity, source] : sources) report(tick_.update(tracks_[entity], source), entity);
        stopUnseen();
    }

private:
    void stopUnseen() {
        for (auto each = tracks_.begin(); each != tracks_.end();) {
            if (std::exchange(each->second.seen, false)) {
                ++each;
                continue;
            }
            report(tick_.stop(each->second), each->first);
            each = tracks_.erase(each);
        }
    }

    void report(const detail::AudioTick::Faults& faults, const std::optional<Entity>& entity) const {
        for (const auto& fault : faults) {
            try {
                if (options_.onError) {
                    options_.onError({fault.kind, fault.clipId, entity, fault.error});
                } else {
                    detail::AudioTick::print(fault.clipId, fault.error);
                }
            } catch (const std::exception& error) {
                detail::AudioTick::print(fault.clipId, error.what());
            }
        }
    }

    detail::AudioTick tick_;
    AudioQueue& queue_;
    AudioSystemOptions<Entity> options_;
    std::unordered_map<Entity, detail::AudioTick::Track, Hash> tracks_;
};

}  // namespace cued
