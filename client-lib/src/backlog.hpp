#pragma once

#include <deque>

#include "client-lib/src/command.hpp"

namespace cued::detail {

// The commands that have left the ring and are not yet sent. The library's thread only.
class Backlog {
public:
    // What is taken from now on was queued at `now`.
    void open(Clock::time_point now) { now_ = now; }
    // Positions are gathered, and go after the other commands that came with them.
    void close();

    void take(Sequence sequence, const Position& position, Names names);
    void take(Sequence sequence, const QuickPlay& play, Names names);
    void take(Sequence sequence, QuickSet&& set, Names names) { take(sequence, set.whole(), names); }
    void take(Sequence sequence, PlayOptions&& options, Names names);
    void take(Sequence sequence, protocol::Place&& place, Names names);
    void take(Sequence sequence, Command&& command, Names names = {});
    template <class Op>
    void take(Sequence sequence, Op op, Names /*names*/) {
        take(sequence, Command{.body = protocol::Message::of(std::move(op))});
    }

    std::deque<Command>& commands() { return commands_; }
    void prepend(std::vector<Command> commands);

    // Whether enough has come in, since the last thinning, to pay for another.
    bool grown() const;
    // For a daemon that lags: keeps only the newest of each value, and drops the one-shots, and the handles
    // that have come and gone, that were queued before `staleBefore`.
    void thin(Session& session, Clock::time_point staleBefore);

private:
    void closeList(std::vector<Position>& positions);

    std::deque<Command> commands_;
    std::array<std::vector<Position>, 2> gathered_;
    Sequence last_ = 0;
    Clock::time_point now_;
    std::size_t keptByThinning_ = 0;
    std::size_t takenSinceThinning_ = 0;
};

}  // namespace cued::detail
