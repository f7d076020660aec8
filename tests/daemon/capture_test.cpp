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

TEST_CASE("--hrtf takes another head, for the sound and for its replay") {
    const TempDir folder;
    const std::string head = folder / "mirrored.sofa";
    const std::string source = CUED_SOURCE_DIR "/tests/daemon/mirrored_head.cdl";
    REQUIRE(run({"ncgen", "-k", "nc4", "-o", head, source}).status == 0);
    Daemon daemon{{.arguments = {"--hrtf", head, "--record", "head.log"}, .capture = true}};
    Connection game = daemon.connect();
    game.must(R"({"op":"define","cue":"high","spec":{"freq":2000,"durationMs":9}})");
    game.must(R"({"op":"loop","cue":"high","at":[1,0,0]})");
    letPlay(game, 100);
    const Audio capture = daemon.captured();
    CHECK(rms(capture.left()) / rms(capture.right()) == doctest::Approx(4).epsilon(0.05));
    CHECK((replayOf(daemon, "head.log") == capture));
}

TEST_CASE("an earlier run's capture and recording are kept under new names, also after a crash") {
    Daemon daemon{{.arguments = {"--record", "session.log"}, .capture = true}};
    const auto folder = daemon.folder();
    std::vector<std::pair<std::string, std::string>> runs;
    for (const bool crash : {false, true}) {
        Connection game = daemon.connect();
        game.must(defineTone);
        game.must(loopTone);
        REQUIRE(eventually([&] { return contains(readText(folder / "session.log"), "loop"); }));
        crash ? daemon.kill() : static_cast<void>(daemon.stop());
        runs.emplace_back(readText(folder / "capture.wav"), readText(folder / "session.log"));
        daemon.start();
    }
    for (int number = 1; number <= 2; ++number) {
        CHECK((readText(folder / with("capture.#.wav", number)) == runs[number - 1].first));
        CHECK(readText(folder / with("session.#.log", number)) == runs[number - 1].second);
    }
    CHECK(contains(daemon.process().err(), "capture.2.wav"));
}

TEST_CASE("--capture and --record refuse a file that cued did not write, and leave it as it was") {
    const TempDir home;
    writeSound(home / "theme.wav", {{sine(200, 0.5, 480)}});
    writeText(home / "by-hand.jsonl", defineTone);
    for (const char* flag : {"--capture", "--record"}) {
        for (const char* name : {"theme.wav", "by-hand.jsonl"}) {
            const std::string before = readText(home / name);
            const Finished refused =
                run({cuedProgram, "--output", "null", "--exit-when-idle", "0", flag, name},
                    {.home = home.path()});
            CHECK(refused.status == 1);
            CHECK(contains(refused.err, "will not overwrite"));
            CHECK((readText(home / name) == before));
        }
    }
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
