#include "tests/engine/rig.hpp"

#include <cmath>
#include <numbers>
#include <random>

namespace cued::test {

TEST_CASE_FIXTURE(Stocked, "a handle starts, finishes once, and is then harmless") {
    runUntil(16);
    send("play cue:flat voice:7 volume:0.5 delayMs:4");
    run(990);
    CHECK(only("voice:started") == has("voice:7 cue:flat startMs:20 volume:0.5 channel:sfx owner:1"));
    CHECK(count("voice:ended") == 0);
    CHECK(ask("play cue:tone voice:7") == refused("conflict", "7"));
    run(30);
    CHECK(only("voice:ended") == has("voice:7 cue:flat reason:finished"));
    CHECK(ask("get voice:7") == has("playing:false at:null source:null"));
    for (const int voice : {7, 99}) {
        for (const char* op : {"stop", "set volume:1", "fade to:1 durationMs:1", "cancelFade"})
            CHECK(ask("$ voice:$", {op, voice}) == has("ok:true"));
        CHECK(ask("move voices:[$] at:[1,2,3]", {voice}) == has("ok:true"));
    }
    CHECK(gain() == 0);
    CHECK(count("voice:ended") == 1);
    send("play cue:flat voice:7");
    CHECK(gain() == near(1));
}

TEST_CASE_FIXTURE(Stocked, "playing turns false at the stop, and the event follows the fade") {
    send("play cue:flat voice:1 loop:true");
    CHECK(gainAt(run(1500), 1499) == 1);
    send("stop voice:1 fadeMs:200");
    CHECK(ask("get voice:1") == has("playing:false"));
    CHECK(gainAt(run(180), 95) == near(0.5, 0.01));
    CHECK(count("voice:ended") == 0);
    run(30);
    CHECK(only("voice:ended") == has("reason:stopped"));
}

TEST_CASE_FIXTURE(Stocked, "a second stop can hurry a fade, but not prolong it") {
    send("play cue:flat voice:1 loop:true; play cue:flat voice:2 loop:true");
    run(20);
    send("stop voice:1 fadeMs:5000; stop voice:2 fadeMs:50");
    run(10);
    send("stop voice:2 fadeMs:5000; stop voice:1 fadeMs:20");
    CHECK(gainAt(run(60), 50) == 0);
    CHECK(count("voice:ended reason:stopped") == 2);
}

TEST_CASE_FIXTURE(Stocked, "a sound that runs out during its stop ends once, and leaves the next alone") {
    give("short", {{Samples(4800, flatLevel)}});
    send("play cue:short voice:1");
    runUntil(50);
    send("stop voice:1 fadeMs:500");
    runUntil(120);
    send("play cue:flat voice:2; set voice:1 volume:0");
    CHECK(gainAt(run(600), 599) == 1);
    CHECK(only("voice:ended") == has("voice:1 reason:stopped"));
}

TEST_CASE_FIXTURE(Stocked, "a paused or suspended voice ends at its stop, and never sounds again") {
    for (const char* holding : {"voice:1 paused", "channel:sfx paused", "voice:1 suspended"}) {
        CAPTURE(std::string{holding});
        forget();
        send("play cue:flat voice:1 loop:true");
        run(20);
        send("set $:true", {holding});
        run(50);
        send("stop voice:1 fadeMs:1000; set $:false", {holding});
        step();
        CHECK(count("voice:ended reason:stopped") == 1);
        CHECK(peak(run(100)) == 0);
    }
}

TEST_CASE_FIXTURE(Stocked, "a voice that is stopped before its time is never heard") {
    send("play cue:flat voice:1 delayMs:50; stop voice:1 fadeMs:500");
    CHECK(peak(run(100)) == 0);
    CHECK(only("voice:ended") == has("reason:stopped"));
}

TEST_CASE_FIXTURE(Stocked, "handles belong to their connection") {
    Client& other = connect();
    send("play cue:flat voice:1 loop:true volume:0.5");
    other.send("play cue:flat voice:1 loop:true volume:0.25; play cue:flat voice:2 volume:0.125");
    CHECK(gain() == near(0.875));
    CHECK(count("voice:started") == 1);
    other.send("set voice:1 owner:1 volume:0.0625");
    CHECK(gain() == near(0.4375));
    CHECK(other.ask("get voice:1 owner:1") == has("volume:0.0625"));
    other.close();
    CHECK(gainAt(run(500), 499) == near(0.1875));
}

TEST_CASE_FIXTURE(Stocked, "a closed connection leaves no voice behind, and no click") {
    Client& game = connect();
    game.send("play cue:tone voice:1 loop:true; play cue:flat voice:2; set voice:2 paused:true");
    game.send(
        "source source:1 at:[0,0,0]; loop cue:flat source:1 volume:0; acquire request:1 cue:flat loop:true "
        "volume:0");
    run(52);
    game.close();
    run(1100);
    CHECK(maxStep(heard()) < clickStep);
    CHECK(ask("stats") == has("voices:0 sources:0"));
    CHECK(ask("state") == has("looping:[]"));
}

TEST_CASE_FIXTURE(Stocked, "a mirroring owner is told when something else touches its voice") {
    send("hello mirror:true; play cue:flat voice:1 loop:true; set voice:1 volume:0.9");
    step();
    connect().send("set voice:1 owner:1 volume:0.5");
    step();
    CHECK(only("voice:changed") == has("voice:1 playing:true volume:0.5"));
    send("stop channel:sfx fadeMs:1000");
    step();
    CHECK(count("voice:changed playing:false") == 1);
}

TEST_CASE_FIXTURE(Panned, "get describes a voice") {
    runUntil(16);
    send(
        "play cue:ramp voice:1 loop:true channel:cars volume:0.5 speed:2 offsetMs:100 at:[0,0,-4]; set "
        "channel:cars volume:0.1");
    runUntil(16 + 160 - 1000 * 256 / 48000.0 - 1);
    const Value voice = ask("get voice:1");
    CHECK(voice == has("playing:true suspended:false cue:ramp channel:cars loop:true volume:0.5 speed:2 "
                       "paused:false muted:false"));
    CHECK(voice == has("startMs:16 positionMs:420 loudness:0.125 at:[0,0,-4]"));
    send("set voice:1 paused:true muted:true; loop cue:flat");
    CHECK(ask("get voice:1") == has("playing:true paused:true muted:true"));
    CHECK(ask("get cue:flat") ==
          has("playing:true channel:sfx volume:1 speed:1 loudness:1 at:null source:null"));
    CHECK(ask("get cue:tone") == has("playing:false"));
}

TEST_CASE_FIXTURE(Stocked, "set clamps a voice's volume and pan") {
    send("play cue:flat voice:1; set voice:1 volume:5 pan:-3");
    CHECK(gains() == std::vector<double>{1, 0});
    CHECK(ask("get voice:1") == has("volume:1 pan:-1"));
    send("set voice:1 volume:-1");
    CHECK(gain() == 0);
}

TEST_CASE_FIXTURE(Panned, "at does nothing to a handle that is unpositioned or plays through a source") {
    send("play cue:flat voice:1; set voice:1 at:[9,0,0]; move voices:[1] at:[9,0,0]");
    CHECK(gain() == near(1));
    send("stop voice:1; source source:1 at:[-2,0,0]; play cue:flat voice:2 source:1; set voice:2 at:[9,0,0]");
    CHECK(gain() == near(0.5));
}

TEST_CASE_FIXTURE(Panned, "move places many voices") {
    send(
        "play cue:flat voice:1 at:[0,0,0]; play cue:flat voice:2 at:[0,0,0]; move voices:[1,9,2] at:[-2,0,0 "
        "7,7,7 4,0,0]");
    CHECK(gains()[0] == near(0.5));
    CHECK(gains()[1] == near(0.25));
    // Voice 2 at (8, 0, 0).
    send("move packedVoices:'AgAAAAAAAEEAAAAAAAAAAA=='");
    CHECK(gains()[1] == near(0.125));
}

TEST_CASE_FIXTURE(Stocked, "pan follows the stereo panner's law") {
    give("wide", {{Samples(480, 0.125F), Samples(480, 0.25F)}});
    for (const double pan : {-1.0, -0.4, 0.0, 0.3, 1.0}) {
        CAPTURE(pan);
        constexpr double quarter = std::numbers::pi / 2;
        send("stop all:true; loop cue:flat pan:$", {pan});
        const auto mono = gains();
        CHECK(mono[0] == near(std::min(1.0, std::sqrt(2) * std::cos((pan + 1) / 2 * quarter))));
        CHECK(mono[1] == near(std::min(1.0, std::sqrt(2) * std::sin((pan + 1) / 2 * quarter))));
        send("stop all:true; loop cue:wide pan:$", {pan});
        const auto stereo = gains();
        const double angle = (pan <= 0 ? pan + 1 : pan) * quarter;
        CHECK(stereo[0] == near(pan <= 0 ? 0.5 + std::cos(angle) : 0.5 * std::cos(angle)));
        CHECK(stereo[1] == near(pan <= 0 ? std::sin(angle) : 1 + 0.5 * std::sin(angle)));
    }
}

TEST_CASE_FIXTURE(Stocked, "speed changes pitch and length") {
    give("hum", {{sine(1000, 0.5, 9600)}});
    send("play cue:hum speed:2");
    const Audio fast = run(200);
    CHECK(frequency(fast.between(10, 90).left()) == near(2000, 0.01));
    CHECK(ending(fast.left()) == near(4800, 20));
    send("loop cue:tone speed:0.5; set channel:sfx speed:3");
    CHECK(frequency(run(300).left()) == near(150, 0.01));
}

TEST_CASE_FIXTURE(Stocked, "a play can begin part-way in, or fade in") {
    send("play cue:ramp offsetMs:500");
    CHECK(rampFrame(run(10).left()[0]) == 24'000);
    send("stop all:true; play cue:flat voice:1 offsetMs:5000");
    CHECK(gain() == 0);
    CHECK(only("voice:ended") == has("reason:finished"));
    send("tick timeScale:0; play cue:flat fadeInMs:200 volume:0.5 delayMs:101");
    const Audio audio = run(400);
    for (const double ms : {0, 50, 100, 190}) CHECK(gainAt(audio, 101 + ms) == near(0.5 * ms / 200, 0.002));
    CHECK(gainAt(audio, 310) == near(0.5));
}

TEST_CASE_FIXTURE(Stocked, "delayMs and whenMs are exact to the sample") {
    runUntil(160);
    for (const auto& [timing, frame] :
         {std::pair{"whenMs:171", 528}, {"delayMs:12.5", 600}, {"delayMs:-5", 0}, {"whenMs:3", 0}}) {
        send("play cue:tick $", {timing});
        const double wanted = frame;
        CHECK(onset(run(40).left()) == wanted);
    }
}

TEST_CASE_FIXTURE(Stocked, "impulses scheduled early, with jitter, are evenly spaced") {
    std::mt19937 random{3};
    std::vector<std::size_t> wanted;
    for (std::size_t i = 1; i <= 100; ++i) {
        runUntil(static_cast<double>(100 * i - 10 - random() % 80));
        send("play cue:tick whenMs:$", {100 * i});
        wanted.push_back(4800 * i);
    }
    run(200);
    CHECK(framesAbove(heard().left(), 0) == wanted);
}

TEST_CASE_FIXTURE(Stocked, "layers of music stay in step through a pause, heard or not") {
    send("play cue:ramp voice:1 pan:-1; play cue:ramp voice:2 pan:1 volume:0");
    run(50);
    send("focus focused:false");
    run(50);
    send("focus focused:true; set voice:2 volume:1");
    const Audio audio = run(100).between(50, 100);
    CHECK(peak(audio) > 0);
    CHECK(maxDifference(audio.left(), audio.right()) == 0);
}

TEST_CASE_FIXTURE(Stocked, "a paused voice holds its place, and a muted one keeps time") {
    send("play cue:ramp voice:1");
    run(100);
    send("set voice:1 paused:true");
    CHECK(gain() == 0);
    const double heldMs = ask("get voice:1")["positionMs"].number();
    run(300);
    CHECK(ask("get voice:1")["positionMs"] == near(heldMs));
    send("set voice:1 paused:false muted:true");
    const double resumed = nowFrame();
    CHECK(peak(run(200)) == 0);
    send("set voice:1 muted:false");
    const double elapsed = nowFrame() - resumed;
    CHECK(rampFrame(run(50).left()[2000]) == near(heldMs * 48 + elapsed + 2000, 0.01));
}

}  // namespace cued::test
