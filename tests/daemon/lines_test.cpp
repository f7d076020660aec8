#include <poll.h>
#include <sys/socket.h>

#include "protocol/limits.hpp"
#include "tests/daemon/rig.hpp"

namespace cued::test {
namespace {

std::vector<Line> untilClosed(Connection& client) {
    std::vector<Line> lines;
    while (auto line = client.next()) lines.push_back(*line);
    REQUIRE(client.closed());
    return lines;
}

}  // namespace

TEST_CASE("a BOM, CRLF, blank lines and a missing last newline change nothing") {
    const Daemon daemon;
    Connection client = daemon.connect();
    client.sendBytes("\xEF\xBB\xBF{\"op\":\"sync\",\"id\":1}\r\n\r\n\n  \t\n{\"op\":\"sy");
    CHECK(client.next().value().text() == R"({"id":1,"ok":true})");
    client.sendBytes(R"(nc","id":2})");
    client.finishSending();
    const auto lines = untilClosed(client);
    REQUIRE(lines.size() == 1);
    CHECK(lines[0].text() == R"({"id":2,"ok":true})");
}

TEST_CASE("a client that has finished sending still gets what comes later") {
    const Daemon daemon;
    writeSound(daemon.folder() / "slow.wav", {{noise(0.1, 200'000)}, 44100});
    Connection client = daemon.connect();
    client.send(R"({"op":"hello","events":["cue:skipped"]})");
    SUBCASE("a load's reply") {
        client.send(R"({"op":"load","cue":"slow","path":"slow.wav","id":"load"})");
        client.finishSending();
        CHECK(untilClosed(client).at(0).ok());
    }
    SUBCASE("an event from the mixer") {
        client.send(defineTone);
        client.send(R"({"op":"setMuted","muted":true})");
        client.send(R"({"op":"play","cue":"tone"})");
        client.finishSending();
        CHECK(untilClosed(client).at(0).event() == "cue:skipped");
    }
}

TEST_CASE("the requests of a client that leaves at once all take effect") {
    const Daemon daemon;
    writeSound(daemon.folder() / "a.wav", {{noise(0.1, 48000)}});
    std::string lines;
    for (int cue = 0; cue < 1000; ++cue) {
        lines += with(R"({"op":"define","cue":"c#","spec":{"freq":440,"durationMs":9},"id":#})", cue) + '\n';
    }
    daemon.connect().sendBytes(lines + R"({"op":"load","cue":"a","path":"a.wav"})");
    Connection other = daemon.connect();
    CHECK(eventually([&] { return cuesOf(other).size() == 1001; }));
}

TEST_CASE("status describes the daemon, and asking makes no stage") {
    Daemon daemon{{.arguments = {"--rate", "44100", "--block", "100", "--speakers", "stereo"}}};
    Connection client = daemon.connect();
    const protocol::Status status = statusOf(client);
    CHECK(status.pid == daemon.process().pid());
    CHECK(status.output == "null");
    CHECK(status.rate == 44100);
    CHECK(status.block == 100);
    CHECK(status.speakers == "stereo");
    CHECK(status.stages.empty());
    client.must(R"({"op":"hello","stage":"game"})");
    REQUIRE(statusOf(client).stages.size() == 1);
    CHECK(statusOf(client).stages[0].stage == "game");
}

TEST_CASE("a client that says nothing hears the default stage") {
    const Daemon daemon;
    Connection silent = daemon.connect();
    Connection player = daemon.connect();
    player.must(defineTone);
    player.must(R"({"op":"play","cue":"tone"})");
    CHECK(silent.event("cue:played")["cue"].string() == "tone");
}

TEST_CASE("a line past the limit is refused before it ends, once, and the next is served") {
    const Daemon daemon;
    Connection client = daemon.connect();
    const std::string start = R"({"id":7,"op":"sync")";
    client.send(start + std::string(limits::lineBytes - start.size() - 1, ' ') + "}");
    CHECK(client.next().value().ok());

    client.sendBytes(start + std::string(limits::lineBytes, ' '));
    const Line refusal = client.next().value();
    CHECK(refusal.code() == "limit");
    CHECK(refusal["id"].number() == 7);
    client.send(std::string(3 * limits::lineBytes, 'x'));
    client.must(syncOp);
    CHECK(client.backlog().empty());
}

TEST_CASE("a client past the limit is told so, and a place that is freed can be taken") {
    const Daemon daemon;
    std::vector<Connection> clients;
    while (clients.size() < limits::clients) {
        clients.push_back(daemon.connect());
        statusOf(clients.back());
    }
    CHECK(daemon.connect().next().value().code() == "limit");
    const Finished status = run({cuectlProgram, "status"}, daemon.launch());
    CHECK(contains(status.err, "the limit is 256 clients"));
    clients.pop_back();
    clients.front().must(syncOp);
    CHECK(daemon.connect().request(syncOp).ok());
}

TEST_CASE("a client that stops reading is told how many events it missed, and loses no reply") {
    const Daemon daemon;
    Connection stalled = joined(daemon, "game");
    Connection player = daemon.connect();
    const std::string cue(1000, 'c');
    player.must(R"({"op":"hello","stage":"game","events":[]})");
    player.must(with(R"({"op":"define","cue":"#","spec":{"freq":440,"durationMs":1}})", cue));
    stalled.must(R"({"op":"hello","stage":"game","events":["cue:played"]})");
    stalled.backlog().clear();

    constexpr int plays = 12'000;
    const std::string play = with(R"({"op":"play","cue":"#"})", cue);
    for (int sent = 0; sent < plays; ++sent) player.send(play);
    player.must(syncOp);

    CHECK(stalled.request(syncOp).ok());
    double heard = 0;
    double missed = 0;
    for (const Line& line : stalled.backlog()) {
        if (line.event() == "cue:played") ++heard;
        if (line.event() == "events:missed") missed += line["count"].number();
    }
    CHECK(missed > 0);
    CHECK(heard + missed == plays);
}

TEST_CASE("a client that asks and never reads is held at the limit, and then gets every reply") {
    const Daemon daemon;
    Connection greedy = daemon.connect();
    Connection other = daemon.connect();
    const std::string request = with(R"({"op":"status","id":"#"})", std::string(20'000, 'i')) + '\n';
    std::size_t sent = 0;
    for (pollfd room{.fd = greedy.descriptor(), .events = POLLOUT}; sent < 2 * limits::pendingOutputBytes;) {
        // Each round trip of the other client is a turn for this one too.
        for (int turns = 0; turns < 100 && poll(&room, 1, 0) == 0; ++turns) statusOf(other);
        if (poll(&room, 1, 0) == 0) break;
        greedy.sendBytes(request);
        sent += request.size();
    }
    CHECK(sent > limits::pendingOutputBytes / 2);
    REQUIRE(sent < 2 * limits::pendingOutputBytes);
    greedy.finishSending();
    CHECK(untilClosed(greedy).size() == sent / request.size());
}

TEST_CASE("a flood is held until the mixer has caught up") {
    // Two seconds pass between this output's blocks.
    const Daemon daemon{{.arguments = {"--rate", "8000", "--block", "16384"}}};
    Connection flooder = daemon.connect();
    REQUIRE(eventually([&] { return statusOf(flooder).load > 0; }));
    const double before = clockOf(flooder);
    std::string lines;
    for (int line = 0; line < 10'000; ++line)
        lines += R"({"op":"tick","t":1})"
                 "\n";
    flooder.sendBytes(lines);
    CHECK(clockOf(flooder) > before + 1000);
}

TEST_CASE("bad lines from one client don't change another's sound by a sample") {
    Daemon daemon{{.capture = true}};
    writeText(daemon.folder() / "junk.wav", "not a sound");
    Connection game = daemon.connect();
    game.must(defineTone);
    game.must(loopTone);
    Connection halfway = daemon.connect();
    halfway.sendBytes(R"({"op":"stop","cue":"to)");
    Connection clumsy = daemon.connect();
    clumsy.send("{oops");
    CHECK(clumsy.next().value().code() == "bad-json");
    CHECK(clumsy.request(R"({"op":"sotp"})").code() == "unknown-op");
    CHECK(clumsy.request(R"({"op":"stop","cue":"tone","fadeMs":"soon"})").code() == "bad-field");
    CHECK(clumsy.request(R"({"op":"load","cue":"tone","path":"absent.wav"})").code() == "load-failed");
    CHECK(clumsy.request(R"({"op":"load","cue":"tone","path":"junk.wav"})").code() == "load-failed");
    letPlay(game, 100);
    const Audio capture = daemon.captured();
    const View tone = audible(capture.left());
    REQUIRE(tone.size() > 4000);
    CHECK(tone.data() + tone.size() >= &capture.left().back());
    CHECK(toneError(tone) < 1e-4);
}

}  // namespace cued::test
