// A real cued on a private socket, with the null output.
#include <sched.h>

#include <algorithm>
#include <cstdio>
#include <thread>

#include "protocol/wire.hpp"
#include "tools/benchmark/live_daemon.hpp"
#include "tools/benchmark/scene.hpp"

namespace cued::bench {
namespace {

// Thread 0 is the caller's.
void keepOn(pid_t thread, const cpu_set_t& cores) {
    if (sched_setaffinity(thread, sizeof cores, &cores) != 0)
        throw std::runtime_error("cannot choose a core");
}

cpu_set_t only(int core) {
    cpu_set_t cores{};
    CPU_SET(core, &cores);
    return cores;
}

// Waking another core is most of an echo's time, so both are held to the same placing.
void measureRoundTrip(LiveDaemon& daemon, int farCore) {
    constexpr std::string_view request = R"({"op":"looping","cue":"tone","id":1})";
    cpu_set_t anywhere{};
    sched_getaffinity(0, sizeof anywhere, &anywhere);
    auto ends = socketPair();
    keepOn(daemon.process(), only(farCore));
    keepOn(0, only(farCore));
    const std::jthread echo{[far = std::move(ends.second)] {
        char bytes[256];
        for (ssize_t size = 0; (size = read(far.get(), bytes, sizeof bytes)) > 0;)
            send(far.get(), bytes, size, 0);
    }};
    keepOn(0, only(0));
    link::LineConnection near{std::move(ends.first)};
    const double bare = medianMicroseconds(3000, [&] {
        near.send(request, daemonPatience);
        near.receive(daemonPatience).value();
    });
    const double real = medianMicroseconds(3000, [&] { daemon.ask(request); });
    for (const pid_t thread : {0, daemon.process()}) keepOn(thread, anywhere);
    std::printf("  request to reply, %-9s%7.1f us, %.2f times a bare echo's %.1f\n",
                farCore == 0 ? "one core" : "two cores", real, real / bare, bare);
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
    constexpr int loops = 100;
    const auto cue = [](int number) { return R"("cue":"loop)" + std::to_string(number % loops) + '"'; };
    for (int loop = 0; loop < loops; ++loop) {
        daemon.send(R"({"op":"define","spec":{"freq":440,"durationMs":100},)" + cue(loop) + '}');
        daemon.send(R"({"op":"loop","at":[1,0,0],)" + cue(loop) + '}');
    }
    std::string lines;
    for (int line = 0; line < count; ++line)
        lines +=
            R"({"op":"place",)" + cue(line) + R"(,"at":[)" + std::to_string(line % 97) + ".25,1.5,-2.75]}\n";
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

// A voice:started is sent once its block has been rendered, so this errs on the long side.
void measureFirstSample(const LiveDaemon& daemon) {
    Client audio{daemon.clientOptions()};
    int round = 0;
    std::vector<double> waits(201);
    for (double& wait : waits) {
        // At any point in the block.
        std::this_thread::sleep_for(std::chrono::microseconds{++round * 733 % 5333});
        wait = medianMicroseconds(1, [&] {
            const Voice voice = audio.start("tone");
            for (; !voice.startMs(); audio.poll()) std::this_thread::sleep_for(std::chrono::microseconds{20});
        });
    }
    std::ranges::sort(waits);
    std::printf("  call to first sample       %7.1f ms median, %.1f at worst\n",
                waits[waits.size() / 2] / 1000, waits.back() / 1000);
}

void measureCuectl(const LiveDaemon& daemon) {
    std::printf("  cuectl play, median        %7.1f ms\n",
                medianMicroseconds(51, [&] { Cuectl{daemon, {"play", "tone"}}.wait(); }) / 1000);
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
    for (const int farCore : {0, 1}) {
        if (wanted("request to reply")) measureRoundTrip(daemon, farCore);
    }
    if (wanted("call to first sample")) measureFirstSample(daemon);
    if (wanted("cuectl play")) measureCuectl(daemon);
    if (wanted("a place line")) measurePlace(daemon);
    if (wanted("a packed move")) measureMove(daemon);
}

const Scene daemonScene("daemon", "start-up, replies and the control thread's CPU, over a real socket",
                        runDaemon);
const Scene idleScene("idle", "a daemon with nothing to play", measureIdle);

}  // namespace
}  // namespace cued::bench
