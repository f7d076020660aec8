#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <future>

#include "tests/replay/logs.hpp"
#include "tests/replay/traffic.hpp"

namespace cued::test {
namespace {

const DaemonOptions recording{.arguments = {"--record", "log.jsonl"}, .capture = true};

Finished replayOf(const Daemon& daemon, const std::string& log = "log.jsonl") {
    return cuectlFor(daemon, {"replay", log, "--wav", "replay.wav", "--events", "-"});
}

void awaitClock(Connection& game, double moreMs) {
    const auto clockMs = [&] { return game.must(R"({"op":"state"})")["clockMs"].number(); };
    const double until = clockMs() + moreMs;
    REQUIRE(eventually([&] { return clockMs() >= until; }));
}

bool worthComparing(const Line& line) {
    // The unlock comes before anyone can listen, and a replay has no device.
    return !line.event().empty() && line.event() != "audio:unlocked" && !line.event().starts_with("device:");
}

// Ends the stage's sounds, so that the list has a known last event.
std::vector<std::string> eventsHeardBy(Connection& watcher, Connection other) {
    other.must(R"({"op":"hello","stage":"game"})");
    other.must(R"({"op":"destroy"})");
    watcher.must(R"({"op":"sync"})");
    std::vector<std::string> events;
    for (const Line& line : watcher.backlog()) {
        if (worthComparing(line)) events.push_back(line.text());
    }
    return events;
}

std::vector<std::string> eventsReplayed(const std::string& output, std::string_view stage) {
    std::vector<std::string> events;
    for (const Line& line : linesOf(output)) {
        if (worthComparing(line) && line["stage"].string() == stage)
            events.push_back(line.text().substr(0, line.text().rfind(",\"frame\":")) + '}');
    }
    return events;
}

void checkOtherVectors(const Daemon& daemon, const Audio& live) {
    for (const char* vectors : {"avx2", "sse4", "scalar"}) {
        Launch launch = daemon.launch();
        launch.environment["CUED_VECTOR"] = vectors;
        REQUIRE(run({cuectlProgram, "replay", "log.jsonl", "--wav", "other.wav"}, launch).status == 0);
        const Audio other = readSound(daemon.folder() / "other.wav");
        const double differenceDb = decibels(
            std::max(maxDifference(other.left(), live.left()), maxDifference(other.right(), live.right())));
        CHECK_MESSAGE(differenceDb < -100, std::string{vectors});
    }
}

void checkRandomRun(unsigned seed, std::chrono::milliseconds length) {
    CAPTURE(seed);
    Daemon daemon{{.arguments = {"--record", "log.jsonl", "--seed", std::to_string(seed), "--block",
                                 seed % 2 == 0 ? "256" : "64"},
                   .capture = true}};
    writeTrafficSounds(daemon.folder());
    Connection watcher = daemon.connect();
    watcher.must(R"({"op":"hello","stage":"game"})");
    std::vector<std::future<void>> games;
    for (const char* stage : {"game", "game", "default"})
        games.push_back(std::async(std::launch::async, sendRandomTraffic, std::cref(daemon), stage,
                                   std::size_t{seed} * 3 + games.size(), length));
    for (auto& game : games) game.get();
    const auto heard = eventsHeardBy(watcher, daemon.connect());
    const Audio live = daemon.captured();
    REQUIRE(peak(live) > 0.05);
    REQUIRE(heard.size() > 20);

    const Finished finished = replayOf(daemon);
    REQUIRE_MESSAGE(finished.status == 0, finished.err);
    const Audio replayed = readSound(daemon.folder() / "replay.wav");
    REQUIRE(replayed.frames() == live.frames());
    CHECK_MESSAGE((replayed == live), "from frame ",
                  std::ranges::mismatch(live.left(), replayed.left()).in1 - live.left().begin());
    const auto events = eventsReplayed(finished.out, "game");
    REQUIRE(events.size() >= heard.size());
    for (std::size_t i = 0; i < heard.size(); ++i) REQUIRE(events[i] == heard[i]);
    checkOtherVectors(daemon, live);
}

}  // namespace

TEST_CASE("a replay of random traffic equals the live capture, bit for bit and event for event") {
    const bool atLength = std::getenv("CUED_LONG_TESTS") != nullptr;
    std::vector<std::future<void>> runs;
    for (unsigned seed = 1; seed <= (atLength ? 20U : 2U); ++seed)
        runs.push_back(
            std::async(std::launch::async, checkRandomRun, seed, std::chrono::seconds{atLength ? 20 : 3}));
    for (auto& each : runs) each.get();
}

TEST_CASE("a recording names the assets that have changed or gone, and its bundle needs none of them") {
    Daemon daemon{recording};
    const auto file = daemon.folder() / "sfx/hum.wav";
    std::filesystem::create_directory(file.parent_path());
    writeSound(file, {{sine(200, 0.5, 4800)}});
    Connection game = daemon.connect();
    game.must(R"({"op":"hello","assetRoot":)" + protocol::quote(file.parent_path().string()) + '}');
    CHECK(game.request(R"({"op":"load","cue":"late","path":"late.wav"})").code() == "load-failed");
    game.must(R"({"op":"load","cue":"hum","path":"hum.wav"})");
    game.must(R"({"op":"loop","cue":"hum"})");
    awaitClock(game, 50);
    const Audio live = daemon.captured();
    REQUIRE(peak(live) > 0.4);
    CHECK_HAS(readText(daemon.folder() / "log.jsonl"), R"("assetRoot":"sfx")");

    writeSound(daemon.folder() / "sfx/late.wav", {{sine(200, 0.5, 100)}});
    const Finished same = replayOf(daemon);
    REQUIRE_STATUS(same, 0);
    CHECK(eventsNamed(same.out, "asset:failed").size() == 1);
    REQUIRE(cuectlFor(daemon, {"bundle", "log.jsonl", "bundle"}).status == 0);

    writeSound(file, {{sine(300, 0.5, 4800)}});
    const Finished changed = replayOf(daemon);
    CHECK(changed.status == 1);
    CHECK_HAS(changed.err, "hum.wav\" has changed");
    cuectlFor(daemon, {"test", "log.jsonl", "--junit", "junit.xml"});
    const Finished notes = run({"xmllint", "--xpath", "string(//system-out)", daemon.folder() / "junit.xml"});
    CHECK_HAS(notes.out, "hum.wav\" has changed");
    std::filesystem::remove(file);
    const Finished gone = replayOf(daemon);
    CHECK(gone.status == 1);
    CHECK_HAS(gone.err, "hum.wav");

    const Finished bundled = replayOf(daemon, "bundle/log.jsonl");
    REQUIRE_STATUS(bundled, 0);
    CHECK((readSound(daemon.folder() / "replay.wav") == live));
}

TEST_CASE("a log that a crash cut off replays up to the cut, and says so") {
    Daemon daemon{recording};
    Connection game = daemon.connect();
    game.sendBytes(tone);
    game.must(R"({"op":"loop","cue":"tone"})");
    awaitClock(game, 100);
    game.must(R"({"op":"setMuted","muted":false})");
    const auto log = daemon.folder() / "log.jsonl";
    REQUIRE(eventually([&] { return readText(log).find("setMuted") != std::string::npos; }));
    daemon.kill();
    writeText(log, readText(log) + R"({"frame":99999,"op":"pl)");

    const Finished finished = replayOf(daemon);
    REQUIRE_STATUS(finished, 0);
    CHECK_HAS(finished.err, "cut off");
    CHECK(framesAbove(readSound(daemon.folder() / "replay.wav").left(), 0).size() > 4000);
}

TEST_CASE("a recording holds what the daemon restored from its last run") {
    Daemon daemon{recording};
    writeSound(daemon.folder() / "hum.wav", {{sine(200, 0.5, 4800)}});
    Connection before = daemon.connect();
    before.must(R"({"op":"load","cue":"hum","path":"hum.wav"})");
    before.must(R"({"op":"loop","cue":"hum"})");
    REQUIRE(daemon.stop() == 0);
    daemon.start();
    Connection after = daemon.connect();
    REQUIRE(eventually([&] { return after.must(R"({"op":"looping","cue":"hum"})")["looping"].boolean(); }));
    awaitClock(after, 100);
    const Audio live = daemon.captured();
    REQUIRE(peak(live) > 0.4);
    const Finished finished = replayOf(daemon);
    REQUIRE_STATUS(finished, 0);
    CHECK((readSound(daemon.folder() / "replay.wav") == live));
}

TEST_CASE("a recording marks time only while there is sound, and fails a test if it is cut off") {
    Daemon daemon{recording};
    const auto log = daemon.folder() / "log.jsonl";
    Connection game = daemon.connect();
    awaitClock(game, 400);
    CHECK_LACKS(readText(log), "reached");
    game.sendBytes(tone);
    game.must(R"({"op":"loop","cue":"tone"})");
    REQUIRE(eventually([&] {
        const std::string text = readText(log);
        const auto first = text.find("reached", text.find(R"("op":"loop")"));
        return first != std::string::npos && first != text.rfind("reached");
    }));
    daemon.kill();
    const Finished finished = replayOf(daemon);
    REQUIRE_STATUS(finished, 0);
    CHECK(framesAbove(readSound(daemon.folder() / "replay.wav").left(), 0).size() > 18'000);

    writeText(log, readText(log) + R"({"op":"expect","that":"heard","cue":"tone"})" + '\n');
    const Finished tested = cuectlFor(daemon, {"test", "log.jsonl"});
    CHECK(tested.status == 1);
    CHECK_HAS(tested.out, "cut off");
}

TEST_CASE("a recording sets an earlier one aside, and overwrites nothing") {
    Daemon daemon{{.capture = true}};
    writeSound(daemon.folder() / "hum.wav", {{sine(200, 0.5, 4800)}});
    writeText(daemon.folder() / "bank.json", R"({"bank":1,"cues":{}})");
    const auto startWith = [&](Arguments flags) {
        flags.insert(flags.begin(),
                     {cuedProgram, "--socket", "second", "--output", "null", "--exit-when-idle", "0"});
        return run(flags, daemon.launch());
    };
    writeText(daemon.folder() / "typed.jsonl", tone);
    for (const char* name : {"hum.wav", "bank.json", "typed.jsonl"}) {
        const std::string before = readText(daemon.folder() / name);
        for (const Finished& refused :
             {cuectlFor(daemon, {"record", name, "--detach"}), startWith({"--record", name})}) {
            CHECK(refused.status == 1);
            CHECK_HAS(refused.err, "is not a log");
        }
        CHECK((readText(daemon.folder() / name) == before));
    }
    const Finished shared = startWith({"--record", "same", "--capture", "./same"});
    CHECK(shared.status == 2);
    CHECK_HAS(shared.err, "the same file");
    const std::string earlier = "{\"log\":1}\n" + std::string{tone};
    writeText(daemon.folder() / "old.jsonl", earlier);
    for (const char* duration : {"-5s", "1e18"})
        CHECK(cuectlFor(daemon, {"record", "old.jsonl", "--duration", duration}).status == 2);
    CHECK(cuectlFor(daemon, {"record", "old.jsonl", "--duration", "10ms"}).status == 0);
    CHECK(readText(daemon.folder() / "old.1.jsonl") == earlier);
}

TEST_CASE("a full disk stops the recording with an error, and not the sound") {
    Daemon daemon{{.arguments = {"--record", "/dev/full", "--capture", "live.wav"}}};
    Connection game = daemon.connect();
    REQUIRE(eventually([&] { return daemon.process().err().find("No space left") != std::string::npos; }));
    game.sendBytes(tone);
    game.must(R"({"op":"loop","cue":"tone"})");
    awaitClock(game, 100);
    CHECK(daemon.stop() == 1);
    CHECK(peak(readSound(daemon.folder() / "live.wav")) == doctest::Approx(0.5).epsilon(0.001));
}

TEST_CASE("a recording of a running stage begins with its present state, and leaves other stages out") {
    Daemon daemon;
    writeSound(daemon.folder() / "low.wav", {{sine(200, 0.2, 4800)}});
    writeSound(daemon.folder() / "high.wav", {{sine(1000, 0.2, 4800)}});
    Connection game = daemon.connect();
    Connection other = daemon.connect();
    game.must(R"({"op":"hello","stage":"game"})");
    other.must(R"({"op":"hello","stage":"other"})");
    game.must(R"({"op":"load","cue":"low","path":"low.wav"})");
    game.must(R"({"op":"play","cue":"low","voice":1,"loop":true,"volume":0.5})");
    awaitClock(game, 300);

    Process recorder{{cuectlProgram, "--stage", "game", "record", "log.jsonl"}, daemon.launch()};
    REQUIRE(eventually([&] { return !recorder.out().empty(); }));
    other.must(R"({"op":"load","cue":"secret","path":"low.wav"})");
    CHECK(!other.request(R"({"op":"play","cue":"absent"})").ok());
    CHECK(!game.request(R"({"op":"stop","cue":"absent"})").ok());
    game.must(R"({"op":"load","cue":"high","path":"high.wav"})");
    const double soonMs = game.must(R"({"op":"state"})")["clockMs"].number() + 50;
    game.must(R"({"op":"loop","cue":"high","whenMs":)" + std::to_string(soonMs) + '}');
    awaitClock(game, 250);
    recorder.signal(SIGINT);
    REQUIRE(recorder.wait() == 0);

    const std::string log = readText(daemon.folder() / "log.jsonl");
    CHECK_LACKS(log, "secret");
    CHECK_LACKS(log, R"("was":"play")");
    const Finished finished = replayOf(daemon);
    REQUIRE_STATUS(finished, 0);
    const Audio audio = readSound(daemon.folder() / "replay.wav");
    CHECK(amplitudeAt(audio.left().first(4800), 200) == doctest::Approx(0.1).epsilon(0.01));
    CHECK(amplitudeAt(audio.left().last(4800), 1000) == doctest::Approx(0.2).epsilon(0.01));

    writeSound(daemon.folder() / "low.wav", {{sine(300, 0.2, 4800)}});
    CHECK_HAS(replayOf(daemon).err, "low.wav\" has changed");
}

TEST_CASE("--live sends a log to the daemon at its own pace, with its own clients") {
    Daemon daemon{{.capture = true}};
    const Workshop shop;
    writeSound(shop / "hum.wav", {{sine(200, 0.5, 4800)}});
    shop.write("log.jsonl", R"({"client":70,"op":"load","cue":"hum","path":"hum.wav"}
{"client":70,"op":"play","cue":"hum","voice":1,"loop":true}
{"ms":300,"client":80,"op":"stop","voice":1,"owner":70}
{"client":80,"op":"batch","ops":[{"op":"play","cue":"absent"}]}
{"ms":1000,"op":"end"})");
    const Finished finished = cuectlFor(daemon, {"replay", shop / "log.jsonl", "--live"});
    CHECK(finished.status == 1);
    CHECK_HAS(finished.err, "log.jsonl:4: ");
    const Audio live = daemon.captured();
    const auto sounding = framesAbove(live.left(), 0);
    REQUIRE(!sounding.empty());
    CHECK(sounding.back() - sounding.front() > 7'200);
    CHECK(sounding.back() - sounding.front() < 45'000);
}

}  // namespace cued::test
