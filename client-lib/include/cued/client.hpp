#pragma once

#include <utility>

#include <cued/handles.hpp>
#include <cued/level.hpp>

namespace cued {

namespace detail {
class Courier;
}

enum class DaemonUse : std::uint8_t {
    shared,    // the one that is listening, started if there is none
    existing,  // never starts one
    own,       // a private one, which ends with the game
};

struct ClientOptions {
    std::string stage{};      // $CUED_STAGE, else one for this program, folder and running copy
    std::string name{};       // for `cuectl status`; the program's
    std::string assetRoot{};  // the working directory
    std::string socket{};     // $CUED_SOCKET, else the user's own
    DaemonUse daemon = DaemonUse::shared;
    std::string daemonProgram{};  // the `cued` beside this program, else on PATH
    std::vector<std::string> daemonArguments{};
    // False: with no daemon, carry on in silence and keep trying, instead of throwing.
    bool mustConnect = true;
    std::optional<double> lingerMs = 10'000;
    bool locked = false;
    std::optional<std::vector<std::string>> events{};  // names, or prefixes like "cue:*"
    // Each call waits for its reply and runs the handlers. For tests and tools.
    bool synchronous = false;
    Duration timeout{5000};
    Duration loadTimeout{60'000};
    // While the daemon is away or stuck, a one-shot that has waited this long is dropped.
    Duration staleAfter{500};
};

// Holds the client's calls, and sends them for one audio block when it ends.
class [[nodiscard]] CUED_API Frame {
public:
    Frame(Client& client, std::optional<double> t, std::optional<double> timeScale);
    Frame(const Frame&) = delete;
    Frame& operator=(const Frame&) = delete;
    ~Frame();

private:
    detail::Session& session_;
    bool outermost_;
};

// A game's connection to its stage. Any thread may call it. Only the constructor, sync(), a future's wait
// and the destructor block, each for a limited time. A bad argument or an undeclared cue throws cued::Error
// before anything changes.
class CUED_API Client {
public:
    explicit Client(ClientOptions options = {});
    Client(const Client&) = delete;
    Client& operator=(const Client&) = delete;
    ~Client();

    // Time and events. Handlers run on the caller's thread, inside poll() or sync().
    void poll();
    // Returns once every earlier call has reached the mixer and its events are delivered.
    void sync();
    void tick(double t, std::optional<double> timeScale = {});
    Frame frame(std::optional<double> t = {}, std::optional<double> timeScale = {}) {
        return {*this, t, timeScale};
    }
    template <class Event, class Handler>
    Subscription on(Handler handler) {
        return subscribe(Event::name, [handler = std::move(handler)](const void* event) mutable {
            handler(*static_cast<const Event*>(event));
        });
    }
    // Every event, as its line of JSON.
    Subscription onAnyEvent(std::function<void(const std::string&)> handler);
    // Refusals, and the loss of the daemon. With no handler they go to standard error.
    Subscription onError(std::function<void(const Error&)> handler);
    // At once, if the stage is already unlocked.
    Subscription onUnlock(std::function<void()> handler);

    // Cues. `keep` leaves the loop of an unchanged sound running; it is the default the first time.
    void define(std::string_view cue, const Spec& spec, const CueOptions& options = {},
                std::optional<bool> keep = {});
    Pending load(std::string_view cue, std::string_view path, const CueOptions& options = {},
                 std::optional<bool> keep = {});
    Pending load(const Sound& sound) { return load(sound, sound, sound.options()); }
    Pending loadBank(std::string_view path);
    // The cue can be played at once. The client keeps the buffer, in case the daemon restarts.
    Pending registerSound(std::string_view cue, Buffer buffer, const CueOptions& options = {},
                          std::optional<bool> keep = {});
    void unregisterSound(std::string_view cue);
    void unload(std::string_view cue);

    // One-shots and handles.
    void play(std::string_view cue, const PlayOptions& options = {});
    Voice start(std::string_view cue, const PlayOptions& options = {});
    Voice playRandom(std::vector<std::string> cues, const PlayOptions& options = {});
    // These two share one voice for each cue and channel.
    Voice playOnce(std::string_view cue, const PlayOptions& options = {});
    Request requestOnce(std::string_view cue, const PlayOptions& options = {}, Duration fadeOut = {});

    // Named loops: one for each cue, which outlives the connection.
    void loop(std::string_view cue, const PlayOptions& options = {});
    void place(std::string_view cue, const Point& at, const Point& facing = {}, const Point& velocity = {});
    void setLoop(std::string_view cue, const Changes& changes) { set({.cue = std::string{cue}}, changes); }
    void stop(std::string_view cue, Duration fade = quickFade) { stop({.cue = std::string{cue}}, fade); }
    Fade fadeLoop(std::string_view cue, double to, Duration duration, Easing easing = {}) {
        return fade({.cue = std::string{cue}}, to, duration, std::move(easing));
    }
    Fade crossfade(std::string_view from, std::string_view to, Duration duration,
                   const PlayOptions& options = {}, Easing easing = {});

    // Channels.
    void setChannel(std::string_view channel, const Changes& changes) {
        set({.channel = std::string{channel}}, changes);
    }
    void setChannelVolume(std::string_view channel, double volume) {
        setChannel(channel, {.volume = volume});
    }
    void muteChannel(std::string_view channel) { setChannel(channel, {.muted = true}); }
    void unmuteChannel(std::string_view channel) { setChannel(channel, {.muted = false}); }
    void pauseChannel(std::string_view channel) { setChannel(channel, {.paused = true}); }
    void resumeChannel(std::string_view channel) { setChannel(channel, {.paused = false}); }
    void stopChannel(std::string_view channel, Duration fade = quickFade) {
        stop({.channel = std::string{channel}}, fade);
    }
    Fade fadeChannel(std::string_view channel, double to, Duration duration, Easing easing = {}) {
        return fade({.channel = std::string{channel}}, to, duration, std::move(easing));
    }

    // Any target.
    void set(Target target, const Changes& changes);
    void stop(Target target, Duration fade = quickFade);
    Fade fade(Target target, double to, Duration duration, Easing easing = {});
    // Fades to silence, then stops.
    Fade fadeOut(Target target, Duration duration, Easing easing = {});
    void cancelFade(Target target);
    Crossfade crossfade(Target from, std::string_view to, Duration duration, const PlayOptions& options = {},
                        Easing easing = {});

    // The stage.
    void configure(const Settings& settings);
    void setMasterVolume(double volume) { configure({.masterVolume = volume}); }
    void setMuted(bool muted);
    void muteAll() { setMuted(true); }
    void unmuteAll() { setMuted(false); }
    void pauseAll() { set({.all = true}, {.paused = true}); }
    void resumeAll() { set({.all = true}, {.paused = false}); }
    void stopAll(Duration fade = quickFade) { stop({.all = true}, fade); }
    void setListener(const Listener& listener);
    void setFocused(bool focused);
    void setSnapshot(std::string_view snapshot, double weight = 1, Duration blend = Duration{250});
    void unlock();
    void destroy();

    // Large worlds.
    Source addSource(const SourceOptions& options = {});
    Node addNode(std::string_view name, std::string_view cue, const NodeOptions& options = {});
    void removeNode(std::string_view name);
    // Decides each row's audibility in place of the slab rule; nothing returns to that rule.
    void setAudible(std::string_view node, const std::optional<std::vector<bool>>& rows);
    void setSlice(const Slice& slice);
    // `when` pairs a dimension's number with a value or a range.
    void waypoint(Passage passage, const std::vector<std::pair<int, Interval>>& when = {});
    void setAnchor(std::string_view anchor, const Point& min, const Point& max);

    // These answer at once, from the daemon's last word and this client's calls since.
    bool connected() const;
    std::string stage() const;
    bool hasCue(std::string_view cue) const;
    bool looping(std::string_view cue) const;
    bool muted() const;
    bool unlocked() const;
    double masterVolume() const;
    std::vector<std::string> channels() const;
    double channelVolume(std::string_view channel) const;
    bool channelMuted(std::string_view channel) const;
    bool channelPaused(std::string_view channel) const;

    // These ask the daemon.
    Future<Stats> stats();
    // The clock that `whenMs` is on.
    Future<double> clockMs();

private:
    friend class Frame;
    friend class SoundComponent;

    Subscription subscribe(std::string_view topic, std::function<void(const void*)> handler);

    std::shared_ptr<detail::Session> session_;
    std::unique_ptr<detail::Courier> courier_;
};

}  // namespace cued
