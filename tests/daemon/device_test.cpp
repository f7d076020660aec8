#include <algorithm>
#include <csignal>

#include "tests/daemon/rig.hpp"
#include "tests/daemon/sound_server.hpp"

namespace cued::test {

TEST_CASE("through PortAudio, a file loop is continuous, sample for sample, while its game restarts") {
    SoundServer server;
    server.start();
    const Daemon daemon{through(server)};
    const Audio music{{noise(0.4, 7001, 1), noise(0.4, 7001, 2)}};
    writeSound(daemon.folder() / "music.wav", music);
    for (int launch = 0; launch < 2; ++launch) {
        Connection game = withOutput(daemon);
        game.must(R"({"op":"hello","stage":"game","lingerMs":10000})");
        game.must(R"({"op":"load","cue":"music","path":"music.wav"})");
        game.must(R"({"op":"loop","cue":"music"})");
        letPlay(game, 400);
    }
    nextHeard(server, 500);
    const Audio heard = server.heard();
    for (std::size_t side = 0; side < 2; ++side) {
        const View played = audible(heard.channels[side]);
        REQUIRE(played.size() > 40'000);
        Samples expected(played.size());
        for (std::size_t frame = 0; frame < played.size(); ++frame)
            expected[frame] = music.channels[side][frame % 7001];
        CHECK(maxDifference(played, expected) == 0);
    }
}

TEST_CASE("with no sound card it answers, keeps time, emits events, and says so once") {
    Daemon daemon{{.output = "default"}};
    Connection game = daemon.connect();
    CHECK_FALSE(statusOf(game).output.has_value());
    CHECK(statusOf(game).outputFault.has_value());
    CHECK(game.must(R"({"op":"devices"})")["devices"].size() == 0);
    game.must(defineTone);
    game.must(R"({"op":"play","cue":"tone"})");
    CHECK(game.event("cue:skipped")["reason"].string() == "locked");
    letPlay(game, 700);

    game.must(R"({"op":"output","output":"null"})");
    game.event("audio:unlocked");
    CHECK(statusOf(game).output == "null");
    CHECK(daemon.stop() == 0);
    const std::string log = daemon.process().err();
    CHECK(contains(log, "no output"));
    CHECK_MESSAGE(std::ranges::count(log, '\n') == 3, log);
}

TEST_CASE("an output that comes late unlocks the stage, and its loop begins") {
    SoundServer server;
    const Daemon daemon{through(server)};
    Connection game = daemon.connect();
    game.must(defineTone);
    game.must(loopTone);
    CHECK_FALSE(game.must(stateOp)["unlocked"].boolean());
    server.start();
    game.event("device:opened");
    game.event("audio:unlocked");
    CHECK(amplitudeAt(nextHeard(server, 200).left(), 100) == doctest::Approx(0.5).epsilon(0.02));
}

TEST_CASE("when the sound server dies or freezes, time goes on, and the loop returns without stale sounds") {
    SoundServer server;
    server.start();
    const Daemon daemon{through(server)};
    Connection game = withOutput(daemon);
    game.must(defineTone);
    game.must(R"({"op":"define","cue":"beep","spec":{"freq":3000,"durationMs":50}})");
    game.must(loopTone);
    nextHeard(server, 100);
    const auto start = Clock::now();
    const double clockAtStart = clockOf(game);

    bool frozen = false;
    SUBCASE("killed") {
        server.kill();
    }
    SUBCASE("frozen") {
        frozen = true;
        server.signal(SIGSTOP);
    }
    game.event("device:lost");
    MESSAGE("noticed after ", millisecondsSince(start), " ms");
    CHECK_FALSE(statusOf(game).output.has_value());
    CHECK(game.request(R"({"op":"devices"})").ok());
    game.must(R"({"op":"play","cue":"beep","voice":1})");
    CHECK(game.event("voice:ended")["reason"].string() == "finished");

    frozen ? server.signal(SIGCONT) : server.start();
    const auto returned = Clock::now();
    game.event("device:opened");
    MESSAGE("back after ", millisecondsSince(returned), " ms");
    CHECK(statusOf(game).output == "default");
    letPlay(game, 600);
    CHECK(frequency(nextHeard(server, 200).left()) == doctest::Approx(100).epsilon(1e-3));
    CHECK(peak(server.heard()) < 0.501);
    // The clock leads the sound by what the device buffers, before the loss and after it.
    CHECK(std::abs(clockOf(game) - clockAtStart - millisecondsSince(start)) < 500);
}

TEST_CASE("a device that opens and then never plays is lost once, and not taken for working again") {
    SoundServer server;
    server.start();
    const auto suspend = [&](const char* flag) {
        REQUIRE(
            run({"pactl", "suspend-sink", "speakers", flag}, {.environment = server.environment()}).status ==
            0);
    };
    suspend("1");
    const Daemon daemon{{.output = "default", .environment = server.environment()}};
    Connection game = joined(daemon, "game");
    REQUIRE(eventually([&] { return statusOf(game).outputFault.has_value(); }));
    game.backlog().clear();
    letPlay(game, 1500);
    CHECK(game.backlog().empty());
    CHECK_FALSE(statusOf(game).output.has_value());
    suspend("0");
    game.event("device:opened");
}

TEST_CASE("a frozen sound server stops neither a start, a switch to null, nor an end") {
    SoundServer server;
    server.start();
    Daemon playing{through(server)};
    Connection game = withOutput(playing);
    server.signal(SIGSTOP);

    Daemon late{through(server)};
    Connection client = late.connect();
    CHECK(contains(statusOf(client).outputFault.value(), "does not answer"));
    CHECK(client.request(syncOp).ok());
    CHECK(late.stop() == 0);

    game.must(R"({"op":"output","output":"null"})");
    letPlay(game, 20);
    CHECK(playing.stop() == 0);
}

TEST_CASE("the output is switched while running, and a wrong name lists the right ones") {
    SoundServer server;
    server.start();
    DaemonOptions options = through(server);
    options.capture = true;
    Daemon daemon{options};
    Connection game = withOutput(daemon);
    game.must(defineTone);
    game.must(loopTone);
    CHECK(game.must(R"({"op":"devices"})").as<protocol::DeviceList>().devices.size() == 2);
    for (const char* name : {"second", "null", "default"}) {
        const std::optional<std::string> before = statusOf(game).output;
        CHECK(contains(game.request(R"({"op":"output","output":"third"})").message(), "\"second\""));
        CHECK(statusOf(game).output == before);
        game.must(with(R"({"op":"output","output":"#"})", name));
        CHECK(game.event("device:opened")["device"].string() == name);
        CHECK(statusOf(game).output == name);
        letPlay(game, 50);
    }
    CHECK(peak(nextHeard(server, 100)) > 0.49);
    const Audio capture = daemon.captured();
    CHECK(toneError(audible(capture.left())) < 1e-4);

    const Finished refused = run({cuedProgram, "--output", "third"}, daemon.launch());
    CHECK(refused.status == 2);
    CHECK(contains(refused.err, "\"second\""));
}

}  // namespace cued::test
