#include <malloc.h>

#include <algorithm>
#include <csignal>

#include "tests/client/rig.hpp"

namespace cued::test {
namespace {

std::size_t heapBytes() {
    const auto heap = ::mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

// A second of a busy game at 60 frames a second, as fast as it will go.
void playBusySecond(Client& audio, const std::vector<Voice>& voices) {
    for (int tick = 0; tick < 60; ++tick) {
        audio.poll();
        const auto frame = audio.frame(tick);
        audio.setListener({.at = {static_cast<double>(tick), 0, 0}});
        for (const Voice& voice : voices) voice.setPosition({static_cast<double>(tick), 1}).setVolume(0.5);
        for (int shot = 0; shot < 10; ++shot) audio.play("blip");
        audio.start("blip").setPan(1);
        audio.start("hum", {.loop = true}).stop();
        const Source source = audio.addSource();
        source.start("hum", {.loop = true});
        source.remove();
    }
}

// Returns once the library has dropped all that was stale before the call.
void awaitThinning(Game& game) {
    const Voice last = game.audio.start("blip");
    REQUIRE(game.until([&] { return last.endReason() == EndReason::skipped; }));
}

void survivesAbsence(const std::function<void(Daemon&)>& leave,
                     const std::function<void(Daemon&)>& comeBack) {
    Game game{{}, [](ClientOptions& options) { options.staleAfter = 10ms; }};
    std::vector<Voice> voices(50);
    for (Voice& voice : voices) voice = game.audio.start("hum", {.at = {0, 0, 0}, .loop = true});
    game.audio.loop("hum");
    game.audio.sync();
    const Heard<CuePlayed> played{game.audio};
    leave(game.daemon);
    game.audio.tick(0);
    // Past the time for which the library still hopes that the daemon is only slow.
    REQUIRE(game.until([&] {
        const Voice probe = game.audio.start("hum", {.loop = true});
        probe.stop();
        return eventually([&] { return probe.endReason().has_value(); }, 200ms);
    }));

    const auto heapAfter = [&](int seconds) {
        for (int second = 0; second < seconds; ++second) {
            playBusySecond(game.audio, voices);
            awaitThinning(game);
        }
        return heapBytes();
    };
    const std::size_t early = heapAfter(3);
    // Kept whole, these seconds would take 25 MB.
    CHECK(heapAfter(12) < early + 4'000'000);

    game.audio.stop("hum");
    game.audio.define("late", blip);
    voices.front().stop();
    voices.back().setPosition({7, 8, 9}).setVolume(0.25);
    comeBack(game.daemon);
    game.audio.sync();
    CHECK(game.state().looping.empty());
    CHECK(std::ranges::count(game.state().cues, "late") == 1);
    CHECK_FALSE(game.stateOf(voices.front()).playing);
    CHECK(game.stateOf(voices.back()).at == Point{7, 8, 9});
    CHECK(game.stateOf(voices.back()).volume == 0.25);
    CHECK(std::ranges::count(played, "blip", &CuePlayed::cue) == 0);
    CHECK(game.until([&] { return game.audio.stats().get().voices == 49; }));
    CHECK(game.audio.stats().get().sources == 0);
}

}  // namespace

TEST_CASE("with a frozen daemon memory stays flat, stale one-shots drop, and stops and declarations do not") {
    survivesAbsence([](Daemon& daemon) { daemon.process().signal(SIGSTOP); },
                    [](Daemon& daemon) { daemon.process().signal(SIGCONT); });
}

TEST_CASE("the same holds with a dead one") {
    survivesAbsence([](Daemon& daemon) { daemon.kill(); }, [](Daemon& daemon) { daemon.start(); });
}

TEST_CASE("every wait on a frozen daemon ends") {
    Daemon daemon;
    ClientOptions options = optionsFor(daemon.socket());
    options.mustConnect = false;
    options.timeout = options.loadTimeout = 100ms;
    Client audio{options};
    REQUIRE(eventually([&] { return audio.connected(); }));
    daemon.process().signal(SIGSTOP);
    CHECK(thrownBy([&] { audio.sync(); }).code() == ErrorCode::timeout);
    CHECK(thrownBy([&] { audio.load("a", "a.wav").get(); }).code() == ErrorCode::timeout);
    options.mustConnect = true;
    CHECK(thrownBy([&] { const Client late{options}; }).code() == ErrorCode::timeout);
}

TEST_CASE("after a crash the listener, buffers, sources, looping handles and subscriptions are back") {
    Game game;
    Client& audio = game.audio;
    const Heard<CuePlayed> played{audio};
    audio.setListener({.at = {100, 0, 0}});
    audio.registerSound("made", Buffer::ofSamples(sine(500, 0.5, 4800), 48'000));
    const Voice made = audio.start("made", {.at = {0, 0, 0}, .loop = true, .channel = "props"});
    made.setPosition({102, 0, 0}).setVolume(0.5).setSpeed(2).setMuted(true);
    const Voice through = audio.addSource({.at = {104, 0, 0}}).start("hum", {.loop = true});
    const Request share = audio.requestOnce("blip", {.loop = true});
    const Voice oneShot = audio.start("hum");
    const Voice leaving = audio.start("hum", {.loop = true});
    const Fade fade = leaving.fadeOut(300ms);
    audio.loop("hum");
    audio.sync();

    game.daemon.kill();
    REQUIRE(game.until([&] { return !audio.connected() && !game.errors.empty(); }));
    CHECK(game.errors.front().code() == ErrorCode::noDaemon);
    CHECK(oneShot.endReason() == EndReason::stopped);
    game.daemon.start();
    audio.tick(77);
    audio.play("blip");
    audio.sync();

    CHECK(played.back().t == 77);
    CHECK((audio.connected() && audio.looping("hum") && made.playing() && share.active()));
    const auto state = game.stateOf(made);
    CHECK((state.playing && state.muted && state.speed == 2 && state.channel == "props"));
    CHECK(state.loudness == doctest::Approx(0.25));
    CHECK(through.progress().get().loudness == doctest::Approx(0.25));
    CHECK(fade.wait());
    CHECK(game.until([&] { return audio.stats().get().voices == 4; }));
    CHECK(game.errors.size() == 1);
}

TEST_CASE("calls that were in flight at a crash are sent again") {
    Game game;
    game.writeTone("tone.wav");
    game.audio.loop("hum");
    game.audio.sync();
    game.daemon.process().signal(SIGSTOP);
    game.audio.stop("hum");
    const Voice voice = game.audio.start("blip", {.loop = true});
    const Pending load = game.audio.load("tone", "tone.wav");
    CHECK_FALSE(load.waitFor(50ms));
    game.daemon.kill();
    game.daemon.start();
    load.get();
    game.audio.sync();
    CHECK(game.state().looping.empty());
    CHECK(game.stateOf(voice).playing);
    CHECK(game.until([&] { return game.audio.stats().get().voices == 1; }));
}

}  // namespace cued::test
