#pragma once

#include <chrono>
#include <filesystem>
#include <memory>

#include "protocol/codec.hpp"
#include "protocol/daemon_ops.hpp"
#include "protocol/replies.hpp"
#include "protocol/requests.hpp"

namespace cued::cli {

struct Event {
    std::string line;           // as the daemon sent it
    protocol::Message message;  // empty for an event that this version does not know
};

bool needsStage(protocol::View op);
// The daemon is absent or frozen, as against having refused a request.
bool lostDaemon(const Error& error);

// A tool's connection to the daemon. It connects at its first request, and chooses and joins a stage at the
// first request that needs one. Throws cued::Error for a refusal, and with ErrorCode::noDaemon when there is
// no daemon or it has gone; the next request then connects afresh.
class Session {
public:
    struct Options {
        std::optional<std::string> socket;
        std::optional<std::string> stage;  // a name, or the start of one
        bool startsDaemon = false;
        bool staysOpen = false;  // the prompt's: its handles outlast the verb that made them
        std::chrono::milliseconds patience{10'000};  // for a reply that needs no decoding
    };
    using Clock = std::chrono::steady_clock;

    explicit Session(Options options);
    ~Session();
    Session(const Session&) = delete;
    Session& operator=(const Session&) = delete;

    Options& options() { return options_; }
    std::filesystem::path socketPath() const;

    // For a verb that wants events, a stage of its own or a linger: call it before any stage request.
    // An empty `hello.stage` is chosen by the usual rule, and without `hello.events` none are sent.
    const protocol::Welcome& join(protocol::Hello hello);
    // The stage as it was when joined. Joins it if need be.
    const protocol::Welcome& welcome();
    bool joined() const { return welcome_.has_value(); }
    void close();

    // Waits for the reply, which is valid until the next request. Events that come first are kept.
    protocol::Json request(protocol::View op);
    template <class Op>
    protocol::Json tell(const Op& op) {
        return request(protocol::View::of(op));
    }
    template <class Reply, class Op>
    Reply ask(const Op& op) {
        return protocol::readTrusted<Reply>(tell(op));
    }

    // The status, once a daemon that has only just started knows whether it has an output.
    protocol::Status settledStatus();
    // Returns the reply once the process has ended, so its files are complete and its socket is free.
    protocol::Json quitDaemon();

    // Nothing at the deadline, or once interrupted() is true. A deadline in the past only looks.
    std::optional<Event> nextEvent(Clock::time_point deadline = Clock::time_point::max());
    // The same, unread.
    std::optional<std::string> nextLine(Clock::time_point deadline);
    // True if the next line has already been read from the socket.
    bool hasLine() const;
    // Sends lines as they are. Their replies come through nextLine().
    void sendRaw(std::string_view line);
    // To poll() beside a keyboard, once nextEvent() has nothing more. -1 while not connected.
    int descriptor() const;

private:
    class Connection;
    void connect();
    protocol::Json exchange(protocol::View op);
    // Closes the session if `use` finds the daemon gone or frozen.
    template <class Use>
    auto withConnection(Use use);

    Options options_;
    std::unique_ptr<Connection> connection_;
    std::optional<protocol::Welcome> welcome_;
    protocol::Document reply_;
    protocol::Document event_;
};

}  // namespace cued::cli
