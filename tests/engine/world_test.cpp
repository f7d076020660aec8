#include "tests/engine/rig.hpp"

#include <cmath>
#include <map>

#include "protocol/requests.hpp"
#include "tests/engine/heap.hpp"

namespace cued::test {

TEST_CASE_FIXTURE(Panned, "sounds go through a source, and move with it") {
    send(
        "set channel:cars volume:0.5; source source:1 at:[-2,0,0] volume:0.5 channel:cars; play cue:flat "
        "voice:1 source:1");
    CHECK(gain() == near(0.125));
    CHECK(ask("get voice:1") == has("source:1 channel:cars at:[-2,0,0]"));
    send("source source:1 at:[1,0,0]");
    CHECK(gains()[1] == near(0.25));
    send("move sources:[1,5] at:[4,0,0 0,0,0]; set source:1 volume:1");
    CHECK(gains()[1] == near(0.125));
    for (const char* flag : {"muted", "paused"}) {
        send("set source:1 $:true", {flag});
        CHECK(power() == 0);
        send("set source:1 $:false", {flag});
    }
    send("source source:1 spatial:{rolloff:0}");
    CHECK(power() == near(0.5));
}

TEST_CASE_FIXTURE(Panned, "stopping a source ends its sounds, and removing it drops it too") {
    send(
        "source source:1 at:[-1,0,0]; play cue:flat source:1; loop cue:flat source:1; play cue:flat "
        "volume:0.25");
    run(20);
    send("stop source:1");
    CHECK(gain() == near(0.25));
    CHECK(count("cue:stopped") == 1);
    send("play cue:flat voice:1 source:1");
    CHECK(gain() == near(1.25));
    send("removeSource source:1; removeSource source:1");
    CHECK(gain() == near(0.25));
    CHECK(only("voice:ended") == has("reason:stopped"));
    CHECK(ask("play cue:flat source:1") == refused("bad-field", "source"));
}

TEST_CASE_FIXTURE(Panned, "sources belong to their connection") {
    Client& other = connect();
    send("source source:1 at:[-2,0,0]; loop cue:flat source:1");
    other.send("source source:1 at:[-8,0,0]");
    CHECK(gain() == near(0.5));
    other.send("source source:1 owner:1 at:[-4,0,0]");
    CHECK(gain() == near(0.25));
    CHECK(ask("stats") == has("sources:2"));
}

TEST_CASE_FIXTURE(
    Panned, "the budget mixes the highest priority, then the loudest, and only counts positioned voices") {
    send(
        "configure voiceBudget:2; load cue:vital path:flat.wav options:{priority:1}; loop cue:flat "
        "volume:0.03125");
    for (const int distance : {8, 2, 4})
        send("play cue:flat voice:$ loop:true at:[-$,0,0]", {distance, distance});
    CHECK(gainAt(run(10), 0) == near(0.5 + 0.25 + 0.03125));
    CHECK(ask("stats") == has("voices:4 audible:3 virtual:1"));
    send("loop cue:vital at:[-16,0,0]");
    CHECK(gain() == near(0.0625 + 0.5 + 0.03125));
    send("stop voice:2");
    CHECK(gainAt(run(100), 99) == near(0.0625 + 0.25 + 0.03125));
}

TEST_CASE_FIXTURE(Panned, "two near-equals do not flap over the last place in the budget") {
    send(
        "configure voiceBudget:1; play cue:flat voice:1 loop:true at:[-2,0,0]; play cue:flat voice:2 "
        "loop:true at:[2.02,0,0]");
    for (int i = 0; i < 60; ++i) {
        step();
        send("listener at:[$,0,0]", {i % 20 < 10 ? 0.05 : -0.05});
    }
    CHECK(peak(heard().right()) < 1e-6);
    send("listener at:[1,0,0]");
    CHECK(gainAt(run(100), 99, 1) == near(1 / 1.02));
}

TEST_CASE_FIXTURE(Panned,
                  "a voice goes virtual under 0.001 and comes back at 0.002, whatever the mute and master") {
    send("configure loopVirtualizationDelayMs:null; play cue:flat voice:1 loop:true at:[-1,0,0]");
    for (const auto& step : {std::pair{900, true}, {1100, false}, {600, false}, {490, true}}) {
        send("set voice:1 at:[-$,0,0]", {step.first});
        CHECK(gain() == near(step.second ? 1.0 / step.first : 0, 1e-6));
        CHECK(ask("stats") == has("virtual:$", {step.second ? 0 : 1}));
    }
    send("configure loopVirtualizationDelayMs:0 masterVolume:0; setMuted muted:true; set voice:1 muted:true");
    run(200);
    CHECK(ask("stats") == has("virtual:0 suspendedLoops:0"));
}

TEST_CASE_FIXTURE(Panned, "a virtual one-shot keeps time") {
    send("play cue:ramp voice:1 at:[-5000,0,0]; play cue:flat voice:2 at:[-5000,0,0]");
    runUntil(990);
    CHECK(count("voice:ended") == 0);
    runUntil(1200);
    CHECK(only("voice:ended") == has("voice:2 reason:finished"));
    send("set voice:1 at:[-1,0,0]");
    CHECK(rampFrame(run(50).left()[2000]) == near(1200 * 48 + 2000, 0.05));
    CHECK(count("voice:suspended") == 0);
}

TEST_CASE_FIXTURE(Rig, "nothing over the budget starts late") {
    send("configure voiceBudget:16; define cue:a spec:{freq:500 durationMs:200 gain:0.05}");
    for (int i = 0; i < 64; ++i) send("play cue:a at:[$,0,-2]", {i - 32});
    const Audio audio = run(600);
    CHECK(peak(audio) > 0.01);
    CHECK(peak(audio.between(210, 600)) == 0);
}

TEST_CASE_FIXTURE(Panned, "a loop that stays virtual is suspended, and still counts as playing") {
    send(
        "play cue:flat voice:1 loop:true at:[-5000,0,0]; play cue:flat voice:2 loop:true at:[-5000,0,0] "
        "virtualize:false");
    runUntil(490);
    CHECK(count("voice:suspended") == 0);
    runUntil(560);
    CHECK(only("voice:suspended") == has("voice:1 cue:flat"));
    CHECK(ask("get voice:1") == has("playing:true suspended:true"));
    CHECK(ask("stats") == has("voices:2 audible:0 suspendedLoops:1"));
    send("stop voice:2; listener at:[-4998,0,0]");
    CHECK(gainAt(run(100), 99) == near(0.5));
    CHECK(only("voice:resumed") == has("voice:1"));
}

TEST_CASE_FIXTURE(Panned, "the delay before suspension can be changed, or be never") {
    send("configure loopVirtualizationDelayMs:null; loop cue:flat at:[5000,0,0]");
    run(2000);
    CHECK(count("voice:suspended") == 0);
    send("configure loopVirtualizationDelayMs:50");
    run(120);
    CHECK(only("voice:suspended") == has("cue:flat"));
}

TEST_CASE_FIXTURE(Stocked, "a loop suspended by hand stays so until it is resumed by hand") {
    send("play cue:ramp voice:1 loop:true");
    run(50);
    send("set voice:1 suspended:true");
    CHECK(peak(run(700).between(settleMs, 700)) == 0);
    CHECK(count("voice:suspended") == 1);
    send("set voice:1 suspended:false");
    const double resumed = nowFrame();
    CHECK(rampFrame(run(50).left()[2000]) == resumed + 2000);
    CHECK(count("voice:resumed") == 1);
}

TEST_CASE("a suspended loop returns on the very sample that it would have reached") {
    for (const char* meanwhile :
         {"tick", "set voice:1 speed:0.77", "set channel:sfx speed:1.5", "tweak cue:clip pitch:3",
          "set channel:sfx paused:true", "focus focused:false", "set voice:1 paused:true"}) {
        for (const char* sound : {"stream:false", "stream:true"}) {
            for (const double speed : {1.0, 1.2345}) {
                INFO(std::string{meanwhile}, ", ", std::string{sound}, ", speed ", speed);
                const auto returned = [&](const char* farAway, int suspensions) {
                    Rig rig{{.pace = assets::Pace::offline}};
                    static const Audio clip{{noise(0.5, 96'000)}};
                    rig.give("clip", clip, sound);
                    rig.send(
                        "configure spatial:{panning:equalpower}; play cue:clip voice:1 loop:true at:[-1,0,0] "
                        "speed:$",
                        {speed});
                    rig.skip(10);
                    rig.send("listener at:$", {farAway});
                    rig.skip(203);
                    rig.send(meanwhile);
                    rig.skip(101);
                    rig.send("set all:true paused:false; set voice:1 paused:false; focus focused:true");
                    rig.skip(300);
                    rig.send("listener at:[0,0,0]");
                    Audio audio = rig.run(150).between(100, 150);
                    CHECK(rig.count("voice:suspended") == suspensions);
                    return audio;
                };
                const Audio wanted = returned("[0,0,0]", 0);
                CHECK(peak(wanted) > 0.1);
                CHECK(maxDifference(returned("[5000,0,0]", 1).left(), wanted.left()) == 0);
            }
        }
    }
}

TEST_CASE_FIXTURE(Panned, "walking past more top-priority loops than the budget, they stay in phase") {
    send("configure voiceBudget:16 spatial:{cull:true maxDistance:30}");
    send("define cue:hum spec:{freq:100 gain:0.05 durationMs:1} options:{priority:1000}");
    for (int i = 1; i <= 40; ++i) send("play cue:hum voice:$ loop:true at:[$,0,-1]", {i, 2 * i});
    for (int x = -20; x <= 140; ++x) {
        send("listener at:[$,0,0]", {x <= 100 ? x : 200 - x});
        run(20);
    }
    runUntil(std::ceil(nowMs() / 80 + 2) * 80);
    const Audio audio = run(50);
    CHECK(peak(audio) > 0.05);
    CHECK(maxDifference(audio.left(), sine(100, peak(audio.left()), audio.frames())) < 1e-4);
    CHECK(ask("stats") == has("voices:40 audible:16"));
    CHECK(count("voice:resumed") > 0);
}

TEST_CASE_FIXTURE(Rig, "walking and teleporting over a map of loops makes no click and no flapping") {
    send(
        "configure voiceBudget:24 spatial:{cull:true maxDistance:30 refDistance:5}; define cue:hum "
        "spec:{freq:100 gain:0.04 durationMs:1}");
    for (int i = 0; i < 2500; ++i)
        send("play cue:hum voice:$ loop:true at:[$,0,$]", {i + 1, i % 50 * 10, i / 50 * 10});
    send("listener at:[50,0,53]");
    run(700);
    forget();
    for (int frame = 0; frame < 300; ++frame) {
        send("listener at:[$,0,53]", {50 + frame * 0.4});
        run(10);
    }
    for (const int place : {400, 100, 3000, 300}) {
        send("listener at:[$,0,$]", {place, place + 50});
        run(300);
    }
    // The tones are in phase, so their sum is a tone as loud as the mix's peak.
    const Audio audio = heard();
    CHECK(peak(audio) > 0.1);
    CHECK(maxStep(audio) < clickStep * peak(audio) / 0.5);
    std::map<double, int> resumes;
    for (const Value& event : events("voice:resumed")) ++resumes[event["voice"].number()];
    CHECK(resumes.size() > 100);
    for (const auto& voice : resumes) CHECK(voice.second == 1);
    CHECK(ask("stats") == has("voices:2500 audible:24"));
}

TEST_CASE_FIXTURE(Stocked, "a suspended loop takes under 1 KB") {
    constexpr int loops = 50'000;
    send("hello events:[]");
    // What the budget's voices need to be mixed is set aside here, and is no part of a suspended loop.
    for (int i = 0; i < 1024; ++i) send("play cue:tick at:[1,0,0] volume:0");
    skip(4);
    const std::size_t before = heapBytes();
    for (int i = 1; i <= loops; ++i) {
        const protocol::Play play{
            .cue = "flat",
            .voice = i,
            .options = {.at = {5000.0 + i, 0}, .loop = true, .spatial = {.cull = true}}};
        engine().apply(id(), {protocol::Message::of(play)});
        if (i % 1000 == 0) step();
    }
    skip(200);
    CHECK(ask("stats") == has("suspendedLoops:$", {loops}));
    const std::size_t bytesEach = (heapBytes() - before) / loops;
    CHECK(bytesEach < 1024);
}

TEST_CASE_FIXTURE(Rig, "stats counts the assets' bytes, and passes on the driver's load") {
    give("second", {{Samples(48'000, 0.1F)}});
    send("load cue:again path:second.wav");
    engine().reportLoad(0.25, 3);
    const Value stats = ask("stats");
    CHECK(stats == has("voices:0 audible:0 virtual:0 suspendedLoops:0 sources:0 load:0.25 underruns:3"));
    CHECK(stats["assetBytes"] == near(200'000, 10'000));
}

TEST_CASE_FIXTURE(Panned, "a paused voice gives up its place in the budget, and wins it back") {
    send(
        "configure voiceBudget:1; play cue:flat voice:1 loop:true at:[1,0,0]; play cue:flat voice:2 "
        "loop:true at:[2,0,0]");
    CHECK(gains()[1] == near(1));
    send("set voice:1 paused:true");
    CHECK(gains()[1] == near(0.5));
    send("set voice:1 paused:false");
    CHECK(gains()[1] == near(1));
}

}  // namespace cued::test
