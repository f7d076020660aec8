#pragma once

#include "client-lib/src/outcome.hpp"
#include "client-lib/src/ring.hpp"
#include "protocol/requests.hpp"

namespace cued::detail {

// The two records that a game writes most, cut down to what they usually need.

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

// One request on its way to the daemon.
struct Command {
    protocol::Message body;            // none, if it is a list of positions
    std::shared_ptr<Outcome> outcome;  // if its reply is awaited
    Id creates = 0;                    // the handle that ends if it is refused or dropped
    Buffer buffer;                     // the data of a `register`
    std::vector<Position> positions;   // all of voices, or all of sources
    Sequence sequence = 0;             // 0 for one of the library's own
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
};

}  // namespace cued::detail
