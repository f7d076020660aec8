#pragma once

#include <cued/handles.hpp>

// Objects that tie sounds to the life of a level or an entity. Each is for one thread at a time.
namespace cued {

// Declares a level's cues with `keep`, so that a reload leaves its music running. Cues and named loops
// outlive it; the handles and nodes that it made end with it. It may be destroyed after its client.
class CUED_API Level {
public:
    explicit Level(Client& client, std::initializer_list<Sound> sounds = {});
    Level(Level&& other) noexcept;
    Level& operator=(Level other) noexcept;
    ~Level();

    Level& define(std::string_view cue, const Spec& spec, const CueOptions& options = {});
    Level& load(std::string_view cue, std::string_view path, const CueOptions& options = {});
    Level& preload(const Sound& sound) { return load(sound, sound, sound.options()); }

    // True once wait() would return or throw at once.
    bool ready() const;
    // Waits for every load, and throws the cause of the first that failed.
    void wait() const;
    // Ends what it made, and forgets its cues, which stops their named loops.
    void unload();

    Voice start(std::string_view cue, const PlayOptions& options = {});
    Request requestOnce(std::string_view cue, const PlayOptions& options = {}, Duration fadeOut = {});
    Source addSource(const SourceOptions& options = {});
    Node addNode(std::string_view name, std::string_view cue, const NodeOptions& options = {});
    // A voice that was made elsewhere, such as by a crossfade, ends with the level too.
    Voice adopt(Voice voice);

private:
    struct Holdings {
        std::vector<std::string> cues;
        std::vector<Pending> loads;
        std::vector<Voice> voices;
        std::vector<Request> requests;
        std::vector<Source> sources;
        std::vector<Node> nodes;
    };

    void endHandles() const;

    Client* client_;
    Holdings held_;
};

// An entity's sound, which stops when the component is destroyed.
class CUED_API SoundComponent {
public:
    struct Options {
        std::string cue;
        std::optional<std::string> channel;
        bool loop = false;
        std::optional<double> volume;
        bool playOnAdd = false;
    };

    explicit SoundComponent(Options options);
    SoundComponent(Client& client, Options options) : SoundComponent{std::move(options)} { addTo(client); }
    SoundComponent(SoundComponent&&) noexcept = default;
    SoundComponent& operator=(SoundComponent other) noexcept;
    ~SoundComponent();

    void addTo(Client& client);
    // From the beginning, even if it is playing. Throws `noDaemon` before addTo().
    Voice play();
    void stop();
    // Empty when idle.
    Voice handle() const { return voice_.playing() ? voice_ : Voice{}; }
    const Options& settings() const { return options_; }

private:
    Options options_;
    std::shared_ptr<detail::Session> session_;
    Voice voice_;
};

}  // namespace cued
