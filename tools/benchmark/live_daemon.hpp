#pragma once

#include <functional>

#include <cued/client.hpp>

#include "client-lib/link/spawn.hpp"

namespace cued::bench {

using WallClock = std::chrono::steady_clock;
inline constexpr link::Timeout daemonPatience{20'000};
inline constexpr std::chrono::microseconds frameLength{16'667};

// A real cued on a private socket, with the null output, and a raw connection to its stage "bench".
class LiveDaemon {
public:
    explicit LiveDaemon(std::vector<std::string> arguments = {});

    const std::filesystem::path& socket() const { return socket_; }
    pid_t process() const { return link::peerOf(connection_.fd()).pid; }
    // For a game on that stage.
    ClientOptions clientOptions() const;
    link::LineConnection connect() const;

    void send(std::string_view lines) { connection_.send(lines, daemonPatience); }
    // Throws unless the next line is a success.
    void ask(std::string_view request);
    // Returns once it has closed its recording.
    void quit();

    // Of the control thread, which is the process's first, or of them all.
    double cpuSeconds(bool controlOnly) const;
    double residentMb() const;

private:
    std::filesystem::path socket_;
    link::Spawned spawned_;
    link::LineConnection connection_;
    std::filesystem::path procFolder_;
};

// A cuectl that talks to `daemon`, through `terminal` if that is open.
class Cuectl {
public:
    Cuectl(const LiveDaemon& daemon, std::vector<std::string> words, const link::Descriptor& terminal = {});
    // Returns its CPU time. Throws if it failed.
    double wait() const;

private:
    pid_t process_ = 0;
};

std::pair<link::Descriptor, link::Descriptor> socketPair();

// Of wall time.
double medianMicroseconds(int runs, const std::function<void()>& work);

}  // namespace cued::bench
