#include <csignal>
#include <thread>

#include "tests/daemon/rig.hpp"
#include "tests/daemon/sound_server.hpp"

namespace cued::test {
namespace {

bool rests(const SoundServer& server) {
    return eventually([&] { return contains(server.streams(), "Corked: yes"); });
}

struct Effort {
    double cpuMs = 0;
    double wakeUps = 0;
};

Effort effortOf(pid_t process) {
    Effort sum;
    for (const auto& thread : std::filesystem::directory_iterator{with("/proc/#/task", process)}) {
        const std::string status = readText(thread.path() / "status");
        const std::string_view label = "\nvoluntary_ctxt_switches:";
        sum.wakeUps += std::stod(status.substr(status.find(label) + label.size()));
        sum.cpuMs += std::stod(readText(thread.path() / "schedstat")) / 1e6;
    }
    return sum;
}

Audio heardOnceSilent(const SoundServer& server) {
    REQUIRE(eventually([&] { return peak(server.heard().left().last(4800)) == 0; }));
    return server.heard();
}

}  // namespace

TEST_CASE("an idle daemon lets the device go, keeps time, and loses nothing of the next sound") {
    SoundServer server;
    server.start();
    const Daemon daemon{through(server)};
    const Audio clip{{noise(0.4, 2000)}};
    writeSound(daemon.folder() / "clip.wav", clip);
    withOutput(daemon).must(R"({"op":"load","cue":"clip","path":"clip.wav"})");
    REQUIRE_FALSE(server.streams().empty());
    REQUIRE(eventually([&] { return server.streams().empty(); }));

    Connection game = daemon.connect();
    game.sendBytes("{\"op\":\"hello\",\"stage\":\"game\"}\n{\"op\":\"play\",\"cue\":\"clip\"}\n");
    CHECK(clockOf(game) > 1500);
    CHECK(statusOf(game).output == "default");
    REQUIRE(eventually([&] { return audible(server.heard().left()).size() >= clip.frames(); }));
    CHECK(maxDifference(audible(server.heard().left()), clip.left()) == 0);
}

TEST_CASE("after each rest of the device, a sound is whole, the clock is right, and the capture replays") {
    SoundServer server;
    server.start();
    DaemonOptions options = through(server, {"--record", "session.log"});
    options.capture = true;
    Daemon daemon{options};
    const Audio clip{{noise(0.4, 2000)}};
    writeSound(daemon.folder() / "clip.wav", clip);
    Connection game = withOutput(daemon);
    game.must(R"({"op":"load","cue":"clip","path":"clip.wav"})");
    const auto start = Clock::now();
    const double clockAtStart = clockOf(game);

    for (int round = 0; round < 3; ++round) {
        REQUIRE(rests(server));
        // The clock gives back its lead as the rest begins. Asking for it would end the rest.
        std::this_thread::sleep_for(Timeout{300});
        CHECK(statusOf(game).output == "default");
        const std::size_t before = server.heard().frames();
        game.must(R"({"op":"play","cue":"clip"})");
        const auto since = [&](const Audio& heard) { return audible(heard.left().subspan(before)); };
        REQUIRE(eventually([&] { return since(server.heard()).size() >= clip.frames(); }));
        CHECK(maxDifference(since(server.heard()), clip.left()) == 0);
    }
    // Each start of the stream takes 250 ms of sound at once, which must not add up.
    game.must(syncOp);
    CHECK(std::abs(clockOf(game) - clockAtStart - millisecondsSince(start)) < 400);
    for (const Line& line : game.backlog()) CHECK_FALSE(line.event().starts_with("device:"));
    const Audio capture = daemon.captured();
    CHECK((replayOf(daemon, "session.log") == capture));
}

TEST_CASE("with a silent client the daemon seldom wakes, and still notices that the device has gone") {
    SoundServer server;
    server.start();
    Daemon daemon{{.output = "default", .environment = server.environment()}};
    Connection game = withOutput(daemon);
    REQUIRE(rests(server));
    const pid_t process = daemon.process().pid();
    const auto start = Clock::now();
    const Effort before = effortOf(process);
    std::this_thread::sleep_for(std::chrono::seconds{countFromEnvironment("CUED_TEST_IDLE_SECONDS", 1)});
    const Effort after = effortOf(process);
    const double wakeUps = (after.wakeUps - before.wakeUps) * 1000 / millisecondsSince(start);
    // A stream that runs takes two for each of its 187 blocks a second.
    CHECK(wakeUps < 150);
    if (memoryIsMeasurable) CHECK(footprintOf(process).residentMb < 20);
    MESSAGE(((after.cpuMs - before.cpuMs) * 100 / millisecondsSince(start)), "% of a core, ", wakeUps,
            " wake-ups a second, ", footprintOf(process).residentMb, " MB");

    SUBCASE("killed") {
        server.kill();
        game.event("device:lost");
        server.start();
    }
    SUBCASE("frozen") {
        server.signal(SIGSTOP);
        game.event("device:lost");
        server.signal(SIGCONT);
    }
    game.event("device:opened");
    game.must(defineTone);
    game.must(loopTone);
    CHECK(peak(nextHeard(server, 100)) > 0.49);
}

TEST_CASE("neither an end nor a switch of outputs clicks") {
    SoundServer server;
    server.start();
    Daemon daemon{through(server)};
    Connection game = withOutput(daemon);
    // A cut anywhere is a large step on one side or the other.
    const Samples cycles = sine(100, 0.5, 4920);
    writeSound(daemon.folder() / "round.wav",
               {{{cycles.begin(), cycles.end() - 120}, {cycles.begin() + 120, cycles.end()}}});
    game.must(R"({"op":"load","cue":"round","path":"round.wav"})");
    game.must(R"({"op":"loop","cue":"round","fadeInMs":20})");
    nextHeard(server, 100);
    SUBCASE("SIGTERM") {
        CHECK(daemon.stop() == 0);
    }
    SUBCASE("a switch, and quit") {
        game.must(R"({"op":"output","output":"second"})");
        letPlay(game, 400);
        game.must(R"({"op":"quit"})");
        CHECK(daemon.process().wait() == 0);
    }
    const Audio heard = heardOnceSilent(server);
    CHECK(peak(heard) > 0.49);
    CHECK(maxStep(heard) < 0.01);
}

}  // namespace cued::test
