#pragma once

#include "client-lib/src/outcome.hpp"
#include "client-lib/src/ring.hpp"
#include "protocol/requests.hpp"

namespace cued::detail {

// The records that a game writes most, cut down to what they usually need.

struct Position {
    Id id;
    Vec3 at;
    bool ofSource;
};

struct QuickPlay {
    Point at;
    std::optional<double> volume;
    double speed;
    double pan;
    Id source;  // 0 for none
};

struct QuickSet {
    Id id;
    bool ofSource;
    Changes changes;

    protocol::Set whole() const { return {ofSource ? Target{.source = id} : Target{.voice = id}, changes}; }
};

// One request on its way to the daemon.
struct Command {
    protocol::Message body;            // none, if it is a list of positions
    std::shared_ptr<Outcome> outcome;  // if its reply is awaited
    Id creates = 0;                    // the handle that ends if it is refused or dropped
    Buffer buffer;                     // the data of a `register`
    std::vector<Position> positions;   // all of voices, or all of sources
    Sequence sequence = 0;
    Clock::time_point queued;
    int timesSent = 0;

    template <class Op>
    const Op* as() const {
        return body.as<Op>();
    }
    bool isOneShot() const {
        const auto* play = as<protocol::Play>();
        if (const auto* share = as<protocol::Acquire>()) play = &share->play;
        return play != nullptr && !play->options.loop;
    }
    bool isLibrarysOwn() const { return sequence == 0; }
};

// A request that the library makes for itself.
template <class Op>
Command ownCommand(Op op, Id creates = 0) {
    return {.body = protocol::Message::of(std::move(op)), .creates = creates, .queued = Clock::now()};
}

}  // namespace cued::detail
