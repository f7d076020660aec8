#pragma once

#include <filesystem>
#include <optional>

#include "client-lib/link/descriptor.hpp"

namespace cued::daemon {

// The listening socket, and the lock that makes it this daemon's alone. Both go with it.
class Listener {
public:
    // Takes the socket that systemd has passed, if any. Throws if the path is not free.
    explicit Listener(const std::filesystem::path& path);
    ~Listener();

    int descriptor() const { return socket_.get(); }
    const std::filesystem::path& path() const { return path_; }
    // So that a client that comes while the daemon is ending starts another.
    void stopListening();
    // Once the saved state is left as the next daemon should find it.
    void unlock() { lock_.reset(); }

private:
    class Lock {
    public:
        explicit Lock(const std::filesystem::path& socket);
        ~Lock();

    private:
        std::filesystem::path path_;
        link::Descriptor file_;
    };

    link::Descriptor socket_;
    const bool activated_;
    const std::filesystem::path path_;
    std::optional<Lock> lock_;
};

}  // namespace cued::daemon
