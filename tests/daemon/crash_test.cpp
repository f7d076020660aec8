#include <algorithm>
#include <csignal>
#include <random>
#include <thread>

#include "tests/daemon/rig.hpp"

namespace cued::test {
namespace {

std::filesystem::path stateFolderOf(const Daemon& daemon) {
    return daemon.socket().string() + ".state";
}

std::filesystem::path onlyStateFile(const Daemon& daemon) {
    return *std::filesystem::directory_iterator{stateFolderOf(daemon)};
}

Connection loopingGame(const Daemon& daemon, std::string_view stage = "game") {
    Connection game = joined(daemon, stage);
    game.must(defineTone);
    game.must(loopTone);
    return game;
}

std::string tweaksOf(const Daemon& daemon) {
    std::string text;
    protocol::writeJson(text, joined(daemon, "game").must(R"({"op":"tweak"})")["tweaks"]);
    return text;
}

// Every step changes the stage in a way of its own, so that the stage shows how many were taken.
std::string stepRequest(int step) {
    const std::string declare = step % 4 == 0
                                    ? R"({"op":"load","cue":"c#","path":"a.wav"})"
                                    : R"({"op":"define","cue":"c#","spec":{"freq":440,"durationMs":9}})";
    switch (step % 8) {
        case 1:
        case 5:
            return with(R"({"op":"loop","cue":"c#"})", step - 1);
        case 3:
            return with(R"({"op":"unload","cue":"c#"})", step - 1);
        case 7:
            return with(R"({"op":"stop","cue":"c#"})", step - 3);
        default:
            return with(declare, step);
    }
}

std::pair<Names, Names> stageAfter(int steps) {
    Names cues;
    Names loops;
    for (int step = 0; step < steps; step += 2) {
        if (step % 8 != 2 || steps <= step + 1) cues.push_back(with("c#", step));
        if (step % 4 == 0 && steps > step + 1 && (step % 8 == 0 || steps <= step + 3))
            loops.push_back(with("c#", step));
    }
    std::ranges::sort(cues);
    std::ranges::sort(loops);
    return {cues, loops};
}

}  // namespace

TEST_CASE("after kill -9, all that was acknowledged is back, and sounds") {
    Daemon daemon{{.capture = true}};
    writeSound(daemon.folder() / "sounds/hum.wav", {{sine(1000, 0.2, 4800)}});
    const std::string oddName = "../qu\"iet é/\n";
    {
        Connection game = daemon.connect();
        game.must(R"({"op":"hello","stage":"game","assetRoot":"sounds"})");
        game.must(defineTone);
        game.must(R"({"op":"load","cue":"hum","path":"hum.wav"})");
        game.must(R"({"op":"loop","cue":"tone","channel":"music"})");
        game.must(R"({"op":"set","channel":"music","volume":0.5})");
        game.must(R"({"op":"node","node":"fridge","cue":"hum"})");
        game.must(R"({"op":"tweak","cue":"hum","gainDb":-6})");
        Connection quiet = loopingGame(daemon, oddName);
        quiet.must(R"({"op":"setMuted","muted":true})");
        daemon.kill();
    }
    daemon.start();
    Connection game = joined(daemon, "game");
    CHECK(cuesOf(game) == Names{"hum", "tone"});
    CHECK(loopsOf(game) == Names{"tone"});
    CHECK(joined(daemon, oddName).must(stateOp)["muted"].boolean());
    letPlay(game, 500);
    const Audio sound = daemon.captured().between(200, 500);
    CHECK(amplitudeAt(sound.left(), 100) == doctest::Approx(0.25).epsilon(0.005));
    CHECK(amplitudeAt(sound.left(), 1000) == doctest::Approx(0.1).epsilon(0.005));
}

TEST_CASE("after kill -9, loops are as loud as they were") {
    Daemon daemon;
    Connection game = joined(daemon, "game");
    game.must(defineTone);
    SUBCASE("far from a listener that has moved") {
        game.must(R"({"op":"listener","at":[0,0,4]})");
        game.must(R"({"op":"loop","cue":"tone","at":[0,0,0]})");
    }
    SUBCASE("through a source") {
        game.must(R"({"op":"source","source":1,"at":[4,0,0],"volume":0.5,"spatial":{"refDistance":2}})");
        game.must(R"({"op":"loop","cue":"tone","source":1})");
    }
    SUBCASE("placed by an oddly written line") {
        game.must(loopTone);
        game.send(
            "\xef\xbb\xbf { \"at\" : [4e0, 0] ,\r\"id\":{}, \"cue\":\"\\u0074one\", \"op\":\"place\" }\r");
        game.must(syncOp);
    }
    daemon.kill();
    daemon.start();
    CHECK(joined(daemon, "game").must(R"({"op":"get","cue":"tone"})")["loudness"].number() ==
          doctest::Approx(0.25));
}

TEST_CASE("what was silent before kill -9 is silent after it") {
    Daemon daemon{{.capture = true}};
    Connection game = joined(daemon, "game");
    game.must(defineTone);
    SUBCASE("a loop that is waiting for its time") {
        game.must(R"({"op":"loop","cue":"tone","delayMs":600000})");
    }
    SUBCASE("a node that was stopped") {
        game.must(R"({"op":"node","node":"n","cue":"tone","rows":[[0,0,-2],[4,0,0]]})");
        game.must(R"({"op":"stop","all":true})");
    }
    SUBCASE("a node that has played once") {
        game.must(R"({"op":"node","node":"n","cue":"tone","trigger":"once"})");
    }
    // The first start reads the changes, and the second the description that the first wrote.
    for (int round = 0; round < 2; ++round) {
        daemon.kill();
        daemon.start();
        Connection again = joined(daemon, "game");
        letPlay(again, 100);
        CHECK(again.must(R"({"op":"stats"})")["audible"].number() == 0);
    }
    CHECK(peak(daemon.captured()) == 0);
}

TEST_CASE("a delayed loop that has begun does not wait again after kill -9") {
    Daemon daemon;
    Connection game = joined(daemon, "game");
    game.must(defineTone);
    game.must(R"({"op":"loop","cue":"tone","delayMs":400})");
    letPlay(game, 450);
    daemon.kill();
    daemon.start();
    CHECK(joined(daemon, "game").must(R"({"op":"get","cue":"tone"})")["startMs"].number() < 400);
}

TEST_CASE("a state folder that is deleted is written again") {
    Daemon daemon;
    Connection game = loopingGame(daemon);
    std::filesystem::remove_all(stateFolderOf(daemon));
    SUBCASE("before the next change is acknowledged") {
        game.must(R"({"op":"setMuted","muted":true})");
    }
    SUBCASE("with no change") {
        REQUIRE(eventually([&] {
            return exists(stateFolderOf(daemon)) && !is_empty(stateFolderOf(daemon)) &&
                   onlyStateFile(daemon).extension() == ".stage";
        }));
    }
    daemon.kill();
    daemon.start();
    Connection again = joined(daemon, "game");
    CHECK(loopsOf(again) == Names{"tone"});
}

TEST_CASE("the end of its terminal ends the daemon cleanly") {
    Daemon daemon;
    daemon.process().signal(SIGHUP);
    CHECK(daemon.process().wait() == 0);
    CHECK_FALSE(exists(daemon.socket()));
}

TEST_CASE("kills at random moments lose nothing that was acknowledged") {
    Daemon daemon;
    writeSound(daemon.folder() / "a.wav", {{noise(0.01, 480)}});
    std::mt19937 random{7};
    int steps = 0;
    int acknowledged = 0;
    double slowestMs = 0;
    for (int round = countFromEnvironment("CUED_TEST_KILLS", 15); round > 0; --round) {
        Connection game = joined(daemon, "game");
        if (steps > 800) {
            game.must(R"({"op":"destroy"})");
            steps = 0;
        }
        std::jthread killer{[&daemon, delay = std::chrono::microseconds{random() % 30'000}] {
            std::this_thread::sleep_for(delay);
            daemon.process().signal(SIGKILL);
        }};
        const auto takeSteps = [&] {
            for (;; ++steps, ++acknowledged) CHECK(game.request(stepRequest(steps)).ok());
        };
        CHECK_THROWS(takeSteps());
        killer.join();
        daemon.process().wait();

        const auto start = Clock::now();
        daemon.start();
        Connection again = joined(daemon, "game");
        const std::pair found{cuesOf(again), loopsOf(again)};
        slowestMs = std::max(slowestMs, millisecondsSince(start));
        // The step that was under way may have been taken or not.
        if (found != stageAfter(steps)) REQUIRE(found == stageAfter(++steps));
    }
    CHECK(acknowledged > 0);
    MESSAGE(acknowledged, " requests acknowledged; the slowest restart took ", slowestMs, " ms");
}

TEST_CASE("quit forgets the loops, and SIGTERM those of games that have gone") {
    Daemon daemon;
    loopingGame(daemon, "gone");
    Connection running = loopingGame(daemon, "running");
    running.must(syncOp);
    REQUIRE(daemon.stop() == 0);
    daemon.start();
    Connection client = daemon.connect();
    REQUIRE(statusOf(client).stages.size() == 1);
    client.must(R"({"op":"hello","stage":"running"})");
    CHECK(loopsOf(client) == Names{"tone"});

    client.must(R"({"op":"quit"})");
    REQUIRE(daemon.process().wait() == 0);
    daemon.start();
    Connection last = daemon.connect();
    CHECK(statusOf(last).stages.empty());
}

TEST_CASE("tweaks survive quit and a reboot, until they are reverted") {
    DaemonOptions options;
    std::string folder = "state/cued";
    SUBCASE("under XDG_STATE_HOME") {}
    SUBCASE("under --state-dir") {
        options.arguments = {"--state-dir", folder = "mine"};
    }
    Daemon daemon{options};
    Connection game = loopingGame(daemon);
    game.must(R"({"op":"tweak","cue":"tone","gainDb":-3})");
    game.must(R"({"op":"quit"})");
    daemon.process().wait();
    CHECK_FALSE(std::filesystem::is_empty(daemon.folder() / folder));
    std::filesystem::remove_all(daemon.folder() / "run");
    daemon.start();
    CHECK(tweaksOf(daemon) == R"({"tone":{"gainDb":-3}})");
    joined(daemon, "game").must(R"({"op":"tweak","revert":true})");
    daemon.kill();
    daemon.start();
    CHECK(tweaksOf(daemon) == "{}");
}

TEST_CASE("a damaged file is set aside with a message, and what can be read of it is used") {
    Daemon daemon;
    loopingGame(daemon);
    daemon.kill();
    const auto file = onlyStateFile(daemon);
    std::string text = readText(file);
    Names loops;
    SUBCASE("torn") {
        text += R"({"op":"stop","cue":"to)";
        loops = {"tone"};
    }
    SUBCASE("garbage") {
        text.assign("\xff\0\x1b[2J", 6);
    }
    SUBCASE("empty") {
        text.clear();
    }
    SUBCASE("from a later version") {
        text.replace(text.find('1'), 1, "2");
    }
    writeText(file, text);
    daemon.start();
    CHECK(contains(daemon.process().err(), "set aside"));
    CHECK(readText(file.string() + ".damaged") == text);
    daemon.kill();
    daemon.start();
    Connection game = joined(daemon, "game");
    CHECK(loopsOf(game) == loops);
}

TEST_CASE("a sound file that has gone, or a state folder that cannot be made, is only reported") {
    Daemon daemon;
    writeSound(daemon.folder() / "a.wav", {{noise(0.1, 480)}});
    loopingGame(daemon).must(R"({"op":"load","cue":"a","path":"a.wav"})");
    daemon.kill();
    std::filesystem::remove(daemon.folder() / "a.wav");
    daemon.start();
    CHECK(contains(daemon.process().err(), "a.wav"));
    Connection game = joined(daemon, "game");
    CHECK(loopsOf(game) == Names{"tone"});

    Daemon unsaved{{.arguments = {"--state-dir", "/dev/null/state"}}};
    loopingGame(unsaved);
    CHECK(contains(unsaved.process().err(), "would not survive a crash"));
}

TEST_CASE("the saved state does not grow with a stage's history") {
    Daemon daemon;
    Connection game = loopingGame(daemon);
    for (int step = 0; step <= 30'000; ++step) {
        game.send(with(R"({"op":"set","channel":"a-channel-with-a-long-name","volume":#e-5})", step));
        if (step % 1000 == 0) game.must(syncOp);
        game.backlog().clear();
    }
    CHECK(std::filesystem::file_size(onlyStateFile(daemon)) < 600'000);
    daemon.kill();
    daemon.start();
    CHECK(joined(daemon, "game")
              .must(R"({"op":"get","channel":"a-channel-with-a-long-name"})")["volume"]
              .number() == doctest::Approx(0.3).epsilon(1e-7));
}

TEST_CASE("a game that never comes back goes quiet after lingerMs, also across a crash") {
    Daemon daemon;
    std::optional<Connection> game{daemon.connect()};
    game->must(R"({"op":"hello","stage":"game","lingerMs":700})");
    game->must(defineTone);
    game->must(loopTone);
    SUBCASE("the game dies") {
        game.reset();
    }
    SUBCASE("the daemon dies too") {
        daemon.kill();
        daemon.start();
    }
    Connection watcher = daemon.connect();
    watcher.must(R"({"op":"hello","stage":"game","tool":true})");
    CHECK(eventually([&] { return loopsOf(watcher).empty(); }));
    CHECK(clockOf(watcher) >= 700);
    CHECK(cuesOf(watcher) == Names{"tone"});
}

}  // namespace cued::test
