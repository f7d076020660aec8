#include "tests/engine/rig.hpp"

#include <cmath>
#include <numbers>

namespace cued::test {

TEST_CASE("a fade moves any target's volume, and says when it is done") {
    for (const char* target : {"voice:1", "cue:flat", "channel:sfx", "source:1"}) {
        CAPTURE(std::string{target});
        Panned rig;
        rig.send("source source:1 at:[-1,0,0]");
        rig.send(target == std::string{"voice:1"} ? "play cue:flat voice:1" : "loop cue:flat source:1");
        rig.run(20);
        rig.send("fade $ to:0.2 durationMs:400 fade:5", {target});
        const Audio audio = rig.run(390);
        for (const double ms : {0, 100, 200, 380})
            CHECK(gainAt(audio, ms) == near(1 - 0.8 * ms / 400, 0.002));
        CHECK(rig.count("fade:ended") == 0);
        CHECK(rig.gain() == near(0.2));
        CHECK(rig.only("fade:ended") == has("$ completed:true fade:5 volume:0.2", {target}));
        CHECK(rig.ask("get $", {target}) == has("volume:0.2"));
    }
}

TEST_CASE_FIXTURE(Stocked, "a fade of 0 is a 2 ms ramp") {
    send("loop cue:flat");
    run(20);
    send("fade cue:flat to:0 durationMs:0");
    const Audio audio = run(10);
    CHECK(gainAt(audio, 1) == near(0.5, 0.02));
    CHECK(gainAt(audio, 2.1) == 0);
}

TEST_CASE_FIXTURE(Stocked, "a fade can be replaced, cancelled or overruled from where it is") {
    send("play cue:flat voice:1 loop:true; fade voice:1 to:0 durationMs:320");
    runUntil(160);
    double settles = 0.5;
    SUBCASE("replaced") {
        send("fade voice:1 to:1 durationMs:100");
        CHECK(gainAt(run(60), 50) == near(0.75, 0.002));
        settles = 1;
    }
    SUBCASE("cancelled") {
        send("cancelFade voice:1");
    }
    SUBCASE("overruled") {
        send("set voice:1 volume:$", {settles = 0.9});
    }
    SUBCASE("stopped") {
        send("stop voice:1");
        settles = 0;
    }
    CHECK(gainAt(run(300), 299) == near(settles));
    CHECK(count("fade:ended voice:1 completed:false") == 1);
    CHECK(maxStep(heard()) < 0.001);
}

TEST_CASE_FIXTURE(Stocked, "a numbered fade of a voice that has ended is still answered") {
    send("fade voice:9 to:0 durationMs:100 fade:3");
    step();
    CHECK(only("fade:ended") == has("voice:9 completed:false fade:3"));
}

TEST_CASE_FIXTURE(Stocked, "a stopping fade ends the voice") {
    send("play cue:flat voice:1 loop:true; fade voice:1 to:0 durationMs:100 stop:true");
    CHECK(ending(run(150).left()) == near(4800, 256));
    CHECK(only("fade:ended") == has("completed:true"));
    CHECK(only("voice:ended") == has("reason:stopped"));
}

TEST_CASE("a fade runs on through mutes, pauses and other volumes") {
    const std::pair<const char*, const char*> interruptions[] = {
        {"setMuted muted:true", "setMuted muted:false"},
        {"set voice:1 paused:true", "set voice:1 paused:false"},
        {"focus focused:false", "focus focused:true"},
        {"set channel:sfx volume:0", "set channel:sfx volume:1"},
        {"configure masterVolume:0", "configure masterVolume:1"},
        {"set voice:1 suspended:true", "set voice:1 suspended:false"},
    };
    for (const auto& interruption : interruptions) {
        CAPTURE(std::string{interruption.first});
        Stocked rig;
        rig.send("play cue:flat voice:1 loop:true volume:0; fade voice:1 to:1 durationMs:2000");
        rig.runUntil(500);
        rig.send(interruption.first);
        rig.runUntil(1000);
        rig.send(interruption.second);
        rig.runUntil(1100);
        CHECK(peak(rig.heard().between(535, 1000)) == 0);
        CHECK(gainAt(rig.heard(), 1040) == near(0.52, 0.002));
    }
}

TEST_CASE_FIXTURE(Stocked, "timeScale paces fades and crossfades, and nothing else") {
    send("tick timeScale:2; loop cue:flat; fade cue:flat to:0 durationMs:640");
    runUntil(160);
    send("tick timeScale:0");
    CHECK(gainAt(run(200), 199) == near(0.5));
    send("tick timeScale:0.5");
    CHECK(gainAt(run(330), 320) == near(0.25, 0.002));
    send("tick timeScale:0; stop cue:flat fadeMs:50; play cue:ramp delayMs:100");
    CHECK(rampFrame(run(200).left()[6000]) == 1200);
    send(
        "stop all:true; loop cue:flat; tick timeScale:4; crossfade from:{cue:flat} cue:tone volume:0 "
        "durationMs:800");
    CHECK(gainAt(run(110), 100) == near(0.5, 0.002));
    CHECK(ask("tick timeScale:-1") == refused("bad-field", "timeScale"));
}

TEST_CASE_FIXTURE(Stocked, "each easing has its curve, and none overshoots") {
    struct Family {
        const char* name;
        double (*in)(double t);
    };
    constexpr double pi = std::numbers::pi;
    const Family families[] = {
        {"Sine", [](double t) { return 1 - std::cos(t * pi / 2); }},
        {"Quad", [](double t) { return t * t; }},
        {"Cubic", [](double t) { return std::pow(t, 3); }},
        {"Quart", [](double t) { return std::pow(t, 4); }},
        {"Quint", [](double t) { return std::pow(t, 5); }},
        {"Expo", [](double t) { return std::pow(2, 10 * t - 10); }},
        {"Circ", [](double t) { return 1 - std::sqrt(1 - t * t); }},
        {"Back"},
        {"Elastic"},
        {"Bounce"},
    };
    const auto curveOf = [&](const std::string& easing) {
        send("stop cue:flat fadeMs:0; loop cue:flat volume:0.2; fade cue:flat to:0.8 durationMs:256 easing:$",
             {easing});
        const Audio audio = run(270);
        std::vector<double> curve;
        for (int sixteenth = 1; sixteenth <= 16; ++sixteenth)
            curve.push_back((gainAt(audio, 16 * sixteenth) - 0.2) / 0.6);
        const Audio fading = audio.between(3, 270);
        CHECK(*std::ranges::min_element(fading.left()) / flatLevel > 0.2 - 1e-5);
        CHECK(peak(fading) / flatLevel < 0.8 + 1e-5);
        CHECK(curve.back() == near(1, 0.002));
        curve.insert(curve.begin(), 0);
        return curve;
    };
    for (const Family& family : families) {
        CAPTURE(std::string{family.name});
        const auto in = curveOf(fill("in$", {family.name}));
        const auto out = curveOf(fill("out$", {family.name}));
        const auto inOut = curveOf(fill("inOut$", {family.name}));
        CHECK(in[8] < 0.4);
        for (int i = 1; i < 16; ++i) {
            CHECK(out[i] == near(1 - in[16 - i], 0.003));
            CHECK(inOut[i] == near(1 - inOut[16 - i], 0.003));
            if (family.in == nullptr) continue;
            CHECK(in[i] == near(family.in(i / 16.0), 0.003));
            if (i < 8) CHECK(inOut[i] == near(family.in(i / 8.0) / 2, 0.003));
        }
    }
    const auto sampled = curveOf("[0 0.5 7 -3 1]");
    CHECK(sampled[2] == near(0.25));
    CHECK(sampled[8] == near(1));
    CHECK(sampled[12] == near(0));
}

TEST_CASE_FIXTURE(Stocked, "a curve that jumps does not click") {
    send("loop cue:tone");
    runUntil(32);
    send("fade cue:tone to:0 durationMs:100 easing:[1 0 0 0 0]");
    run(150);
    CHECK(maxStep(heard()) < clickStep);
}

TEST_CASE_FIXTURE(Stocked, "a crossfade raises a new sound on the old one's channel as the old one falls") {
    send("set channel:music volume:0.5");
    SUBCASE("between named loops") {
        send("load cue:next path:flat.wav; loop cue:flat channel:music pan:-1");
        run(20);
        send("crossfade from:{cue:flat} cue:next pan:1 volume:0.8 durationMs:200 fade:4");
        CHECK(ask("state") == has("looping:[next]"));
        CHECK(count("cue:looped cue:next") == 1);
    }
    SUBCASE("between handles") {
        send("play cue:flat voice:1 loop:true channel:music pan:-1");
        run(20);
        send("crossfade from:{voice:1} cue:flat voice:2 pan:1 volume:0.8 durationMs:200 fade:4");
    }
    const Audio audio = run(300);
    for (const double ms : {0, 50, 150}) {
        CHECK(gainAt(audio, ms, 0) == near(0.5 * (1 - ms / 200), 0.002));
        CHECK(gainAt(audio, ms, 1) == near(0.4 * ms / 200, 0.002));
    }
    CHECK(gainAt(audio, 210, 0) == 0);
    CHECK(gainAt(audio, 210, 1) == near(0.4));
    CHECK(count("fade:ended fade:4 completed:true") == 1);
    CHECK(ask("stats") == has("voices:1"));
}

TEST_CASE_FIXTURE(Stocked, "a crossfade from a channel spares the new sound, and can name another channel") {
    send("set channel:quiet volume:0.5; play cue:flat channel:music; loop cue:flat channel:music");
    run(20);
    send("crossfade from:{channel:music} cue:flat voice:1 loop:true durationMs:50");
    CHECK(gainAt(run(100), 99) == near(1));
    CHECK(ask("get voice:1") == has("channel:music"));
    send("crossfade from:{voice:1} cue:flat channel:quiet durationMs:50");
    CHECK(gainAt(run(100), 99) == near(0.5));
}

TEST_CASE_FIXTURE(Stocked, "a crossfade to the same cue does nothing, and one from nothing just fades in") {
    send("crossfade from:{cue:tone} cue:ramp durationMs:50");
    run(100);
    send("crossfade from:{cue:ramp} cue:ramp durationMs:50");
    const double start = nowFrame();
    CHECK(rampFrame(run(100).left()[1200]) == start + 1200);
    CHECK(count("cue:looped") == 1);
    CHECK(count("cue:stopped") == 0);
}

TEST_CASE("a crossfade to the same cue is not cut short by maxInstances") {
    for (const std::string steal : {"oldest", "none"}) {
        Stocked rig;
        rig.send("load cue:bed path:flat.wav options:{maxInstances:1 steal:" + steal +
                 "}; play cue:bed voice:1 loop:true");
        rig.run(50);
        rig.send("crossfade from:{voice:1} cue:bed voice:2 loop:true durationMs:200");
        const Audio audio = rig.run(300);
        for (const double ms : {50, 100, 150, 250}) CHECK(gainAt(audio, ms) == near(1));
    }
}

}  // namespace cued::test
