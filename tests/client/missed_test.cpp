// What the library knows after the daemon has dropped events that it was too slow to read.
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <thread>

#include "protocol/limits.hpp"
#include "tests/client/rig.hpp"

namespace cued::test {
namespace {

// Carries one connection to a daemon, and can stop reading from it, as a game in a debugger does.
class Relay {
public:
    explicit Relay(const Daemon& daemon)
        : socket{daemon.folder() / "relay"},
          door_{listenAt(socket)},
          thread_{[this, upstream = daemon.connect()] { carry(upstream.descriptor()); }} {}

    const std::filesystem::path socket;
    std::atomic<bool> deaf = false;

private:
    static bool pass(const pollfd& from, int to) {
        if (from.revents == 0) return true;
        std::array<char, 65'536> bytes;
        const ssize_t count = ::recv(from.fd, bytes.data(), bytes.size(), 0);
        return count > 0 && ::send(to, bytes.data(), static_cast<std::size_t>(count), MSG_NOSIGNAL) == count;
    }

    void carry(int daemon) const {
        pollfd knock{.fd = door_.get(), .events = POLLIN};
        if (::poll(&knock, 1, static_cast<int>(patience.count())) != 1) return;
        const link::Descriptor game{::accept4(door_.get(), nullptr, nullptr, SOCK_CLOEXEC)};
        for (;;) {
            std::array<pollfd, 2> ends{{{game.get(), POLLIN}, {deaf ? -1 : daemon, POLLIN}}};
            ::poll(ends.data(), ends.size(), 5);
            if (!pass(ends[0], daemon) || !pass(ends[1], game.get())) return;
        }
    }

    link::Descriptor door_;
    std::jthread thread_;
};

struct SlowGame {
    SlowGame() {
        audio.define("hum", hum);
        audio.define("blip", blip);
        audio.sync();
        other.must(R"({"op":"hello","stage":"game","tool":true,"events":["cue:stopped"]})");
    }

    // Has the other client make these requests while the game's events are being dropped, and lets
    // `lastingMs` pass before the game reads again.
    void miss(const std::vector<std::string>& requests, double lastingMs = 0) {
        audio.sync();
        relay.deaf = true;
        const std::string cue = R"("cue":")" + std::string(limits::nameBytes, 'x') + '"';
        other.send(R"({"op":"define","spec":{"freq":1,"durationMs":1},"options":{"cooldownMs":1e9},)" + cue +
                   '}');
        // Each is played and skipped, which makes half as much again as the daemon keeps.
        for (std::size_t i = 0; i < limits::pendingOutputBytes / limits::nameBytes * 3 / 8; ++i)
            other.send(R"({"op":"play",)" + cue + '}');
        other.must(R"({"op":"sync"})");
        for (const std::string& request : requests) other.must(request);
        const auto clockMs = [&] { return other.must(R"({"op":"state"})")["clockMs"].number(); };
        const double endMs = clockMs() + lastingMs;
        REQUIRE(eventually([&] { return clockMs() >= endMs; }));
        other.must(R"({"op":"sync"})");
        relay.deaf = false;
        audio.sync();
        REQUIRE(!missed.empty());
        missed.clear();
        // The library's questions are ahead of the second of these.
        for (int round = 0; round < 2; ++round) audio.sync();
    }

    // Closes an unfinished request, with that voice as its target.
    std::string naming(const Voice& voice, const std::string& request) const {
        return request + R"(,"voice":)" + std::to_string(voice.id()) + R"(,"owner":)" +
               std::to_string(owner) + '}';
    }

    Daemon daemon;
    Relay relay{daemon};
    Client audio{[&] {
        ClientOptions options = optionsFor(relay.socket);
        options.locked = true;
        return options;
    }()};
    Id owner = ownerIn(daemon);
    Heard<EventsMissed> missed{audio};
    Connection other = daemon.connect();
};

}  // namespace

TEST_CASE_FIXTURE(SlowGame, "voices, fades and requests that end while events are missed say how, once") {
    audio.unlock();
    audio.tick(0, 0);
    audio.pauseChannel("held");
    const Voice brief = audio.start("blip", {.channel = "held"});
    const Voice stopped = audio.start("hum", {.channel = "doomed"});
    const Voice faded = audio.start("hum", {.loop = true});
    const Fade completed = faded.fadeTo(0.25, 1ms);
    const Fade cut = audio.fadeChannel("music", 0, 60s);
    const Fade running = audio.fadeChannel("voices", 0, 60s);
    const Request finished = audio.requestOnce("blip", {.channel = "held"});
    const Request silenced = audio.requestOnce("hum", {.loop = true, .channel = "doomed"});
    const Request lasting = audio.requestOnce("hum", {.loop = true});
    std::string told;
    brief.onEnded([&](EndReason) { told += 'a'; }).detach();
    completed.onEnded([&](bool whole) { told += whole ? 'b' : '!'; }).detach();
    cut.onEnded([&](bool whole) { told += whole ? '!' : 'c'; }).detach();
    finished.onEnd([&] { told += 'd'; }).detach();
    silenced.onEnd([&] { told += '!'; }).detach();
    audio.sync();
    REQUIRE(told.empty());

    miss({R"({"op":"tick","timeScale":1})", R"({"op":"set","channel":"held","paused":false})",
          R"({"op":"stop","channel":"doomed"})", R"({"op":"set","channel":"music","volume":0.5})"},
         100);
    std::ranges::sort(told);
    CHECK(told == "abcd");
    CHECK(brief.endReason() == EndReason::finished);
    CHECK(stopped.endReason() == EndReason::stopped);
    CHECK(completed.completed());
    CHECK(faded.volume() == 0.25);
    CHECK_FALSE(cut.running());
    CHECK_FALSE(finished.active());
    CHECK_FALSE(silenced.active());
    CHECK(running.running());
    CHECK(lasting.active());
}

TEST_CASE_FIXTURE(SlowGame, "changes to voices are read again after missed events") {
    audio.unlock();
    const auto loop = [&] { return audio.start("hum", {.at = {1, 0, 0}, .loop = true}); };
    const Voice changed = loop();
    const Voice leaving = loop();
    const Voice suspended = loop();
    const Voice resumed = loop().setSuspended(true);
    const Voice fading = loop();
    fading.fadeTo(0.125, 60s);
    const Voice swelling = audio.start("hum", {.loop = true, .volume = 0.75, .fadeInMs = 60'000});

    miss({naming(changed,
                 R"({"op":"set","volume":0.3,"speed":2,"pan":-1,"paused":true,"muted":true,"at":[4,5,6])"),
          naming(leaving, R"({"op":"stop","fadeMs":60000)"),
          naming(suspended, R"({"op":"set","suspended":true)"),
          naming(resumed, R"({"op":"set","suspended":false)")},
         100);
    CHECK(changed.volume() == 0.3);
    CHECK(changed.speed() == 2);
    CHECK(changed.pan() == -1);
    CHECK(changed.paused());
    CHECK(changed.muted());
    CHECK(changed.position() == Vec3{4, 5, 6});
    CHECK_FALSE(leaving.playing());
    CHECK_FALSE(leaving.endReason().has_value());
    CHECK(suspended.suspended());
    CHECK_FALSE(resumed.suspended());
    CHECK(fading.volume() == 0.125);
    CHECK(swelling.volume() == 0.75);
}

TEST_CASE_FIXTURE(SlowGame, "the stage is read again after missed events") {
    bool unlocked = false;
    const auto onUnlock = audio.onUnlock([&] { unlocked = true; });
    audio.loop("hum");
    const Source source = audio.addSource();

    miss({R"({"op":"unlock"})", R"({"op":"setMuted","muted":true})", R"({"op":"stop","cue":"hum"})",
          R"({"op":"unload","cue":"blip"})",
          R"({"op":"define","cue":"new","spec":{"freq":1,"durationMs":1}})", R"({"op":"loop","cue":"new"})",
          R"({"op":"configure","masterVolume":0.5,"channels":{"ui":{"paused":true}}})"});
    CHECK(unlocked);
    CHECK(audio.muted());
    CHECK_FALSE(audio.looping("hum"));
    CHECK_FALSE(audio.hasCue("blip"));
    CHECK(audio.looping("new"));
    CHECK(audio.masterVolume() == 0.5);
    CHECK(audio.channelPaused("ui"));
    CHECK(source.exists());

    miss({R"({"op":"destroy"})"});
    CHECK_FALSE(source.exists());
    CHECK(audio.channels().empty());
}

}  // namespace cued::test
