#include <algorithm>
#include <csignal>
#include <thread>

#include "tests/client/rig.hpp"

namespace cued::test {

TEST_CASE("getters reflect the client's own calls before the daemon has seen them") {
    Game game;
    Client& audio = game.audio;
    const auto frame = audio.frame();
    audio.define("new", hum);
    audio.loop("new", {.channel = "music/calm"});
    audio.muteAll();
    audio.setChannelVolume("voice", 0.25);
    audio.pauseChannel("voice");
    audio.muteChannel("music");
    audio.setMasterVolume(0.5);
    CHECK(audio.hasCue("new"));
    CHECK(audio.looping("new"));
    CHECK(audio.muted());
    CHECK(audio.channelVolume("voice") == 0.25);
    CHECK(audio.channelPaused("voice"));
    CHECK(audio.channelMuted("music"));
    CHECK(audio.masterVolume() == 0.5);
    CHECK(audio.channelVolume("unknown") == 1);
    CHECK(audio.channels() == std::vector<std::string>{"music", "music/calm", "voice"});
    audio.stopChannel("music");
    CHECK_FALSE(audio.looping("new"));
    audio.unload("new");
    CHECK_FALSE(audio.hasCue("new"));
    CHECK_FALSE(game.state().muted);
}

TEST_CASE("a bad argument throws, naming its cause, and changes nothing") {
    Game game;
    Client& audio = game.audio;
    const Voice voice = audio.start("hum", {.at = {1, 2, 3}, .loop = true});
    const double nan = std::numeric_limits<double>::quiet_NaN();
    const std::vector<std::pair<std::string, std::function<void()>>> calls{
        {"volume", [&] { audio.play("hum", {.channel = "x", .volume = 2}); }},
        {"volume", [&] { audio.setChannelVolume("x", -1); }},
        {"masterVolume", [&] { audio.setMasterVolume(nan); }},
        {"speed", [&] { audio.loop("hum", {.speed = 0}); }},
        {"pan", [&] { audio.play("hum", {.pan = nan}); }},
        {"at", [&] { audio.play("hum", {.at = {nan, 0, 0}}); }},
        {"at", [&] { voice.setPosition({0, 1e300, 0}); }},
        {"at", [&] { voice.setPosition({}); }},
        {"channel", [&] { audio.play("hum", {.channel = ""}); }},
        {"UTF-8", [&] { audio.play("hum", {.channel = "\xff"}); }},
        {"fadeMs", [&] { voice.stop(-1ms); }},
        {"freq", [&] { audio.define("x", {.durationMs = 1}); }},
        {"forward", [&] { audio.setListener({.forward = {0, 0, 0}}); }},
        {"parallel", [&] { audio.setListener({.forward = {0, 2, 0}, .up = {0, 1, 0}}); }},
        {"easing", [&] { voice.fadeTo(0, 1s, sampleEasing([&](double) { return nan; })); }},
        {"a handle", [&] { audio.play("hum", {.loop = true}); }},
        {"timeScale", [&] { const auto frame = audio.frame(0, -1); }},
    };
    for (const auto& [cause, call] : calls) {
        const Error error = thrownBy(call);
        CHECK(error.code() == ErrorCode::badField);
        CHECK_MESSAGE(mentions(error.what(), cause), error.what());
    }
    audio.sync();
    CHECK(voice.playing());
    CHECK(voice.position() == Vec3{1, 2, 3});
    CHECK(audio.channels() == std::vector<std::string>{"sfx"});
    CHECK_FALSE(audio.hasCue("x"));
    CHECK(game.errors.empty());
}

TEST_CASE("every way of playing throws for an undeclared cue") {
    Game game;
    Client& audio = game.audio;
    const std::vector<std::function<void()>> calls{
        [&] { audio.play("blop"); },
        [&] { audio.start("blop"); },
        [&] { audio.loop("blop"); },
        [&] { audio.place("blop", {0, 0}); },
        [&] { audio.stop("blop"); },
        [&] { audio.playOnce("blop"); },
        [&] { audio.requestOnce("blop"); },
        [&] { audio.playRandom({"hum", "blop"}); },
        [&] { audio.crossfade("hum", "blop", 1s); },
        [&] { audio.fadeLoop("blop", 0, 1s); },
    };
    for (const auto& call : calls) {
        const Error error = thrownBy(call);
        CHECK(error.code() == ErrorCode::unknownCue);
        CHECK(std::string{error.what()} == R"(no cue named "blop"; did you mean "blip"?)");
    }
    CHECK_FALSE(audio.looping("blop"));
}

TEST_CASE("a load's failure comes from its future, or goes to the handler if that is dropped") {
    Game game;
    game.writeTone("naïve tone.wav");
    {
        const auto frame = game.audio.frame();
        const Pending loading = game.audio.load("tone", "naïve tone.wav");
        CHECK(mentions(thrownBy([&] { game.audio.play("tone"); }).what(), "still loading"));
        loading.get();
    }
    CHECK(game.audio.hasCue("tone"));
    const Error missing = thrownBy([&] { game.audio.load("tone", "missing.wav").get(); });
    CHECK(missing.code() == ErrorCode::loadFailed);
    CHECK(mentions(missing.what(), "missing.wav"));
    CHECK(thrownBy([&] { game.audio.load("up", "../x.wav").get(); }).code() == ErrorCode::badPath);
    game.audio.sync();
    CHECK(game.audio.hasCue("tone"));
    CHECK(game.errors.empty());

    game.audio.load("other", "dropped.wav");
    REQUIRE(game.until([&] { return game.errors.size() == 1; }));
    CHECK(mentions(game.errors[0].what(), "dropped.wav"));
}

TEST_CASE("a refusal goes to the error handler, and its prediction lapses") {
    Game game;
    game.audio.loop("hum", {.source = 999'999});
    const Voice voice = game.audio.start("hum", {.source = 999'999});
    game.audio.addNode("huge", "hum", {.rows = std::vector(100'000, std::vector{0.123456789, 1.0, 2.0})});
    game.audio.sync();
    REQUIRE(game.errors.size() == 3);
    CHECK(std::ranges::count(game.errors, ErrorCode::badField, &Error::code) == 2);
    CHECK(std::ranges::count(game.errors, ErrorCode::limit, &Error::code) == 1);
    CHECK_FALSE(game.audio.looping("hum"));
    CHECK(voice.endReason() == EndReason::skipped);
}

TEST_CASE("the mirror follows other clients whatever the filter, and never suppresses a send") {
    Game game{{}, [](ClientOptions& options) { options.events = {"cue:played"}; }};
    Connection other = game.wire();
    other.must(R"({"op":"define","cue":"theirs","spec":{"freq":200,"durationMs":10}})");
    other.must(R"({"op":"loop","cue":"theirs"})");
    other.must(R"({"op":"set","channel":"ui","volume":0.5})");
    game.audio.sync();
    CHECK(game.audio.looping("theirs"));
    CHECK(game.audio.channelVolume("ui") == 0.5);
    {
        const auto frame = game.audio.frame();
        game.audio.setMuted(false);
        other.must(R"({"op":"setMuted","muted":true})");
    }
    game.audio.sync();
    CHECK_FALSE(game.state().muted);
    CHECK_FALSE(game.audio.muted());
}

TEST_CASE("handlers run only inside poll or sync, on the caller's thread, until cancelled") {
    Game game;
    std::vector<std::thread::id> threads;
    auto played =
        game.audio.on<CuePlayed>([&](const CuePlayed&) { threads.push_back(std::this_thread::get_id()); });
    game.audio.play("blip");
    game.audio.stats().get();
    CHECK(threads.empty());
    game.audio.poll();
    CHECK(threads == std::vector{std::this_thread::get_id()});
    game.audio.play("blip");
    game.audio.stats().get();
    played.cancel();
    game.audio.sync();
    CHECK(threads.size() == 1);
}

TEST_CASE("a synchronous client runs a cue's handler within the call, and the handler may call back") {
    Game game{{}, [](ClientOptions& options) { options.synchronous = true; }};
    const Heard<CueLooped> looped{game.audio};
    const auto chain = game.audio.on<CuePlayed>([&](const CuePlayed&) { game.audio.loop("hum"); });
    game.audio.play("blip");
    CHECK(looped.size() == 1);
}

TEST_CASE("onUnlock waits for the gate, fires at once after it, and can be cancelled") {
    Game game{{}, [](ClientOptions& options) { options.locked = true; }};
    int fired = 0;
    const auto waiting = game.audio.onUnlock([&] { fired += 1; });
    game.audio.onUnlock([&] { fired += 100; }).cancel();
    game.audio.sync();
    CHECK_FALSE(game.audio.unlocked());
    CHECK(fired == 0);
    game.audio.unlock();
    REQUIRE(game.until([&] { return fired > 0; }));
    CHECK(game.audio.unlocked());
    const auto late = game.audio.onUnlock([&] { fired += 10; });
    CHECK(fired == 11);
}

TEST_CASE("a frame carries its time, and its calls begin on one sample") {
    Game game;
    const Heard<CuePlayed> played{game.audio};
    Voice first;
    Voice second;
    {
        const auto frame = game.audio.frame(1234.5);
        first = game.audio.start("blip");
        const auto clock = [&] { return game.state().clockMs; };
        const double later = clock() + 30;
        REQUIRE(eventually([&] { return clock() > later; }));
        second = game.audio.start("blip");
    }
    game.audio.sync();
    REQUIRE(played.size() == 2);
    CHECK(played[0].t == 1234.5);
    REQUIRE(first.startMs());
    CHECK(first.startMs() == second.startMs());
}

TEST_CASE("a frame that is too big for one line is split, and loses nothing") {
    Game game;
    const std::string longName(1000, 'n');
    game.audio.define(longName, blip);
    game.audio.muteAll();
    const Heard<CuePlayed> played{game.audio};
    {
        const auto frame = game.audio.frame();
        for (int i = 0; i < 1500; ++i) game.audio.play(longName, {.at = {static_cast<double>(i), 0}});
        for (int i = 0; i < 20'000; ++i) game.audio.tick(i);
        game.audio.setChannelVolume("last", 0.5);
    }
    game.audio.sync();
    REQUIRE(played.size() == 1500);
    for (std::size_t i = 0; i < played.size(); ++i) REQUIRE(played[i].at.x == static_cast<double>(i));
    CHECK(game.audio.channelVolume("last") == 0.5);
    CHECK(game.errors.empty());
}

TEST_CASE("calls from several threads all arrive") {
    Game game;
    game.audio.muteAll();
    const Heard<CuePlayed> played{game.audio};
    const Voice voice = game.audio.start("hum", {.at = {0, 0, 0}, .loop = true});
    std::vector<std::thread> threads(4);
    for (std::thread& thread : threads) {
        thread = std::thread{[&] {
            for (int i = 0; i < 500; ++i) {
                const auto frame = game.audio.frame();
                game.audio.play("blip");
                voice.setPosition({static_cast<double>(i), 0});
            }
        }};
    }
    for (std::thread& thread : threads) thread.join();
    game.audio.sync();
    CHECK(played.size() == 2001);
    CHECK(game.stateOf(voice).at == Point{499, 0, 0});
}

TEST_CASE("a first declaration keeps the loop, and a second restarts it") {
    Game game;
    game.audio.loop("hum");
    game.audio.sync();
    Client next{optionsFor(game.daemon.socket())};
    next.define("hum", hum);
    CHECK(next.looping("hum"));
    next.sync();
    CHECK(next.looping("hum"));
    next.define("hum", hum);
    CHECK_FALSE(next.looping("hum"));
    next.sync();
    CHECK(game.state().looping.empty());
}

TEST_CASE("the mix's features are reachable") {
    Game game{{.capture = true}};
    Client& audio = game.audio;
    audio.configure({.ducking = {{{.channel = "music", .by = "speech"}}},
                     .snapshots = {{"muffled", {{"music", {.volume = 0.5}}}}},
                     .reverb = ReverbSettings{.preset = ReverbPreset::cave},
                     .dopplerFactor = 2});
    audio.define("beat", hum, {.bpm = 1000});
    const Heard<CueBeat> beats{audio};
    audio.setSnapshot("muffled", 1, 0ms);
    audio.loop("beat", {.channel = "music"});
    const Voice car = audio.start("hum", {.at = {1, 0, 0}, .loop = true, .volume = 0, .align = Align::beat});
    car.setLowpass(500).setOcclusion(0.5).setReverb(0.5).setVelocity({1, 0, 0}).setFacing({0, 0, 1});
    game.runFor(300);
    CHECK(beats.size() >= 4);
    CHECK(car.startMs());
    CHECK(game.state().settings.reverb->preset == ReverbPreset::cave);
    CHECK(game.errors.empty());
    CHECK(peak(middleOf(game.daemon.captured())) == doctest::Approx(0.25).epsilon(0.01));
}

TEST_CASE("nodes start by their slab, their rows' flags and waypoints") {
    Game game;
    Client& audio = game.audio;
    const Heard<NodeStarted> started{audio};
    audio.setSlice({.at = {{0, 0, 0, 5}}, .tolerance = {{0, 0, 0, 1}}});
    audio.setAnchor("box", {0, 0, 0}, {2, 2, 2});
    audio.addNode("wind", "hum", {.rows = {{0, 0, 0, 0}, {0, 0, 0, 5}}});
    audio.addNode("bell", "blip", {.trigger = Trigger::onArrive, .rows = {{0, 0, 0, 5}}, .attachTo = "box"});
    audio.sync();
    audio.setAudible("wind", {{true, true}});
    audio.sync();
    audio.waypoint(Passage::arrive, {{3, 5}});
    audio.sync();
    std::vector<std::pair<std::string, std::int64_t>> rows;
    for (const NodeStarted& event : started) rows.emplace_back(event.node, event.row);
    CHECK(rows == decltype(rows){{"wind", 1}, {"wind", 0}, {"bell", 0}});
}

TEST_CASE("a registered buffer plays at once, as samples or as a file") {
    Game game{{.capture = true}};
    game.writeTone("file.wav", 1000);
    game.audio.registerSound("samples", Buffer::ofSamples(sine(500, 0.25, 48'000), 48'000));
    game.audio.registerSound("file", Buffer::ofFile(readText(game.daemon.folder() / "file.wav")));
    game.audio.loop("samples");
    game.audio.loop("file");
    game.runFor(300);
    CHECK(thrownBy([&] { game.audio.registerSound("hum", Buffer::ofSamples({0}, 48'000)).get(); }).code() ==
          ErrorCode::conflict);
    game.audio.unregisterSound("hum");
    game.audio.unregisterSound("file");
    CHECK(game.audio.hasCue("hum"));
    CHECK_FALSE(game.audio.hasCue("file"));
    const Audio heard = middleOf(game.daemon.captured());
    CHECK(amplitudeAt(heard.left(), 500) == doctest::Approx(0.25).epsilon(0.01));
    CHECK(amplitudeAt(heard.left(), 1000) == doctest::Approx(0.5).epsilon(0.01));
}

TEST_CASE("100 MB are registered while a loop plays unbroken, and calls do not wait for them") {
    Game game{{.capture = true}};
    game.audio.loop("hum");
    game.audio.sync();
    const Buffer buffer = Buffer::ofSamples(std::vector<float>(25'000'000, 0.25F), 48'000, 2);
    game.daemon.process().signal(SIGSTOP);
    const Pending upload = game.audio.registerSound("big", buffer);
    game.audio.tick(1);
    CHECK_FALSE(upload.ready());
    game.daemon.process().signal(SIGCONT);
    upload.get();
    CHECK(game.audio.stats().get().assetBytes >= 100'000'000);
    const Audio capture = game.daemon.captured();
    CHECK(maxStep(capture) < 0.01);
    CHECK(peak(middleOf(capture)) == doctest::Approx(0.5).epsilon(0.01));
}

}  // namespace cued::test
