#include "tests/engine/rig.hpp"

#include "protocol/limits.hpp"

namespace cued::test {

TEST_CASE_FIXTURE(Stocked, "hello replies with the daemon's facts and the stage's state") {
    send("loop cue:tone; setMuted muted:true");
    runUntil(16);
    Client& other = connect();
    const Value welcome = other.ask("hello protocol:1 name:game");
    CHECK(welcome == has("ok:true protocol:1 version:'$' client:2 rate:48000 stage:default", {CUED_VERSION}));
    for (const Value& state : {welcome, ask("state")}) {
        CHECK(state == has("muted:true unlocked:true looping:[tone] clockMs:16"));
        CHECK(state["cues"].size() == 4);
    }
    CHECK(other.ask("hello protocol:2") == refused("bad-field", "protocol"));
}

TEST_CASE_FIXTURE(Stocked, "a connection that says nothing hears the default stage") {
    Client& watcher = connect();
    send("play cue:tone voice:1");
    step();
    CHECK(watcher.story() == "cue:played stage:changed voice:started");
    CHECK(engine().stageOf(watcher.id()) == "default");
}

TEST_CASE_FIXTURE(Stocked, "the event filter takes names and prefixes") {
    send("set channel:sfx volume:1");
    Client& cues = connect();
    Client& mutes = connect();
    Client& deaf = connect();
    Client& mirror = connect();
    cues.send("hello events:['cue:*']");
    mutes.send("hello events:['audio:muted' 'cue:play']");
    deaf.send("hello events:[]");
    mirror.send("hello events:[] mirror:true");
    send("play cue:tone; loop cue:tone; setMuted muted:true; configure masterVolume:0.5");
    CHECK(cues.story() == "cue:played cue:looped");
    CHECK(mutes.story() == "audio:muted");
    CHECK(deaf.story().empty());
    CHECK(mirror.story() == "cue:looped audio:muted stage:changed");
}

TEST_CASE_FIXTURE(Stocked, "stages are mixed together and share nothing else") {
    Client& other = connect();
    other.send("hello stage:other");
    CHECK(other.ask("play cue:flat") == refused("unknown-cue", "flat"));
    other.stock();
    send("loop cue:flat volume:0.5");
    other.send("loop cue:flat volume:0.25");
    CHECK(gain() == near(0.75));
    CHECK(story() == "cue:looped");
    CHECK(other.story() == "cue:looped");
    other.send("setMuted muted:true; set channel:sfx volume:0; stop all:true; destroy");
    CHECK(gain() == near(0.5));
    CHECK(story() == "cue:looped");
}

TEST_CASE_FIXTURE(Stocked, "an owner on another stage cannot be reached") {
    Client& other = connect();
    send("play cue:flat voice:1 loop:true; source source:1 at:[0,0,0]");
    other.send("hello stage:other; stop voice:1 owner:1; removeSource source:1 owner:1");
    CHECK(gain() == near(1));
    CHECK(ask("stats") == has("sources:1"));
    CHECK(other.ask("get voice:1 owner:1") == has("playing:false"));
}

TEST_CASE_FIXTURE(Rig, "a second exclusive client gets a stage of its own") {
    Client& first = connect();
    CHECK(first.ask("hello stage:game exclusive:true") == has("stage:game"));
    CHECK(connect().ask("hello stage:game exclusive:true") == has("stage:game-2"));
    CHECK(connect().ask("hello stage:game") == has("stage:game"));
    first.close();
    CHECK(connect().ask("hello stage:game exclusive:true") == has("stage:game"));
}

TEST_CASE("a loop runs on, sample for sample, while its game restarts") {
    Stocked steady;
    steady.send("loop cue:ramp");
    steady.runUntil(800);

    Stocked restarted;
    for (const double leavesAtMs : {200, 500, 800}) {
        Client& game = restarted.connect();
        game.send("hello lingerMs:150; load cue:ramp path:ramp.wav; loop cue:ramp");
        restarted.runUntil(leavesAtMs - 100);
        game.close();
        restarted.runUntil(leavesAtMs);
    }
    CHECK(restarted.heard() == steady.heard());
    CHECK(restarted.count("cue:looped") == 1);
    CHECK(restarted.count("cue:stopped") == 0);
}

TEST_CASE_FIXTURE(Stocked, "without lingering, loops outlive their connection") {
    Client& game = connect();
    game.send("hello; loop cue:flat");
    game.close();
    skip(10'000);
    CHECK(gain() == near(1));
}

TEST_CASE_FIXTURE(Stocked, "loops and nodes stop when the last lingering client has been gone that long") {
    Client& first = connect();
    Client& second = connect();
    first.send("hello lingerMs:200; loop cue:tone volume:0.5; node node:hum cue:tone gain:0.5");
    second.send("hello lingerMs:200");
    first.close();
    runUntil(400);
    second.close();
    runUntil(590);
    CHECK(count("cue:stopped") == 0);
    CHECK(peak(heard().between(570, 585)) == near(0.5, 0.001));
    runUntil(620);
    CHECK(count("cue:stopped cue:tone") == 1);
    runUntil(2000);
    CHECK(peak(run(50)) == 0);
    CHECK(maxStep(heard()) < clickStep);
    CHECK(count("node:ended") == 1);
    CHECK(ask("state")["cues"].size() == 4);
}

TEST_CASE_FIXTURE(Stocked, "a lingering client's going clears pause, focus and time scale") {
    Client& game = connect();
    game.send("hello lingerMs:10000; loop cue:flat; tick timeScale:0; focus focused:false");
    game.send("set channel:sfx paused:true; set all:true paused:true; set cue:flat paused:true");
    CHECK(gain() == 0);
    game.close();
    connect().send("hello lingerMs:10000");
    CHECK(gain() == near(1));
    CHECK(ask("state") == has("focused:true timeScale:1"));
}

TEST_CASE_FIXTURE(Stocked, "configure changes what is given, and replies with everything") {
    CHECK(ask("configure") ==
          has("masterVolume:1 autoMuteOnBlur:true voiceBudget:1024 loopVirtualizationDelayMs:500"));
    send("configure masterVolume:0.5 spatial:{rolloff:2} loopVirtualizationDelayMs:null");
    CHECK(ask("configure voiceBudget:8 spatial:{model:linear}") ==
          has("masterVolume:0.5 voiceBudget:8 spatial:{rolloff:2 model:linear} "
              "loopVirtualizationDelayMs:null"));
}

TEST_CASE_FIXTURE(Stocked, "destroy stops every sound and empties the stage") {
    send(
        "loop cue:tone volume:0.3; play cue:tone voice:1 loop:true volume:0.3 channel:music; node node:n "
        "cue:tone gain:0.3");
    send("play cue:tone delayMs:300; source source:1 at:[0,0,0]; acquire request:1 cue:tone volume:0");
    run(52);
    send("configure masterVolume:0.9; destroy");
    run(settleMs);
    CHECK(peak(run(400)) == 0);
    CHECK(maxStep(heard()) < clickStep);
    for (const char* event : {"cue:stopped", "voice:ended reason:stopped", "request:ended reason:stopped"})
        CHECK_MESSAGE(count(event) == 1, std::string{event});
    CHECK(ask("state") == has("cues:[] looping:[] settings:{masterVolume:1}"));
    CHECK(ask("stats") == has("voices:0 sources:0 assetBytes:0"));
    CHECK(ask("channels")["channels"].json().find("music") == std::string::npos);
    stock();
    CHECK(peak(run(50)) == 0);
    send("loop cue:flat");
    CHECK(gain() == near(1));
}

TEST_CASE_FIXTURE(Stocked, "the stage's other clients are told of each change") {
    Client& follower = connect();
    const std::pair<const char*, const char*> changes[] = {
        {"define cue:a spec:{freq:1 durationMs:1}", "change:declared cue:a"},
        {"load cue:b path:flat.wav", "change:declared cue:b"},
        {"register cue:c data:AAAAAA rate:48000 channels:1", "change:declared cue:c"},
        {"unload cue:a", "change:removed cue:a"},
        {"unregister cue:c", "change:removed cue:c"},
        {"configure masterVolume:0.5", "change:settings settings:{masterVolume:0.5}"},
        {"set channel:music volume:0.25", "settings:{channels:{music:{volume:0.25}}}"},
        {"play cue:tone channel:fresh", "settings:{channels:{fresh:{}}}"},
        {"fade channel:music to:0.75 durationMs:5", "settings:{channels:{music:{volume:0.75}}}"},
        {"destroy", "change:destroyed"},
    };
    for (const auto& change : changes) {
        CAPTURE(std::string{change.first});
        follower.forget();
        send(change.first);
        run(20);
        CHECK(follower.count("stage:changed $", {change.second}) == 1);
    }
    CHECK(count("stage:changed change:declared") == 0);
}

TEST_CASE_FIXTURE(Rig, "at the limit on stages, the silent one unused longest makes room") {
    send("hello");
    Client& visitor = connect();
    visitor.send("hello stage:sounding; define cue:a spec:{freq:100 durationMs:1}; loop cue:a");
    for (std::size_t i = 2; i < limits::stages; ++i) {
        visitor.send("hello stage:s$; define cue:a spec:{freq:100 durationMs:1}", {i});
        step();
    }
    visitor.send("hello stage:s2");
    step();
    CHECK(removedStages.empty());
    visitor.send("hello stage:extra");
    CHECK(removedStages == std::vector<std::string>{"s3"});
    CHECK(engine().stages().size() == limits::stages);
    CHECK(peak(run(20)) == near(0.2, 0.001));
}

TEST_CASE_FIXTURE(Rig, "when every stage is in use, another is refused") {
    for (std::size_t i = 0; i < limits::stages; ++i) connect().send("hello stage:s$", {i});
    Client& last = connect();
    CHECK(last.ask("hello stage:extra") == refused("limit", "stages"));
    CHECK(last.ask("hello stage:s1") == has("ok:true"));
}

TEST_CASE("a stage unlocks once, when it has both an output and an open gate") {
    Rig rig{{.output = false}};
    CHECK(rig.ask("state") == has("unlocked:false"));
    Client& game = rig.connect();
    CHECK(game.ask("hello stage:game locked:true") == has("unlocked:false"));
    game.stock();
    game.send("loop cue:ramp; play cue:flat; play cue:flat voice:1");
    CHECK(peak(rig.run(50)) == 0);
    CHECK(game.count("cue:played") == 2);
    CHECK(game.count("cue:skipped reason:locked") == 2);
    CHECK(game.count("voice:ended reason:skipped") == 1);
    CHECK(game.ask("looping cue:ramp") == has("looping:true"));

    SUBCASE("the gate first") {
        game.send("unlock");
        CHECK(peak(rig.run(50)) == 0);
        CHECK(game.count("audio:unlocked") == 0);
        rig.openOutput();
    }
    SUBCASE("the output first") {
        rig.openOutput();
        CHECK(peak(rig.run(50)) == 0);
        CHECK(game.count("audio:unlocked") == 0);
        game.send("unlock");
    }
    CHECK(rampFrame(rig.run(60).left()[2400]) == 2400);
    game.send("unlock; hello stage:game locked:true");
    rig.openOutput();
    CHECK(game.count("audio:unlocked") == 1);
    CHECK(rig.count("audio:unlocked") == 1);
    CHECK(game.ask("state") == has("unlocked:true"));
}

TEST_CASE_FIXTURE(Stocked, "losing focus pauses the stage, unless that is turned off") {
    send("loop cue:ramp");
    const double before = rampFrame(run(100).left().back());
    send("focus focused:false");
    CHECK(gain() == 0);
    run(500);
    CHECK(ask("state") == has("muted:false unlocked:true"));
    send("focus focused:true");
    CHECK(rampFrame(run(50).left().back()) - before == near(2400 + 1000, 1000));
    send("focus focused:false; configure autoMuteOnBlur:false");
    CHECK(gain() > 0);
    CHECK(count("audio:muted") == 0);
}

TEST_CASE_FIXTURE(Rig, "device news reaches every stage") {
    Client& other = connect();
    other.send("hello stage:other; tick t:7");
    engine().announce(DeviceLost{.device = "speakers", .reason = "unplugged"});
    CHECK(only("device:lost") == has("device:speakers reason:unplugged t:0"));
    CHECK(other.only("device:lost") == has("t:7"));
}

}  // namespace cued::test
