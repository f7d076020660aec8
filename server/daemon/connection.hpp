#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "client-lib/link/descriptor.hpp"

namespace cued::daemon {

// One client's socket, as lines in and lines out. No call waits, and both buffers are bounded.
class Connection {
public:
    struct Line {
        std::string_view text;  // valid until the next receive()
        bool tooLong = false;   // `text` is only its start, and the rest is discarded
    };

    explicit Connection(link::Descriptor socket) : socket_{std::move(socket)} {}
    int descriptor() const { return socket_.get(); }

    void receive();
    // Skips blank lines. After the end of the input, a last line needs no newline.
    std::optional<Line> nextLine();
    bool inputEnded() const { return inputEnded_; }
    // The client has closed both directions, so it will read nothing more.
    bool hungUp() const;

    void queueReply(std::string_view line);
    // Counted instead while the client is far behind; it is told how many when it catches up.
    void queueEvent(std::string_view line);
    void send();
    std::size_t unsent() const { return output_.size() - sent_; }

private:
    void queue(std::string_view line);
    void admitMissedEvents();

    link::Descriptor socket_;

    std::string input_;
    std::size_t lineStart_ = 0;
    std::size_t searched_ = 0;
    bool discarding_ = false;
    bool inputEnded_ = false;

    std::string output_;
    std::size_t sent_ = 0;
    std::int64_t missedEvents_ = 0;
    bool outputEnded_ = false;
};

}  // namespace cued::daemon
