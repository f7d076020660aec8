#include "tests/engine/rig.hpp"

namespace cued::test {

TEST_CASE_FIXTURE(Stocked, "a file loops with no seam") {
    const Samples cycle = noise(0.5, 1000);
    give("cycle", {{cycle}});
    send("loop cue:cycle");
    const Audio audio = run(500);
    for (std::size_t lap = 0; lap < 24; ++lap)
        CHECK(maxDifference(audio.left().subspan(lap * 1000, 1000), cycle) == 0);
}

TEST_CASE_FIXTURE(Stocked, "loop points play the intro once") {
    for (const bool stream : {false, true}) {
        Stocked rig{{.pace = assets::Pace::offline}};
        rig.send(
            "load cue:ramp path:ramp.wav options:{loopStartMs:100 loopEndMs:200 stream:$}; loop cue:ramp",
            {stream});
        const Audio audio = rig.run(450);
        for (const int frame : {0, 4799, 9599}) CHECK(rampFrame(audio.left()[frame]) == frame);
        for (const int frame : {9600, 14'400, 19'200}) CHECK(rampFrame(audio.left()[frame]) == 4800);
    }
}

TEST_CASE_FIXTURE(Panned, "looping a loop again does nothing at all") {
    send("loop cue:flat at:[0,0,-2]");
    run(20);
    CHECK(ask("loop cue:flat at:[0,0,-8] volume:0.1 channel:other") == has("ok:true"));
    CHECK(story() == "cue:looped ok");
    CHECK(power() == near(0.5));
    CHECK(ask("channels") == has("channels:[sfx]"));
}

TEST_CASE_FIXTURE(Panned, "place moves a named loop, even an unpositioned one, and it stays there") {
    send("place cue:flat at:[9,0,0]; loop cue:flat");
    CHECK(gain() == near(1));
    send("place cue:flat at:[2,0,0]");
    CHECK(gains()[1] == near(0.5));
    run(1200);
    CHECK(gain() == near(0));
    CHECK(power() == near(0.5));
    CHECK(story() == "cue:looped");
}

TEST_CASE_FIXTURE(Stocked, "stop ends the named loop over its fade, and one-shots play on") {
    send("stop cue:flat");
    CHECK(story().empty());
    send("loop cue:flat volume:0.5; play cue:flat volume:0.25");
    run(20);
    double fadeMs = 20;
    SUBCASE("by default") {
        send("stop cue:flat");
    }
    SUBCASE("as given") {
        send("stop cue:flat fadeMs:$", {fadeMs = 300});
    }
    SUBCASE("in 2 ms at the least") {
        send("stop cue:flat fadeMs:0");
        fadeMs = 2;
    }
    const Audio audio = run(400);
    CHECK(gainAt(audio, fadeMs / 2) == near(0.5, 0.02));
    CHECK(gainAt(audio, fadeMs * 1.07) == near(0.25));
    CHECK(only("cue:stopped") == has("cue:flat"));
}

TEST_CASE("however a named loop ends, it says so once and frees its name") {
    for (const char* ending :
         {"stop cue:ramp fadeMs:200", "stop channel:sfx fadeMs:200", "stop all:true", "unload cue:ramp",
          "destroy", "fade cue:ramp to:0 durationMs:200 stop:true", "load cue:ramp path:ramp.wav",
          "crossfade from:{cue:ramp} cue:flat volume:0 durationMs:200",
          "crossfade from:{channel:sfx} cue:flat volume:0 durationMs:200"}) {
        CAPTURE(std::string{ending});
        Stocked rig;
        rig.send("loop cue:ramp");
        rig.run(100);
        rig.send(ending);
        CHECK(rig.count("cue:stopped cue:ramp") == 1);
        CHECK(rig.ask("looping cue:ramp") == has("looping:false"));
        rig.send("load cue:ramp path:ramp.wav keep:true; loop cue:ramp");
        CHECK(rampFrame(rig.run(400).left()[15'000]) == 15'000);
        CHECK(rig.count("cue:stopped cue:ramp") == 1);
        CHECK(rig.ask("looping cue:ramp") == has("looping:true"));
    }
}

TEST_CASE_FIXTURE(Stocked, "a stopping fade of a channel ends its named loop once") {
    send("loop cue:flat");
    run(20);
    send("fade channel:sfx to:0 durationMs:100 stop:true");
    run(150);
    CHECK(count("cue:stopped") == 1);
    CHECK(ask("state") == has("looping:[]"));
    CHECK(ask("stats") == has("voices:0"));
}

TEST_CASE_FIXTURE(Stocked, "a named loop is never stolen") {
    send("load cue:flat path:flat.wav options:{maxInstances:1}; loop cue:flat volume:0.5");
    run(20);
    send("play cue:flat volume:0; play cue:flat volume:0");
    CHECK(gain() == near(0.5));
    CHECK(count("cue:stopped") == 0);
}

TEST_CASE_FIXTURE(Stocked, "mute silences everything, and loops keep their place") {
    send("loop cue:ramp; play cue:tick delayMs:100");
    run(50);
    send("setMuted muted:true; setMuted muted:true");
    CHECK(peak(run(200).between(settleMs, 200)) == 0);
    send("setMuted muted:false");
    const double resumed = nowFrame();
    CHECK(rampFrame(run(50).left()[1440]) == resumed + 1440);
    CHECK(count("audio:muted muted:true") == 1);
    CHECK(count("audio:muted muted:false") == 1);
}

TEST_CASE_FIXTURE(Stocked, "of what begins while muted, only plain one-shots are never heard") {
    send(
        "setMuted muted:true; play cue:flat volume:0.5; play cue:flat voice:1 volume:0.25; loop cue:flat "
        "volume:0.125");
    CHECK(peak(run(50)) == 0);
    CHECK(only("cue:skipped") == has("cue:flat reason:muted"));
    send("setMuted muted:false");
    CHECK(gain() == near(0.375));
}

}  // namespace cued::test
