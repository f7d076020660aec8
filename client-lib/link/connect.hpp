#pragma once

#include <sys/socket.h>

#include <chrono>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "client-lib/link/descriptor.hpp"

// A client's end of the socket. Failures are thrown as cued::Error, and nothing raises SIGPIPE.
namespace cued::link {

using Timeout = std::chrono::milliseconds;
using Deadline = std::chrono::steady_clock::time_point;

inline Deadline after(Timeout timeout) {
    return std::chrono::steady_clock::now() + timeout;
}

// Waits for poll(2) `events` on `fd`; false if the deadline came first.
bool awaitReady(int fd, short events, Deadline deadline);

// The process and user at the other end.
ucred peerOf(int socket);

// Empty if nothing listens there. Throws `conflict` if the socket, its default folder or the listening
// process is another user's, and `timeout` if the listener takes no more connections.
Descriptor connect(const std::filesystem::path& socket, Timeout timeout);

// Where these throw `noDaemon`, a daemon that has turned the client away gives its own error instead.
class LineConnection {
public:
    explicit LineConnection(Descriptor socket) : socket_{std::move(socket)} {}

    // Adds the newline. Throws `noDaemon` if the peer has gone, or `timeout`.
    void send(std::string_view line, Timeout timeout);
    // The next line, without its newline; nothing if the time ran out. Throws `noDaemon` once the peer has
    // gone and every line has been read.
    std::optional<std::string> receive(Timeout timeout);

    // The two halves that never wait, for a caller that polls fd() itself. Both throw `noDaemon`.
    std::size_t sendSome(std::string_view bytes);
    void receiveSome();
    // A line that has already arrived, valid until the next receive.
    std::optional<std::string_view> bufferedLine();
    bool hasBufferedLine() const { return received_.find('\n', searched_) != std::string::npos; }

    int fd() const { return socket_.get(); }

private:
    [[noreturn]] void throwClosed() const;

    Descriptor socket_;
    std::string opening_;  // the first bytes received
    std::string received_;
    std::size_t lineStart_ = 0;
    std::size_t searched_ = 0;
};

}  // namespace cued::link
