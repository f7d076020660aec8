#pragma once

#include <map>

#include "client-lib/link/connect.hpp"
#include "client-lib/src/session.hpp"

namespace cued::detail {

// One connection's traffic: commands out as lines, replies and events in. Nothing here waits. The library's
// thread only.
//
// Every line carries an id, and a reply to it confirms all the calls before. Those that are not confirmed are
// kept, to be sent again if the daemon dies.
class Exchange {
public:
    Exchange(Session& session, link::Descriptor socket) : session_{session}, connection_{std::move(socket)} {}

    int fd() const { return connection_.fd(); }
    bool writing() const { return written_ < line_.size() || upload_; }
    // Everything sent has had its reply.
    bool quiet() const { return !writing() && awaited_.empty(); }
    // Everything sent has been taken, though a load may still be running.
    bool delivered() const { return !writing() && receiptsDue_ == 0; }
    // The daemon has owed an answer, or room to write, for too long.
    bool stalled() const;
    // True once after the daemon has said that it dropped events.
    bool missedEvents() { return std::exchange(missedEvents_, false); }

    // These throw `noDaemon` when the connection has gone.
    // Carries on with the line in hand, then sends at most one more.
    void send(std::deque<Command>& commands);
    void receive();
    // Handles one line that receive() brought in; false if there is none.
    bool handleLine();

    // The game's calls that have had no answer, in order. Leaves none here.
    std::vector<Command> takeUnanswered();

private:
    struct Awaited {
        Command command;  // its `sequence` is what the reply confirms
        bool isReceipt;   // the daemon answers it at once
    };

    void compose(std::deque<Command>& commands);
    void composeBatch(std::deque<Command>& commands);
    void composeUploadPart();
    bool appendCommand(Command& command, bool alone, std::size_t room);
    std::uint64_t await(const Command& command, bool isReceipt);
    void refuse(const Command& command, const Error& error);
    void handleReply(protocol::Json reply);
    void handleEvent(protocol::Json json);
    bool worthReading(std::string_view line) const;

    Session& session_;
    link::LineConnection connection_;
    protocol::Document document_;

    std::string line_;
    std::size_t written_ = 0;
    std::optional<Command> upload_;
    std::size_t uploaded_ = 0;

    std::uint64_t nextId_ = 1;
    std::map<std::uint64_t, Awaited> awaited_;
    std::deque<Command> unconfirmed_;
    std::size_t receiptsDue_ = 0;
    Clock::time_point lastProgress_;
    bool missedEvents_ = false;
};

}  // namespace cued::detail
