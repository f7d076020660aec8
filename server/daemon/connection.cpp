#include "server/daemon/connection.hpp"

#include <poll.h>
#include <sys/socket.h>

#include <array>

#include "protocol/limits.hpp"
#include "protocol/wire.hpp"

namespace cued::daemon {
namespace {

// The other half is kept for replies, which are never dropped.
constexpr std::size_t pendingEventBytes = limits::pendingOutputBytes / 2;
constexpr std::size_t keptOutputCapacity = std::size_t{256} << 10;

bool wouldBlock() {
    return errno == EAGAIN || errno == EINTR;
}

}  // namespace

void Connection::receive() {
    input_.erase(0, lineStart_);
    searched_ -= std::exchange(lineStart_, 0);
    std::array<char, 65'536> bytes;
    const ssize_t count = recv(descriptor(), bytes.data(), bytes.size(), 0);
    if (count > 0) {
        input_.append(bytes.data(), static_cast<std::size_t>(count));
    } else if (count == 0 || !wouldBlock()) {
        inputEnded_ = true;
        input_ += '\n';
    }
}

std::optional<Connection::Line> Connection::nextLine() {
    while (searched_ < input_.size()) {
        const std::size_t end = std::min(input_.find('\n', searched_), input_.size());
        const bool whole = end < input_.size();
        std::string_view text = std::string_view{input_}.substr(lineStart_, end - lineStart_);
        if (text.ends_with('\r')) text.remove_suffix(1);
        const bool tooLong = text.size() > limits::lineBytes;
        searched_ = whole ? end + 1 : end;
        if (!whole && !tooLong && !discarding_) break;
        lineStart_ = searched_;
        if (std::exchange(discarding_, !whole)) continue;
        if (tooLong) return Line{text.substr(0, limits::lineBytes), true};
        if (text.find_first_not_of(" \t\r") != std::string_view::npos) return Line{text};
    }
    return std::nullopt;
}

bool Connection::hungUp() const {
    pollfd state{.fd = descriptor()};
    return outputEnded_ || poll(&state, 1, 0) > 0;
}

void Connection::queueReply(std::string_view line) {
    admitMissedEvents();
    queue(line);
}

void Connection::queueEvent(std::string_view line) {
    if (missedEvents_ > 0 || unsent() > pendingEventBytes) {
        ++missedEvents_;
    } else {
        queue(line);
    }
}

void Connection::queue(std::string_view line) {
    if (!outputEnded_) output_.append(line).push_back('\n');
}

void Connection::admitMissedEvents() {
    if (missedEvents_ == 0) return;
    std::string line;
    protocol::writeEvent(line, protocol::View::of(EventsMissed{std::exchange(missedEvents_, 0)}));
    queue(line);
}

void Connection::send() {
    if (unsent() == 0) return;
    const ssize_t count = ::send(descriptor(), output_.data() + sent_, unsent(), MSG_NOSIGNAL);
    outputEnded_ = count < 0 && !wouldBlock();
    sent_ += outputEnded_ ? unsent() : static_cast<std::size_t>(std::max<ssize_t>(count, 0));
    if (sent_ >= unsent()) output_.erase(0, std::exchange(sent_, 0));
    if (output_.empty() && output_.capacity() > keptOutputCapacity) output_.shrink_to_fit();
    if (unsent() < pendingEventBytes / 2) admitMissedEvents();
}

}  // namespace cued::daemon
