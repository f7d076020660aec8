#include "client-lib/link/connect.hpp"

#include <poll.h>
#include <sys/un.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <limits>
#include <system_error>

#include <cued/error.hpp>

#include "client-lib/link/socket_path.hpp"
#include "protocol/codec.hpp"
#include "protocol/replies.hpp"

namespace cued::link {
namespace {

constexpr std::size_t mostPartingBytes = 4096;

sockaddr_un addressOf(const std::filesystem::path& socket) {
    sockaddr_un address{.sun_family = AF_UNIX};
    if (socket.native().size() >= sizeof address.sun_path) {
        throw Error{ErrorCode::badPath, "the socket's path is longer than " +
                                            std::to_string(sizeof address.sun_path - 1) +
                                            " bytes: " + socket.string()};
    }
    socket.native().copy(address.sun_path, sizeof address.sun_path);
    return address;
}

// A Unix socket's connect waits for room in the backlog for as long as its send timeout.
void limitConnecting(int socket, Timeout timeout) {
    const auto ms = std::max<Timeout::rep>(timeout.count(), 1);
    const timeval limit{.tv_sec = ms / 1000, .tv_usec = ms % 1000 * 1000};
    ::setsockopt(socket, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit);
}

bool worthRetrying() {
    return errno == EAGAIN || errno == EINTR;
}

}  // namespace

bool awaitReady(int fd, short events, Deadline deadline) {
    for (;;) {
        const auto left = std::chrono::ceil<Timeout>(deadline - std::chrono::steady_clock::now()).count();
        pollfd watched{.fd = fd, .events = events};
        const auto wait = std::clamp<Timeout::rep>(left, 0, std::numeric_limits<int>::max());
        if (::poll(&watched, 1, static_cast<int>(wait)) > 0) return true;
        if (std::chrono::steady_clock::now() >= deadline) return false;
    }
}

ucred peerOf(int socket) {
    ucred peer{.pid = 0, .uid = static_cast<uid_t>(-1), .gid = static_cast<gid_t>(-1)};
    socklen_t size = sizeof peer;
    ::getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size);
    return peer;
}

Descriptor connect(const std::filesystem::path& socket, Timeout timeout) {
    const sockaddr_un address = addressOf(socket);
    checkOwnership(socket);
    Descriptor connection{::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)};
    if (connection) limitConnecting(connection.get(), timeout);
    while (!connection ||
           ::connect(connection.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
        const int cause = errno;
        if (cause == EINTR) continue;
        if (cause == ENOENT || cause == ECONNREFUSED) return {};
        throw Error{cause == EAGAIN ? ErrorCode::timeout : ErrorCode::noDaemon,
                    "cannot connect to " + socket.string() + ": " + std::generic_category().message(cause)};
    }
    if (const uid_t user = peerOf(connection.get()).uid; user != ::geteuid()) {
        throw Error{ErrorCode::conflict,
                    "another user (uid " + std::to_string(user) + ") is listening on " + socket.string()};
    }
    return connection;
}

void LineConnection::send(std::string_view line, Timeout timeout) {
    const Deadline deadline = after(timeout);
    const std::string whole = std::string{line} + '\n';
    std::string_view rest = whole;
    for (;;) {
        rest.remove_prefix(sendSome(rest));
        if (rest.empty()) return;
        if (!awaitReady(fd(), POLLOUT, deadline))
            throw Error{ErrorCode::timeout, "the daemon is not reading"};
    }
}

std::optional<std::string> LineConnection::receive(Timeout timeout) {
    const Deadline deadline = after(timeout);
    for (;;) {
        if (const auto line = bufferedLine()) return std::string{*line};
        if (!awaitReady(fd(), POLLIN, deadline)) return std::nullopt;
        receiveSome();
    }
}

// A daemon that turns a client away sends one line, a refusal of no request, and hangs up.
void LineConnection::throwClosed() const {
    std::array<char, mostPartingBytes> unread;
    const ssize_t size = ::recv(fd(), unread.data(), unread.size(), MSG_DONTWAIT);
    const std::string said =
        opening_ + std::string{unread.data(), static_cast<std::size_t>(std::max<ssize_t>(size, 0))};
    if (said.starts_with(R"({"ok":false,"error")") && said.find('\n') == said.size() - 1) {
        protocol::Document document;
        const auto cause = protocol::readTrusted<protocol::Refusal>(document.parse(said)).error;
        if (cause.code != ErrorCode::badJson) throw Error{cause.code, cause.message};
    }
    throw Error{ErrorCode::noDaemon, "the daemon closed the connection"};
}

std::size_t LineConnection::sendSome(std::string_view bytes) {
    const ssize_t sent = ::send(fd(), bytes.data(), bytes.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    if (sent < 0 && !worthRetrying()) throwClosed();
    return sent < 0 ? 0 : static_cast<std::size_t>(sent);
}

void LineConnection::receiveSome() {
    received_.erase(0, lineStart_);
    searched_ -= std::exchange(lineStart_, 0);
    std::array<char, 65'536> chunk;
    const ssize_t size = ::recv(fd(), chunk.data(), chunk.size(), MSG_DONTWAIT);
    if (size == 0 || (size < 0 && !worthRetrying())) throwClosed();
    if (size <= 0) return;
    const std::string_view bytes{chunk.data(), static_cast<std::size_t>(size)};
    received_ += bytes;
    opening_ += bytes.substr(0, mostPartingBytes - opening_.size());
}

std::optional<std::string_view> LineConnection::bufferedLine() {
    const std::size_t end = received_.find('\n', searched_);
    if (end == std::string::npos) {
        searched_ = received_.size();
        return std::nullopt;
    }
    const auto line = std::string_view{received_}.substr(lineStart_, end - lineStart_);
    searched_ = lineStart_ = end + 1;
    return line;
}

}  // namespace cued::link
