#include <algorithm>
#include <cmath>
#include <future>
#include <thread>

#include "tests/daemon/rig.hpp"

namespace cued::test {
namespace {

using Stop = std::atomic<bool>;

// Muted, so that only the tone is heard.
void visit(const Daemon& daemon, int stage, int round) {
    Connection game = joined(daemon, with("visitor-#", stage));
    game.send(R"({"op":"setMuted","muted":true})");
    game.must(with(R"({"op":"load","cue":"clip","path":"clip-#.wav"})", round % 4));
    game.must(R"({"op":"play","cue":"clip","voice":1,"loop":true,"at":[1,0,1]})");
    game.must(R"({"op":"unload","cue":"clip"})");
}

void writeClips(const Daemon& daemon) {
    for (unsigned clip = 0; clip < 4; ++clip) {
        writeSound(daemon.folder() / with("clip-#.wav", clip), {{noise(0.1, 11'025, clip + 1)}, 44100});
    }
}

std::size_t churn(const Daemon& daemon, int stage, const Stop& stop) {
    int rounds = 0;
    for (; !stop; std::this_thread::sleep_for(Timeout{50})) visit(daemon, stage, rounds++);
    return rounds;
}

// As fast as the daemon will take them, and each second line is an event for the stage's stalled reader.
std::size_t flood(const Daemon& daemon, const Stop& stop) {
    Connection flooder = daemon.connect();
    flooder.must(R"({"op":"hello","stage":"flooded","events":[]})");
    flooder.must(R"({"op":"setMuted","muted":true})");
    flooder.must(defineTone);
    flooder.must(loopTone);
    std::string lines;
    for (int step = 0; step < 500; ++step) {
        lines += with(R"({"op":"place","cue":"tone","at":[#,0,0]})", step) +
                 "\n{\"op\":\"play\",\"cue\":\"tone\"}\n";
    }
    std::size_t sent = 0;
    for (; !stop; sent += 1000) flooder.sendBytes(lines);
    return sent;
}

// One frame of each game, noting how long its reply took.
void playFrame(std::vector<Connection>& games, std::vector<double>& repliesMs) {
    for (Connection& game : games) {
        const auto start = Clock::now();
        game.must(R"({"op":"play","cue":"tone","at":[1,2,3],"volume":0})");
        repliesMs.push_back(millisecondsSince(start));
        game.backlog().clear();
    }
    std::this_thread::sleep_for(Timeout{16});
}

}  // namespace

TEST_CASE("rounds of connect, load, play, unload and disconnect leave nothing behind") {
    Daemon daemon;
    writeClips(daemon);
    Connection watcher = joined(daemon, "visitor-0");
    const auto afterRounds = [&](int rounds) {
        for (int round = 0; round < rounds; ++round) visit(daemon, 0, round);
        CHECK(eventually([&] {
            const Line stats = watcher.must(R"({"op":"stats"})");
            return stats["voices"].number() == 0 && stats["assetBytes"].number() == 0;
        }));
        return footprintOf(daemon.process().pid());
    };
    watcher.must(R"({"op":"hello","stage":"visitor-0","events":[]})");
    const Footprint before = afterRounds(100);
    const Footprint after = afterRounds(1000);
    CHECK(after.descriptors == before.descriptors);
    if (memoryIsMeasurable) CHECK(after.residentMb < before.residentMb + 2);
}

TEST_CASE("a tone is unbroken among 32 clients, beside a flooder and a stalled reader") {
    const int seconds = countFromEnvironment("CUED_TEST_SOAK_SECONDS", 3);
    Daemon daemon{{.capture = true}};
    writeClips(daemon);
    std::vector<Connection> games;
    games.reserve(26);
    for (int game = 0; game < 26; ++game) games.push_back(joined(daemon, with("game-#", game)));
    for (Connection& game : games) game.must(defineTone);
    games.front().must(loopTone);
    Connection stalled = joined(daemon, "flooded");

    Stop stop = false;
    std::vector<std::future<std::size_t>> others;
    // Declared after the futures, so that a failure stops their threads before it waits for them.
    const std::shared_ptr<Stop> stopOnExit{&stop, [](Stop* flag) { *flag = true; }};
    others.push_back(std::async(std::launch::async, flood, std::cref(daemon), std::cref(stop)));
    for (int stage = 0; stage < 4; ++stage) {
        others.push_back(std::async(std::launch::async, churn, std::cref(daemon), stage, std::cref(stop)));
    }
    std::vector<double> repliesMs;
    std::vector<Footprint> tenths;
    for (const auto start = Clock::now(); tenths.size() < 10;
         tenths.push_back(footprintOf(daemon.process().pid()))) {
        while (millisecondsSince(start) < seconds * 100.0 * static_cast<double>(tenths.size() + 1))
            playFrame(games, repliesMs);
    }
    stop = true;
    const std::size_t flooded = others.front().get();
    std::size_t visits = 0;
    for (auto& other : std::span{others}.subspan(1)) visits += other.get();

    const Audio capture = daemon.captured();
    const View tone = audible(capture.left());
    CHECK(tone.size() > std::size_t{24'000} * seconds);
    CHECK(toneError(tone) < 1e-4);
    // Each visitor may hold a socket, a sound file and a state file when it is counted.
    CHECK(tenths.back().descriptors <= tenths[1].descriptors + 12);
    // A short run ends before the stalled reader's buffer has filled.
    if (memoryIsMeasurable && seconds >= 60) CHECK(tenths.back().residentMb < tenths[1].residentMb * 1.2);

    std::ranges::sort(repliesMs);
    std::string course;
    for (const Footprint& tenth : tenths)
        course += with(" #", std::lround(tenth.residentMb)) +
                  with("/#", static_cast<std::int64_t>(tenth.descriptors));
    MESSAGE((tone.size() / 48000), " s of tone, ", flooded, " flooded lines, ", visits, " visits; ",
            repliesMs.size(), " replies, median ", repliesMs[repliesMs.size() / 2], " ms, p99 ",
            repliesMs[repliesMs.size() * 99 / 100], " ms; MB/descriptors:", course);
}

}  // namespace cued::test
