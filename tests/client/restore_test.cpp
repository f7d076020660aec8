// What the library brings back after a crash, and what it reads again after missing events.
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <array>
#include <thread>

#include "client-lib/link/descriptor.hpp"
#include "tests/client/rig.hpp"

namespace cued::test {
namespace {

// Forgets the errors so far, and the lost connection's.
void crashAndReturn(Game& game) {
    game.audio.sync();
    game.errors.clear();
    game.daemon.kill();
    REQUIRE(game.until([&] { return !game.audio.connected() && !game.errors.empty(); }));
    game.errors.clear();
    game.daemon.start();
    game.audio.sync();
}

double wallMs() {
    return Duration{std::chrono::steady_clock::now().time_since_epoch()}.count();
}

// Carries one connection to a daemon, with events:missed in place of each voice:ended.
class LossyRelay {
public:
    explicit LossyRelay(const Daemon& daemon) : socket_{daemon.socket().parent_path() / "relay"} {
        sockaddr_un address{.sun_family = AF_UNIX};
        socket_.string().copy(address.sun_path, sizeof address.sun_path - 1);
        REQUIRE(::bind(door_.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0);
        REQUIRE(::listen(door_.get(), 1) == 0);
        thread_ = std::jthread{[this, upstream = daemon.connect()]() mutable { carry(upstream); }};
    }
    const std::filesystem::path& socket() const { return socket_; }

private:
    void carry(Connection& daemon) const {
        pollfd knock{.fd = door_.get(), .events = POLLIN};
        if (::poll(&knock, 1, static_cast<int>(patience.count())) != 1) return;
        const link::Descriptor game{::accept4(door_.get(), nullptr, nullptr, SOCK_CLOEXEC)};
        std::array<char, 4096> bytes{};
        for (ssize_t count = -1; count != 0;) {
            count = ::recv(game.get(), bytes.data(), bytes.size(), MSG_DONTWAIT);
            if (count < 0 && errno != EAGAIN) return;
            if (count > 0) daemon.sendBytes({bytes.data(), static_cast<std::size_t>(count)});
            const auto line = daemon.next(2ms);
            if (!line) continue;
            std::string text = line->event() == VoiceEnded::name
                                   ? R"({"event":"events:missed","t":0,"count":1})"
                                   : line->text();
            text += '\n';
            ::send(game.get(), text.data(), text.size(), MSG_NOSIGNAL);
        }
    }

    std::filesystem::path socket_;
    link::Descriptor door_{::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)};
    std::jthread thread_;
};

}  // namespace

TEST_CASE("a listener that faces no definite way throws, and the good one outlives a crash") {
    Game game;
    game.audio.setListener({.at = {100, 0, 0}});
    const Voice voice = game.audio.start("hum", {.at = {102, 0, 0}, .loop = true});
    for (const Listener& bad :
         {Listener{.at = {0, 0, 0}, .forward = {0, -1, 0}}, Listener{.forward = {0, 0, 0}},
          Listener{.forward = {1e-12, 1, 0}}, Listener{.up = {0, 0, 1}}, Listener{.up = {0, 0}}}) {
        CHECK(thrownBy([&] { game.audio.setListener(bad); }).code() == ErrorCode::badField);
    }
    game.audio.setListener({.forward = {0, -1, 0}, .up = {0, 0, -1}});
    game.audio.sync();
    CHECK(game.errors.empty());
    crashAndReturn(game);
    CHECK(voice.progress().get().loudness == doctest::Approx(0.5));
    CHECK(game.errors.empty());
}

TEST_CASE("a refused snapshot or source update is not restored") {
    Game game;
    const Source source = game.audio.addSource({.at = {8, 0, 0}});
    const Voice voice = source.start("hum", {.loop = true});
    {
        const auto frame = game.audio.frame(0);
        source.update({.spatial = {.refDistance = 2}});
        source.update({.spatial = {.maxDistance = 1}});
        game.audio.setSnapshot("unknown");
        game.audio.setMasterVolume(1);
    }
    game.audio.sync();
    CHECK(game.errors.size() == 2);
    crashAndReturn(game);
    CHECK(source.exists());
    CHECK(voice.progress().get().loudness == doctest::Approx(0.25));
    CHECK(game.errors.empty());
}

TEST_CASE("a restored loop's position allows for its pauses and earlier speeds") {
    constexpr double slackMs = 150;
    Game game;
    Client& audio = game.audio;
    audio.configure({.snapshots = {{"menu", {{"world", {.paused = true}}}}}});
    const double began = wallMs();
    const Source source = audio.addSource();
    const auto loopOn = [&](const char* channel) {
        return audio.start("hum", {.loop = true, .channel = channel});
    };
    const std::array held{loopOn("sfx"), loopOn("music/calm"), loopOn("world/wind"),
                          source.start("hum", {.loop = true})};
    const std::array hurried{loopOn("sfx"), loopOn("chase/drums")};
    const auto hold = [&](bool on) {
        held.front().set({.paused = on});
        audio.setChannel("music", {.paused = on});
        audio.setSnapshot("menu", on ? 1 : 0);
        source.set({.paused = on});
        hurried.front().setSpeed(on ? 4 : 1);
        audio.setChannel("chase", {.speed = on ? 4 : 1});
        audio.sync();
    };
    game.runFor(slackMs * 2);
    hold(true);
    const double heldFrom = wallMs();
    game.runFor(700);
    const double heldMs = wallMs() - heldFrom;
    hold(false);
    crashAndReturn(game);
    for (const Voice& voice : held) {
        const double positionMs = voice.progress().get().positionMs;
        CHECK(positionMs > slackMs);
        CHECK(positionMs < wallMs() - began - heldMs + slackMs);
    }
    for (const Voice& voice : hurried) CHECK(voice.progress().get().positionMs > heldMs * 4);
}

TEST_CASE("a handle ends even if its voice:ended was missed") {
    const Daemon daemon;
    const LossyRelay relay{daemon};
    Client audio{optionsFor(relay.socket())};
    audio.define("hum", hum);
    audio.define("blip", blip);
    const Voice lasting = audio.start("hum", {.loop = true});
    const Voice waiting = audio.start("hum", {.delayMs = 60'000});
    const Voice cut = audio.start("hum", {.loop = true});
    const Voice brief = audio.start("blip");
    CHECK(eventually([&] { return brief.endReason() == EndReason::finished; }));
    CHECK_FALSE(brief.playing());
    cut.stop();
    CHECK(eventually([&] { return cut.endReason() == EndReason::stopped; }));
    audio.sync();
    CHECK(lasting.playing());
    CHECK(waiting.playing());
}

}  // namespace cued::test
