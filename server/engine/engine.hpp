#pragma once

#include <filesystem>
#include <limits>
#include <memory>
#include <span>

#include <cued/events.hpp>

#include "protocol/daemon_ops.hpp"
#include "server/engine/host.hpp"
#include "server/mixer/tap.hpp"

namespace cued::engine {

struct Config {
    int rate = 48000;
    int block = dsp::maxBlock;  // a multiple of dsp::blockStep
    std::uint64_t seed = 0;
    dsp::Layout layout = dsp::Layout::headphones;
    std::shared_ptr<const dsp::Head> head;  // the built-in one if null
    std::filesystem::path assetRoot;        // absolute; relative roots start here too
    mixer::Tap* tap = nullptr;
};

struct Core;

// Every stage and its rules: requests in, events and sound out. It knows no socket, device or wall clock.
//
// One thread at a time calls render(). Everything else belongs to the control thread, which may be the same
// one, and whose turn is: collect(), apply() any number of times, commit().
class Engine {
public:
    static constexpr Frame everything = std::numeric_limits<Frame>::max();

    // `library` must outlive the engine.
    Engine(Config config, assets::Library& library, Host& host);
    ~Engine();

    int channels() const;
    // How many frames the limiter delays the output.
    int latency() const;

    // Audio thread: no allocation, locks or I/O below this call. One block. True if there is news to collect.
    bool render(std::span<float> interleaved) noexcept;
    // Any thread. How many frames have been rendered.
    Frame rendered() const noexcept;

    // Lets a client hear the default stage before it has said anything. apply() does it where needed.
    void connect(ClientId client);
    // A stage op, an Invalid or one of inputs.hpp. A sound that it starts begins `offset` frames into its
    // block.
    void apply(ClientId client, const protocol::Request& request, int offset = 0);
    void finishLoad(std::int64_t load, const LoadResult& result);
    // Applies Expire wherever it is due. A replay of a recording leaves this to the log.
    void expire();
    // Hands all that was applied since the last commit to the mixer, for one and the same block.
    void commit();
    // Takes in what the mixer did in the blocks that end by `until`, and sends the events and replies that
    // were waiting for them. Moves the engine's clock there.
    void collect(Frame until = everything);

    // True while the client's `register` is being decoded. Its further requests wait in the engine, so the
    // driver should stop reading them.
    bool holding(ClientId client) const;
    // True while the client is still owed a reply.
    bool owes(ClientId client) const;
    // The stage that a client's requests act on, and the folder that its paths start from.
    std::string stageOf(ClientId client) const;
    std::filesystem::path assetRootOf(ClientId client) const;

    // To every stage; `t` is filled in.
    void announce(const DeviceOpened& event);
    void announce(const DeviceLost& event);
    // To one stage, for a file that the driver itself was reading.
    void announce(std::string_view stage, const AssetFailed& event);
    void reportLoad(double load, std::int64_t underruns);
    void keepJournal(bool on);

    std::vector<protocol::StageStatus> stages() const;
    // Requests that, sent by a new client on that stage, rebuild what outlives connections: settings,
    // channels, tweaks, cues from specs and files, named loops, nodes, the listener and the mute bit. Roots
    // are absolute. Loads must finish at once, or before the requests after them are applied.
    std::vector<protocol::Message> describe(std::string_view stage) const;
    // Entries that bring a fresh engine to the stage's present state, its clients with their sources and
    // looping handles included. Their frames are 0, and their loads finish at once.
    std::vector<Entry> describeLive(std::string_view stage) const;

    // What a render with no fixed end needs to know. Paused sounds, and those behind a locked gate, don't
    // count.
    struct Activity {
        std::size_t oneShots = 0;
        std::size_t loops = 0;
        std::size_t fadingOut = 0;
        bool reverberating = false;
        Frame lastSound = 0;  // the frame after the last sample of every voice that has ended

        bool sounding() const { return oneShots + loops + fadingOut > 0 || reverberating; }
    };
    Activity activity() const;

private:
    std::unique_ptr<Core> core_;
};

}  // namespace cued::engine
