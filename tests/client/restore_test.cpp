// What the library brings back after a crash.
#include <array>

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

TEST_CASE("a restored loop keeps to its delay, and is not thrown to the end of its swell") {
    Game game{{.capture = true}};
    const Voice waiting = game.audio.start("hum", {.loop = true, .delayMs = 600'000});
    const Voice swelling = game.audio.start("hum", {.loop = true, .fadeInMs = 600'000});
    crashAndReturn(game);
    game.runFor(100);
    CHECK(waiting.playing());
    CHECK_FALSE(waiting.startMs().has_value());
    CHECK(swelling.playing());
    CHECK(peak(game.daemon.captured()) < 0.05);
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

}  // namespace cued::test
