#include <algorithm>
#include <set>

#include <cmath>

#include "tests/client/rig.hpp"

namespace cued::test {

TEST_CASE("a handle's setters chain, read back at once, and reach the daemon") {
    Game game;
    const Vec3 pos{1, 2, 3};
    auto car = game.audio.start("hum", {.at = pos, .loop = true});
    car.setPosition(Vec2{4, 5}).setSpeed(1.2).setVolume(7).setPan(-0.5).setMuted(true).pause();
    CHECK(car.cue() == "hum");
    CHECK(car.channel() == "sfx");
    CHECK(car.loops());
    CHECK(car.position() == Vec3{4, 5, 3});
    CHECK(car.volume() == 1);
    game.audio.sync();
    const auto state = game.stateOf(car);
    CHECK(state.at == Point{4, 5, 3});
    CHECK(state.speed == car.speed());
    CHECK(state.pan == car.pan());
    CHECK((state.muted && state.paused && car.muted() && car.paused()));
    CHECK(car.id() != game.audio.start("blip").id());
}

TEST_CASE("a move is heard, and one far from the origin keeps its precision") {
    Game game{{.capture = true}};
    const double far = 1e9;
    const Voice voice =
        game.audio.start("hum", {.at = {0, 0, 0}, .loop = true, .spatial = {.panning = Panning::equalpower}});
    game.audio.setListener({.at = {far, 0, 0}});
    voice.setPosition({far + 2, 0, 0});
    game.runFor(300);
    const Audio heard = middleOf(game.daemon.captured());
    CHECK(peak(heard.right()) == doctest::Approx(0.25).epsilon(0.01));
    CHECK(peak(heard.left()) < 1e-4);
}

TEST_CASE("playing turns false at the stop, and onEnded follows the fade") {
    Game game;
    game.audio.tick(0);
    const Voice voice = game.audio.start("hum", {.loop = true});
    std::vector<EndReason> reasons;
    const auto ended = voice.onEnded([&](EndReason reason) { reasons.push_back(reason); });
    voice.onEnded([&](EndReason) { FAIL("it was cancelled"); }).cancel();
    game.audio.sync();
    CHECK(voice.progress().get().playing);
    const double stoppedAt = game.audio.clockMs().get();
    voice.stop(250ms);
    CHECK_FALSE(voice.playing());
    REQUIRE(game.until([&] { return !reasons.empty(); }));
    CHECK(game.audio.clockMs().get() - stoppedAt >= 240);
    const auto late = voice.onEnded([&](EndReason reason) { reasons.push_back(reason); });
    CHECK(reasons == std::vector{EndReason::stopped, EndReason::stopped});
}

TEST_CASE("handles stay safe when empty, and after their client has gone") {
    const Daemon daemon;
    Voice voice;
    Source source;
    Request request;
    Fade fade;
    const auto poke = [&] {
        voice.setPosition({1, 1}).setVolume(0.5).stop();
        source.setPosition({1, 1}).play("hum");
        source.remove();
        request.release();
        fade.abort();
        CHECK_FALSE((voice.playing() || source.exists() || request.active() || fade.wait()));
        CHECK_FALSE(voice.fadeOut(1s).running());
        CHECK_FALSE(voice.crossfadeTo("hum", 1s).voice.playing());
        CHECK_FALSE(voice.progress().get().playing);
    };
    poke();
    {
        Client audio{optionsFor(daemon.socket())};
        audio.define("hum", hum);
        voice = audio.start("hum", {.at = {0, 0}, .loop = true});
        source = audio.addSource();
        request = audio.requestOnce("hum");
        fade = voice.fadeTo(0, 60s);
    }
    poke();
    CHECK(voice.cue() == "hum");
}

TEST_CASE("a fade can be waited for, or aborted where it is") {
    Game game;
    const Voice voice = game.audio.start("hum", {.loop = true});
    CHECK(voice.fadeTo(0.5, 30ms, Ease::inOutSine).wait());
    CHECK(voice.volume() == 0.5);

    const Fade replaced = voice.fadeTo(1, 60s);
    const Fade held = voice.fadeTo(0, 60s, sampleEasing([](double x) { return x < 1 ? 0.5 : 1; }));
    replaced.abort();
    CHECK_FALSE(replaced.wait());
    REQUIRE(game.until([&] { return voice.progress().get().volume < 0.26; }));
    CHECK(held.running());
    CHECK(thrownBy([&] { held.wait(1ms); }).code() == ErrorCode::timeout);
    std::optional<bool> completed;
    const auto ended = held.onEnded([&](bool how) { completed = how; });
    held.abort();
    game.audio.sync();
    CHECK(completed == false);
    CHECK(voice.volume() == doctest::Approx(0.25).epsilon(0.01));

    CHECK(voice.fadeOut(10ms).wait());
    CHECK(game.until([&] { return voice.endReason() == EndReason::stopped; }));
    CHECK(game.audio.fadeChannel("music", 0.25, 10ms).wait());
    CHECK(game.audio.channelVolume("music") == 0.25);
}

TEST_CASE("a handle's volume follows a fade that another client replaces or cancels") {
    Game game;
    const Voice voice = game.audio.start("hum", {.loop = true});
    const Fade own = voice.fadeTo(0.5, 60s);
    game.audio.sync();
    Connection other = game.wire();
    const auto send = [&](const std::string& fields) {
        other.must("{" + fields + R"(,"voice":)" + std::to_string(voice.id()) + R"(,"owner":)" +
                   std::to_string(game.owner()) + "}");
        game.audio.sync();
    };
    send(R"("op":"fade","to":0,"durationMs":600000)");
    CHECK(voice.volume() == 0);
    send(R"("op":"cancelFade")");
    CHECK(voice.volume() > 0.5);
    CHECK(voice.volume() == doctest::Approx(game.stateOf(voice).volume));
}

TEST_CASE("crossfades go between named loops, and between handles") {
    Game game;
    game.audio.loop("hum");
    const Fade change = game.audio.crossfade("hum", "blip", 20ms);
    CHECK((game.audio.looping("blip") && !game.audio.looping("hum")));
    CHECK(change.wait());
    CHECK(game.state().looping == std::vector<std::string>{"blip"});

    const Voice old = game.audio.start("hum", {.loop = true, .channel = "music"});
    const auto [voice, fade] = old.crossfadeTo("blip", 20ms, {.loop = true});
    CHECK(voice.channel() == "music");
    CHECK(fade.wait());
    CHECK(game.until([&] { return old.endReason() == EndReason::stopped; }));
    CHECK(voice.playing());
}

TEST_CASE("shared playback is one voice, and only its natural end calls onEnd") {
    Game game;
    int ends = 0;
    const Request first = game.audio.requestOnce("hum");
    const Request last = game.audio.requestOnce("hum", {}, 100ms);
    last.onEnd([&] { ends += 100; }).detach();
    CHECK(game.audio.stats().get().voices == 1);
    first.release();
    game.audio.sync();
    CHECK((!first.active() && last.active()));
    last.release();
    CHECK(last.active());
    REQUIRE(game.until([&] { return !last.active(); }));

    game.audio.requestOnce("blip").onEnd([&] { ends += 1; }).detach();
    REQUIRE(game.until([&] { return ends > 0; }));
    CHECK(ends == 1);

    const Voice one = game.audio.playOnce("hum");
    const Voice same = game.audio.playOnce("hum");
    one.stop();
    game.audio.sync();
    CHECK_FALSE(same.playing());
}

TEST_CASE("a random pick learns its cue") {
    Game game;
    std::vector<Voice> voices(32);
    for (Voice& voice : voices) voice = game.audio.playRandom({"hum", "blip"});
    game.audio.sync();
    std::set<std::string> cues;
    for (const Voice& voice : voices) cues.insert(voice.cue());
    CHECK(cues == std::set<std::string>{"blip", "hum"});
}

TEST_CASE("a source's sounds move with it, and end with it") {
    Game game;
    const Source source = game.audio.addSource({.at = {1, 0, 0}, .channel = "props"});
    const Voice voice = source.start("hum", {.loop = true});
    source.setPosition({4, 0}).play("hum");
    CHECK(voice.channel() == "props");
    CHECK(voice.progress().get().loudness == doctest::Approx(0.25));
    CHECK(game.audio.stats().get().voices == 2);
    source.remove();
    CHECK_FALSE(voice.playing());
    CHECK(game.until([&] { return game.audio.stats().get().voices == 0; }));
}

TEST_CASE("a level's cues and named loops outlive it, and its handles and nodes do not") {
    const Sound theme{"theme.wav"};
    Game game;
    game.writeTone("theme.wav");
    const Heard<CueStopped> stopped{game.audio};
    const Heard<NodeEnded> nodesEnded{game.audio};
    Level level{game.audio, {theme}};
    level.wait();
    game.audio.loop(theme);
    const Voice voice = level.start("hum", {.loop = true});
    const Source source = level.addSource();
    level.addNode("wind", "hum");
    level.addNode("rain", "hum");
    game.audio.sync();

    Level reloaded{game.audio, {theme}};
    const Node rain = reloaded.addNode("rain", "hum");
    reloaded.wait();
    level = std::move(reloaded);
    CHECK_FALSE((voice.playing() || source.exists()));
    CHECK(rain.exists());
    // The music and the rain.
    CHECK(game.until([&] { return game.audio.stats().get().voices == 2; }));
    CHECK(stopped.empty());
    CHECK(game.audio.looping(theme));

    level.unload();
    CHECK_FALSE(game.audio.hasCue(theme));
    CHECK(game.until([&] { return game.audio.stats().get().voices == 0; }));
}

TEST_CASE("a level fails with its first cause") {
    Game game;
    game.writeTone("good.wav");
    Level level{game.audio};
    level.load("a", "good.wav").load("b", "first.wav").load("c", "second.wav");
    CHECK(mentions(thrownBy([&] { level.wait(); }).what(), "first.wav"));
}

TEST_CASE("a component is made before the connection, plays when added and stops when destroyed") {
    auto component = std::make_unique<SoundComponent>(SoundComponent::Options{
        .cue = "hum", .channel = "props", .loop = true, .volume = 0.5, .playOnAdd = true});
    CHECK_FALSE(component->handle());
    CHECK(thrownBy([&] { component->play(); }).code() == ErrorCode::noDaemon);
    CHECK(thrownBy([] { SoundComponent{{.cue = "hum", .volume = 2}}; }).code() == ErrorCode::badField);
    Game game;
    component->addTo(game.audio);
    const Voice first = component->handle();
    game.audio.sync();
    const auto state = game.stateOf(first);
    CHECK((state.playing && state.loop && state.volume == 0.5 && state.channel == "props"));
    const Voice second = component->play();
    CHECK((second.playing() && !first.playing()));
    component.reset();
    game.audio.sync();
    CHECK_FALSE(game.stateOf(second).playing);

    SoundComponent once{game.audio, {.cue = "blip"}};
    CHECK_FALSE(once.handle());
    CHECK(once.play());
    CHECK(game.until([&] { return !once.handle(); }));
}

TEST_CASE("a setter's bad value throws and changes nothing, and an unusual one still arrives") {
    Game game;
    const Voice voice = game.audio.start("hum", {.at = {1, 0, 0}, .loop = true});
    const Source source = game.audio.addSource();
    const double nan = std::nan("");
    for (const Changes& bad :
         {Changes{.volume = nan}, Changes{.speed = 0}, Changes{.speed = 17}, Changes{.pan = nan},
          Changes{.at = {1e13, 0}}, Changes{.facing = {0, nan}}, Changes{.velocity = {0, 0, nan}},
          Changes{.lowpassHz = -1}, Changes{.occlusion = 1.5}, Changes{.volume = 0.5, .reverb = -0.5}}) {
        CHECK(thrownBy([&] { voice.set(bad); }).code() == ErrorCode::badField);
        CHECK(thrownBy([&] { source.set(bad); }).code() == ErrorCode::badField);
    }
    CHECK(thrownBy([&] { source.set({.suspended = true}); }).code() == ErrorCode::badField);
    CHECK(thrownBy([&] { game.audio.place("hum", {0, 0}, {nan, 0}); }).code() == ErrorCode::badField);
    CHECK(thrownBy([&] { game.audio.place("hum", {}); }).code() == ErrorCode::badField);
    CHECK(voice.volume() == 1);
    voice.setLowpass(0)
        .setLowpass(20'000)
        .setLowpass(30'000)
        .setSpeed(16)
        .setOcclusion(1)
        .setReverb(1)
        .setPan(-3);
    game.audio.sync();
    CHECK(game.stateOf(voice).pan == -1);
    CHECK(game.errors.empty());
}

TEST_CASE("another client's destroy ends the game's sources and nodes") {
    Game game;
    const Source source = game.audio.addSource();
    const Node node = game.audio.addNode("wind", "hum");
    game.audio.sync();
    game.wire().must(R"({"op":"destroy"})");
    game.audio.sync();
    CHECK_FALSE(source.exists());
    CHECK_FALSE(node.exists());
}

TEST_CASE("an easing that is none of the curves throws, and a wait that runs out names the fade") {
    Game game;
    CHECK(thrownBy([&] { game.audio.fadeChannel("music", 0, 9ms, static_cast<Ease>(31)); }).code() ==
          ErrorCode::badField);
    const Fade slow = game.audio.fadeChannel("music", 0, 60s);
    CHECK(thrownBy([&] { slow.wait(1ms); }).what() == doctest::Contains("still running"));
}

TEST_CASE("stopping a channel or a source marks its own voices at once, and no others") {
    Game game;
    const auto loopOn = [&](const char* channel) {
        return game.audio.start("hum", {.loop = true, .channel = channel});
    };
    const std::array stopped{loopOn("sfx"), loopOn("sfx/guns/big")};
    const std::array others{loopOn("sfx-old"), loopOn("sfx2/guns"), loopOn("music")};
    const Source source = game.audio.addSource({.channel = "music"});
    const Voice placed = source.start("hum", {.loop = true});
    game.audio.stopChannel("sfx");
    CHECK(placed.playing());
    source.stop();
    CHECK_FALSE(placed.playing());
    CHECK(std::ranges::none_of(stopped, &Voice::playing));
    CHECK(std::ranges::all_of(others, &Voice::playing));
}

}  // namespace cued::test
