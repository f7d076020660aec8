// A real cued on a private socket, with the null output.
#include <algorithm>
#include <cstdio>
#include <fstream>
#include <thread>

#include "client-lib/link/spawn.hpp"
#include "protocol/wire.hpp"
#include "tools/benchmark/scene.hpp"

namespace cued::bench {
namespace {

using WallClock = std::chrono::steady_clock;
constexpr link::Timeout daemonPatience{20'000};

double medianMicroseconds(int runs, const std::function<void()>& work) {
    std::vector<double> times;
    for (int run = 0; run < runs; ++run) {
        const auto start = WallClock::now();
        work();
        times.push_back(std::chrono::duration<double, std::micro>{WallClock::now() - start}.count());
    }
    std::ranges::sort(times);
    return times[times.size() / 2];
}

class LiveDaemon {
public:
    LiveDaemon() : LiveDaemon{start()} {}

    void send(std::string_view lines) { connection_.send(lines, daemonPatience); }

    void ask(std::string_view request) {
        send(request);
        const std::string reply = connection_.receive(daemonPatience).value();
        if (reply.find(R"("ok":true)") == std::string::npos) throw std::runtime_error("cued said " + reply);
    }

    // Of the control thread, which is the process's first, or of them all.
    double cpuSeconds(bool controlOnly) const {
        double nanoseconds = 0;
        for (const auto& task : std::filesystem::directory_iterator{process_ / "task"}) {
            double own = 0;
            std::ifstream{task.path() / "schedstat"} >> own;
            if (!controlOnly || task.path().filename() == process_.filename()) nanoseconds += own;
        }
        return nanoseconds / 1e9;
    }

    double residentMb() const {
        double pages = 0;
        std::ifstream{process_ / "statm"} >> pages >> pages;
        return pages * static_cast<double>(getpagesize()) / 1e6;
    }

private:
    static link::Spawned start() {
        static int started = 0;
        const auto socket = std::filesystem::temp_directory_path() /
                            ("cued-bench-" + std::to_string(getpid()) + "-" + std::to_string(++started));
        return link::spawn({.socket = socket,
                            .program = CUED_PROGRAM,
                            .arguments = {"--output", "null"},
                            .isPrivate = true});
    }

    explicit LiveDaemon(link::Spawned spawned)
        : lifeline_{std::move(spawned.lifeline)},
          connection_{std::move(spawned.connection)},
          process_{"/proc/" + std::to_string(link::peerOf(connection_.fd()).pid)} {
        ask(R"({"op":"hello","stage":"bench","events":[],"id":1})");
    }

    link::Descriptor lifeline_;
    link::LineConnection connection_;
    std::filesystem::path process_;
};

void measureRoundTrip(LiveDaemon& daemon) {
    constexpr std::string_view request = R"({"op":"looping","cue":"tone","id":1})";
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        throw std::runtime_error("no socket pair");
    const std::jthread echo{[far = link::Descriptor{ends[1]}] {
        char bytes[256];
        for (ssize_t size = 0; (size = read(far.get(), bytes, sizeof bytes)) > 0;)
            send(far.get(), bytes, size, 0);
    }};
    link::LineConnection near{link::Descriptor{ends[0]}};
    const double bare = medianMicroseconds(3000, [&] {
        near.send(request, daemonPatience);
        near.receive(daemonPatience).value();
    });
    const double real = medianMicroseconds(3000, [&] { daemon.ask(request); });
    std::printf("  request to reply, median   %7.1f us, %.2f times a bare echo's %.1f\n", real, real / bare,
                bare);
}

// The least of five runs of the control thread's time for `lines`.
double controlSecondsFor(LiveDaemon& daemon, const std::string& lines) {
    double least = 1e9;
    for (int run = 0; run < 5; ++run) {
        const double before = daemon.cpuSeconds(true);
        daemon.ask(lines + R"({"op":"sync","id":1})");
        least = std::min(least, daemon.cpuSeconds(true) - before);
    }
    return least;
}

void measurePlace(LiveDaemon& daemon) {
    constexpr int count = 100'000;
    daemon.send(R"({"op":"loop","cue":"tone","at":[1,0,0]})");
    std::string lines;
    for (int line = 0; line < count; ++line) {
        lines += R"({"op":"place","cue":"tone","at":[)" + std::to_string(line % 100) + ".25,1.5,-2.75]}\n";
    }
    std::printf("  a place line among many    %7.0f ns\n", controlSecondsFor(daemon, lines) / count * 1e9);
}

void measureMove(LiveDaemon& daemon) {
    constexpr std::uint32_t voices = 1000;
    constexpr int count = 500;
    protocol::Move move;
    for (std::uint32_t voice = 1; voice <= voices; ++voice) {
        daemon.send(R"({"op":"play","cue":"tone","loop":true,"at":[1,0,0],"voice":)" + std::to_string(voice) +
                    "}");
        const protocol::PackedPosition position{voice, static_cast<float>(voice) / 100, 1.5F, -2.75F};
        move.packedVoices.data.append(reinterpret_cast<const char*>(&position), sizeof position);
    }
    std::string lines;
    for (int line = 0; line < count; ++line) {
        protocol::writeRequest(lines, protocol::View::of(move));
        lines += '\n';
    }
    std::printf("  a position in a packed move%7.0f ns\n",
                controlSecondsFor(daemon, lines) / count / voices * 1e9);
}

void measureIdle() {
    const LiveDaemon daemon;
    constexpr std::chrono::seconds span{3};
    std::this_thread::sleep_for(span);
    const double before = daemon.cpuSeconds(false);
    std::this_thread::sleep_for(span);
    std::printf("  idle, with a client        %7.2f %% of a core, %.1f MB\n",
                (daemon.cpuSeconds(false) - before) / span.count() * 100, daemon.residentMb());
}

void runDaemon() {
    std::printf("  start to first reply       %7.1f ms\n",
                medianMicroseconds(9, [] { const LiveDaemon daemon; }) / 1000);
    LiveDaemon daemon;
    daemon.ask(R"({"op":"define","cue":"tone","spec":{"freq":440,"durationMs":100},"id":1})");
    measureRoundTrip(daemon);
    measurePlace(daemon);
    measureMove(daemon);
}

const Scene daemonScene("daemon", "start-up, replies and the control thread's CPU, over a real socket",
                        runDaemon);
const Scene idleScene("idle", "a daemon with nothing to play", measureIdle);

}  // namespace
}  // namespace cued::bench
