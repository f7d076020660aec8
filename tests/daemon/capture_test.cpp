#include "tests/daemon/rig.hpp"

namespace cued::test {
namespace {

void setBusyScene(const Daemon& daemon, Connection& game) {
    writeSound(daemon.folder() / "wind.wav", {{noise(0.2, 9000)}, 44100});
    game.must(R"({"op":"load","cue":"wind","path":"wind.wav"})");
    game.must(R"({"op":"loop","cue":"wind","at":[2,0,-1]})");
    game.must(R"({"op":"define","cue":"hit","spec":{"freq":700,"durationMs":60,"gain":0.9},)"
              R"("options":{"pitchVariation":3,"maxInstances":3}})");
}

Audio replayOf(const Daemon& daemon, const char* log) {
    const Finished replay = run({cuectlProgram, "replay", log, "--wav", "replay.wav"}, daemon.launch());
    REQUIRE_MESSAGE(replay.status == 0, replay.err);
    return readSound(daemon.folder() / "replay.wav");
}

}  // namespace

TEST_CASE("a capture equals the replay of its recording, bit for bit and in length") {
    const std::vector<std::pair<Arguments, bool>> cases{
        {{}, false},
        {{"--block", "32", "--seed", "9"}, true},
        {{"--block", "441", "--rate", "44100", "--speakers", "5.1"}, false},
        {{"--block", "1024"}, true},
    };
    for (auto [arguments, quit] : cases) {
        arguments.insert(arguments.end(), {"--record", "session.log"});
        INFO(arguments[1]);
        Daemon daemon{{.arguments = arguments, .capture = true}};
        Connection game = joined(daemon, "game");
        setBusyScene(daemon, game);
        for (int step = 0; step < 12; ++step) {
            game.send(with(R"({"op":"play","cue":"hit","at":[#,1,0]})", step - 6));
            game.send(with(R"({"op":"place","cue":"wind","at":[2,0,#]})", step));
            game.must(syncOp);
        }
        CHECK(game.request(R"({"op":"play","cue":"absent"})").code() == "unknown-cue");
        game.must(R"({"op":"play","cue":"hit"})");
        if (quit) {
            game.must(R"({"op":"quit"})");
            daemon.process().wait();
        }
        const Audio capture = daemon.captured();
        const Audio replay = replayOf(daemon, "session.log");
        CHECK(peak(capture) > 0.1);
        CHECK(replay.frames() == capture.frames());
        CHECK((replay == capture));
    }
}

TEST_CASE("any block size gives the same unbroken tone, and keeps up with the clock") {
    for (const char* block : {"16", "100", "480", "4096"}) {
        INFO(block);
        const auto start = Clock::now();
        Daemon daemon{{.arguments = {"--block", block}, .capture = true}};
        Connection game = daemon.connect();
        game.must(defineTone);
        game.must(loopTone);
        letPlay(game, 200);
        const Audio capture = daemon.captured();
        CHECK(static_cast<double>(capture.frames()) / 48 < millisecondsSince(start) + 100);
        CHECK(frequency(audible(capture.left())) == doctest::Approx(100).epsilon(1e-4));
        CHECK(toneError(audible(capture.left())) < 1e-4);
    }
}

TEST_CASE("record writes one stage from its present state, and the file is whole at the reply") {
    const Daemon daemon{{.arguments = {"--record", "all.log"}}};
    Connection other = joined(daemon, "other");
    other.must(R"({"op":"define","cue":"high","spec":{"freq":3000,"durationMs":9}})");
    Connection game = joined(daemon, "game");
    const std::string log = daemon.folder() / "game.log";
    const std::string record = with(R"({"op":"record","path":#})", protocol::quote(log));
    CHECK(game.request(R"({"op":"record"})").code() == "conflict");
    CHECK(game.request(R"({"op":"record","path":"game.log"})").code() == "bad-path");
    CHECK(game.request(with(R"({"op":"record","path":"#/all.log"})", daemon.folder().string())).code() ==
          "conflict");

    game.sendBytes(std::string{defineTone} + '\n' + loopTone + '\n' + record + '\n');
    letPlay(game, 50);
    CHECK(game.request(record).code() == "conflict");
    CHECK(statusOf(game).recordings.back() == log);
    other.must(R"({"op":"loop","cue":"high"})");
    letPlay(game, 200);
    game.must(R"({"op":"record"})");
    CHECK(statusOf(game).recordings.size() == 1);

    const std::string text = readText(log);
    CHECK(text.find(R"("op":"define")") == text.rfind(R"("op":"define")"));
    const Audio replay = replayOf(daemon, "game.log");
    CHECK(replay.frames() > 11000);
    CHECK(amplitudeAt(replay.left(), 100) == doctest::Approx(0.5).epsilon(0.02));
    CHECK(amplitudeAt(replay.left(), 3000) < 1e-4);
}

TEST_CASE("a recording that cannot be written fails the daemon's exit, and not its sound") {
    Daemon daemon{{.arguments = {"--record", "/dev/full"}}};
    Connection game = daemon.connect();
    game.must(defineTone);
    REQUIRE(eventually([&] { return statusOf(game).recordings.empty(); }));
    CHECK(game.request(syncOp).ok());
    CHECK(daemon.stop() == 1);
    CHECK(contains(daemon.process().err(), "No space left"));
}

}  // namespace cued::test
