#pragma once

#include <deque>
#include <filesystem>
#include <list>
#include <map>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "protocol/design_ops.hpp"
#include "protocol/requests.hpp"
#include "server/engine/by_id.hpp"
#include "server/engine/host.hpp"
#include "server/mixer/stage.hpp"

// The control thread's picture of the stages. A member named `live` is the audio thread's part of an object:
// once the mixer has it, it is touched only from inside a command or a query.
namespace cued::engine {

struct Stage;
struct Voice;
struct Node;
struct Group;
struct Client;

// A fade, from its request until its notice.
struct Fade {
    mixer::Fade live;
    std::shared_ptr<const std::vector<float>> curve;
    Stage* stage = nullptr;
    std::optional<FadeEnded> event;  // none for one that is part of a larger fade
    Voice* voice = nullptr;          // while this fade decides its `asked.volume`
    std::shared_ptr<Group> group;
    std::optional<std::string> channel;
    double to = 0;
};

// A channel or a source.
struct Group {
    mixer::Bus live;
    ChannelSettings settings{.volume = 1, .muted = false, .paused = false};
    std::vector<Voice*> voices;
    const Fade* fade = nullptr;  // the one that decides `settings.volume`
};

struct Channel : Group {
    std::string name;
    std::shared_ptr<Channel> parent;
    std::vector<Channel*> children;
    SnapshotChannel snapshot;  // all the active snapshots, blended
};

struct Source : Group {
    Id number = 0;
    Vec3 at;
    Point facing;
    Point velocity;
    Spatial spatial;
    std::optional<std::string> channel;
    std::optional<double> occlusion;
};

// One of the sounds that a cue can play.
struct Take {
    std::shared_ptr<const dsp::Sound> sound;
    std::filesystem::path root;  // with `path`, for a file
    std::string path;
    assets::Memory memory;  // for a registered sound
};

struct Declaration {
    std::optional<Spec> spec;
    std::vector<Take> takes;
    CueOptions options;
    std::optional<std::string> bank;

    bool registered() const { return takes.at(0).memory.bytes != nullptr; }
};

struct Cue {
    mixer::Cue live;
    Declaration declared;
    CueOptions options;  // with its tweak
    Voice* loop = nullptr;
    std::vector<Voice*> voices;
    std::size_t lastTake = std::numeric_limits<std::size_t>::max();

    const std::string& name() const { return live.name; }
};

// What a stage knows of a name, declared or not.
struct Name {
    static constexpr std::size_t playsKept = 8;
    struct Play {
        protocol::PlayRecord record;
        Voice* voice = nullptr;  // until it ends
    };

    std::shared_ptr<Cue> cue;
    std::int64_t latestLoad = 0;  // the load that may still bind it
    std::optional<std::string> loadFault;
    std::optional<std::uint64_t> random;
    std::optional<std::uint64_t> pickRandom;  // for a `oneOf` that it heads
    std::vector<Play> plays;
};

struct Handle {
    ClientId owner = 0;
    Id number = 0;
    bool announced = false;
};

struct Shared {
    struct Request {
        ClientId owner = 0;
        Id number = 0;
        bool released = false;
    };
    std::list<Request> requests;
    std::vector<Handle> handles;
    bool once = false;
};

// What a voice was asked for. Its cue, source and channel have their say in retune().
struct Asked {
    struct Bearing {
        Vec3 facing;
        Vec3 velocity;
    };
    Bearing bearing() const { return givenBearing ? *givenBearing : Bearing{}; }

    std::shared_ptr<const Spatial> spatial;  // a map's voices are mostly alike in this
    std::unique_ptr<Bearing> givenBearing;   // and most have none of this
    Vec3 at;
    double volume = 1;
    double speed = 1;
    float pan = 0;
    float lowpassHz = 0;
    float occlusion = 0;
    float reverb = 0;
    float pitchShift = 0;  // its variation, in semitones
    bool paused = false;
    bool muted = false;
    bool positioned = false;
    bool virtualize = true;
    bool suspended = false;
};

// A map may hold a hundred thousand of these, and each is to cost under 1 KB with all that lists it.
struct Voice {
    mixer::Voice live;
    Stage* stage = nullptr;
    std::shared_ptr<Cue> cue;
    std::shared_ptr<Channel> channel;
    std::shared_ptr<Source> source;
    std::shared_ptr<Node> node;
    std::shared_ptr<const dsp::Sound> sound;
    Handle ownHandle;  // unless it is shared
    std::unique_ptr<Shared> shared;
    Fade* fade = nullptr;
    Asked asked;
    mixer::Tuning tuning;  // as last sent

    Frame start = 0;   // a guess, until it has started
    Frame offset = 0;  // where it began, or would have had it always kept its present pace
    double firstVolume = 1;
    std::uint32_t row = 0;
    std::uint32_t stageIndex = 0;
    std::uint32_t cueIndex = 0;
    std::uint32_t channelIndex = 0;
    std::uint32_t sourceIndex = 0;
    bool loop = false;
    bool named = false;  // it is, or was, a named loop
    bool delayed = false;
    bool started = false;
    bool stopping = false;
    bool countedDirect = false;

    std::span<Handle> handles() {
        return shared ? shared->handles : std::span{&ownHandle, ownHandle.number != 0 ? 1U : 0U};
    }
};

struct Node {
    struct Row {
        Voice* voice = nullptr;
        bool inRange = false;
        bool due = false;  // it should start, once it can
    };
    protocol::SetNode declared;
    std::optional<std::vector<protocol::Flag>> audible;
    std::vector<Row> rows;  // one for each voice that it can have
    bool positioned = false;
};

struct Stage {
    Stage(const std::string& itsName, const mixer::Block& block)
        : live{itsName, block, this}, name{itsName} {}

    mixer::Stage live;
    std::string name;
    Frame born = 0;
    std::uint64_t lastUsed = 0;
    std::vector<Client*> clients;

    std::optional<double> t;
    double timeScale = 1;
    bool muted = false;
    bool gateOpen = true;
    bool unlocked = false;
    bool focused = true;
    std::optional<double> lingerMs;
    std::optional<Frame> lingersUntil;

    Settings settings;  // in full, but for the channels
    Listener listener;
    std::map<std::string, double> snapshotWeights;
    std::shared_ptr<std::vector<mixer::Duck>> ducks;
    std::unique_ptr<dsp::Reverb> reverb;
    bool reverbTuned = false;
    bool mixerOutOfDate = false;

    std::unordered_map<std::string, Name> names;
    std::size_t cueCount = 0;
    std::map<std::string, protocol::Overrides> tweaks;
    std::vector<std::shared_ptr<Channel>> channels;
    std::unordered_map<std::string, std::size_t> channelIndex;
    std::map<std::pair<const Cue*, const Channel*>, Voice*>
        sharedVoices;  // never walked: its order is no one's

    std::vector<std::unique_ptr<Voice>> voices;
    std::map<std::int64_t, Voice*> tempoVoices;  // by serial, so the oldest is first
    std::shared_ptr<const Spatial> lastSpatial = std::make_shared<const Spatial>();
    // Voices' old sounds, oldest first, while the mixer may still be playing them.
    std::unordered_map<const Voice*, std::vector<std::shared_ptr<const dsp::Sound>>> swappedOut;
    std::int64_t nextSerial = 1;
    std::size_t directVoices = 0;
    std::size_t voiceCapacity = 0;
    std::deque<std::vector<mixer::StripSlot>> strips;
    std::size_t stripCount = 0;

    std::map<std::string, std::shared_ptr<Node>> nodes;
    std::map<std::string, std::set<std::string>> nodesByCue;
    std::map<std::string, std::set<std::string>> nodesByAnchor;
    std::size_t nodeRows = 0;
    Slice slice;
    std::map<std::string, protocol::SetAnchor> anchors;
};

// Where a reply goes, when it comes later than its request.
struct Pending {
    ClientId client = 0;
    std::string id;
    std::string_view op;
};

struct Client {
    struct Share {
        Voice* voice = nullptr;
        std::list<Shared::Request>::iterator request;
        double fadeOutMs = 0;
    };
    struct Upload {
        std::string bytes;
        std::optional<std::int64_t> rate;
        std::optional<std::int64_t> channels;
        bool refused = false;
    };
    struct Sync {
        Pending pending;
        std::int64_t afterLoad = 0;
    };

    ClientId id = 0;
    Stage* stage = nullptr;  // none until it first acts
    protocol::Hello hello;
    bool numbersThings = false;  // it has had handles or requests, so others' numbers would confuse it

    std::unordered_set<std::string> declared;
    ById<Voice*> handles;
    ById<Share> shares;
    ById<std::shared_ptr<Source>> sources;

    std::map<std::string, Upload> uploads;
    std::size_t uploadBytes = 0;
    std::set<std::int64_t> loads;
    std::deque<Sync> syncs;
    std::int64_t heldBy = 0;  // the load that its requests wait for
    std::deque<protocol::Request> held;
    std::size_t owed = 0;
};

enum class LoadKind : std::uint8_t { load, registration, bank, reload };

// A load, from its request until its result.
struct Load {
    struct Item {
        std::string cue;
        Declaration declaration;  // without the sounds that are being decoded
        bool keep = true;
        bool first = false;  // its client had not declared the name before
    };
    LoadKind kind = LoadKind::load;
    Pending pending;
    Stage* stage = nullptr;  // none once it has been removed
    std::vector<Item> items;
    std::optional<protocol::ApplyBank> bank;
};

}  // namespace cued::engine
