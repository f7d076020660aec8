#pragma once

#include <thread>

#include "client-lib/src/dialer.hpp"
#include "client-lib/src/exchange.hpp"

namespace cued::detail {

// The library's thread. It keeps a connection up, brings a new one to where the last left off, and carries
// the game's calls over it.
class Courier {
public:
    explicit Courier(Session& session);
    Courier(const Courier&) = delete;
    Courier& operator=(const Courier&) = delete;
    // Gives what is unsent a moment to leave, and closes the session.
    ~Courier();

    // Waits for the first connection. Throws why there is none.
    void awaitConnection() { firstConnection_->get(); }

private:
    enum class Phase : std::uint8_t { offline, greeting, redeclaring, reading, ready };

    void run();
    bool finished();
    void turn();
    void thinBacklog();
    void awaitWork();
    void disconnect(const Error& cause);
    void requeue(std::vector<Command> unanswered, const Error& cause);
    void giveUp();

    // handshake.cpp
    void dial();
    void advance();
    void welcome();
    void redeclare(const protocol::State& state);
    void readState();
    void resume();
    std::shared_ptr<Outcome> ask(std::deque<Command>& queue, Command command,
                                 Outcome::Reader reader = nullptr);
    std::shared_ptr<Outcome> askForState(std::deque<Command>& queue);
    void adoptState(Outcome& answer);
    void catchUp();

    Session& session_;
    protocol::Hello hello_;
    Dialer dialer_;
    Backlog backlog_;
    std::optional<Exchange> exchange_;

    Phase phase_ = Phase::offline;
    std::deque<Command> preamble_;   // goes before the game's calls
    std::shared_ptr<Outcome> step_;  // the reply that ends this phase
    std::vector<protocol::Message> settingsToRestore_;
    std::shared_ptr<Outcome> firstConnection_;
    std::shared_ptr<Outcome> catchingUp_;
    Clock::time_point nextDial_;
    Clock::duration dialDelay_{};
    Clock::time_point nextThinning_;
    bool lagging_ = false;

    std::atomic<bool> closing_{false};
    std::optional<Clock::time_point> closeBy_;
    std::thread thread_;
};

}  // namespace cued::detail
