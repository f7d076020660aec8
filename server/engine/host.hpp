#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "protocol/shape.hpp"
#include "server/assets/library.hpp"

namespace cued::engine {

using dsp::Frame;

// Positive, and never reused. The driver picks it.
using ClientId = std::int64_t;

struct LoadJob {
    std::int64_t load = 0;  // numbered from 1, in the order asked
    std::vector<assets::Recipe> recipes;
};

// An asset for each recipe; or those before the one that failed, and why it did.
struct LoadResult {
    std::vector<assets::Asset> assets;
    std::optional<Error> fault;
};

// Blocks while it decodes. Any thread but the audio thread.
LoadResult runLoad(assets::Library& library, const LoadJob& job);

// One input, as it really happened. Giving the engine the same entries gives the same sound and events.
struct Entry {
    Frame frame = 0;      // the start of the block that applied it
    Frame seen = 0;       // how far the engine had collected when it took it; never after `frame`
    ClientId client = 0;  // 0 for an input that is no client's
    std::string stage;    // the one it acted on, if any
    protocol::Message input;
};

// What the engine needs of whoever drives it. Called on the control thread, from inside the engine's own
// calls, so none of these may call back into the engine. Lines have no newline.
class Host {
public:
    virtual ~Host() = default;

    virtual void sendReply(ClientId client, std::string_view line) = 0;
    // May be dropped, if the client is told.
    virtual void sendEvent(ClientId client, std::string_view line) = 0;
    // One that settles a request of the client's own, and so is kept as a reply is.
    virtual void sendOwedEvent(ClientId client, std::string_view line) { sendEvent(client, line); }
    // Either the result now, or nothing, and Engine::finishLoad later.
    virtual std::optional<LoadResult> load(const LoadJob& job) = 0;

    // Each event once, whoever it was sent to. One that the mixer decided has the frame where it happened.
    virtual void onEvent(std::string_view /*stage*/, protocol::View /*event*/,
                         std::optional<Frame> /*frame*/) {}
    // Each refusal, just before its line goes to sendReply.
    virtual void onRefusal(ClientId /*client*/, std::string_view /*op*/, const Error& /*error*/) {}
    // While Engine::keepJournal is on: each entry in order, from collect(), once its block is known.
    virtual void onEntry(const Entry& /*entry*/) {}
    // What a stage must have after a crash has changed: applying `change` after the stage's describe() and
    // all the changes since brings it up to date. Comes before the reply to the request that caused it.
    virtual void onLastingChange(std::string_view /*stage*/, protocol::View /*change*/) {}
    virtual void onStageRemoved(std::string_view /*stage*/) {}
};

}  // namespace cued::engine
