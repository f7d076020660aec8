#include "tests/engine/rig.hpp"

#include <cmath>

namespace cued::test {

namespace {

// The level of a looping tone, in dB below its own.
double toneLossDb(Rig& rig, double hz, std::string_view options) {
    rig.send("define cue:probe spec:{freq:$ gain:0.5 durationMs:1} keep:false; loop cue:probe $",
             {hz, options});
    return -decibels(amplitudeAt(rig.run(150).between(50, 150).left(), hz) / 0.5);
}

// The time to fall by 60 dB, from the slope of a burst's tail.
double decayMs(Rig& rig) {
    rig.give("burst", {{noise(0.3, 2400)}});
    rig.send("play cue:burst reverb:1");
    const Audio audio = rig.run(800);
    return 60 * 400 / decibels(rms(audio.between(200, 400).left()) / rms(audio.between(600, 800).left()));
}

double pitchOf(Rig& rig) {
    return frequency(rig.run(150).between(50, 150).left());
}

}  // namespace

TEST_CASE_FIXTURE(Stocked, "ducking goes down by its depth in its attack, and comes back in its release") {
    send("configure ducking:[{channel:music by:talk depthDb:20 attackMs:100 releaseMs:400}]");
    send("loop cue:flat channel:music/intro pan:-1; play cue:flat channel:talk/hero pan:1 delayMs:160");
    const Audio audio = run(1700);
    CHECK(gainAt(audio, 155) == near(1));
    CHECK(decibels(gainAt(audio, 160 + 50)) == near(-10, 6));
    CHECK(gainAt(audio, 160 + 85) > 0.11);
    CHECK(gainAt(audio, 160 + 112) == near(0.1));
    CHECK(gainAt(audio, 1155) == near(0.1));
    CHECK(gainAt(audio, 1160 + 370) < 0.99);
    CHECK(gainAt(audio, 1160 + 415) == near(1));
    CHECK(gainAt(audio, 600, 1) == near(1));
}

TEST_CASE_FIXTURE(Stocked, "only what is heard ducks, and a rule can be taken away") {
    send(
        "configure ducking:[{channel:music by:talk depthDb:20 attackMs:0 releaseMs:0}]; loop cue:flat "
        "channel:music pan:-1");
    for (const char* silence : {"muted:true", "paused:true", "volume:0"}) {
        CAPTURE(std::string{silence});
        send("play cue:flat voice:1 channel:talk pan:1");
        CHECK(gain() == near(0.1));
        send("set voice:1 $", {silence});
        CHECK(gainAt(run(70), 69) == near(1));
        send("stop voice:1");
        run(30);
    }
    send("play cue:flat channel:talk pan:1");
    run(30);
    send("configure ducking:[]");
    CHECK(gain() == near(1));
}

TEST_CASE_FIXTURE(Rig, "a low-pass is 3 dB down at its cut-off, and falls 12 dB an octave") {
    CHECK(toneLossDb(*this, 100, "lowpassHz:1000") == near(0, 0.01));
    CHECK(toneLossDb(*this, 1000, "lowpassHz:1000") == near(3.01, 0.05));
    CHECK(toneLossDb(*this, 4000, "lowpassHz:1000") == near(24.3, 0.5));
    send("set channel:sfx lowpassHz:2000");
    CHECK(toneLossDb(*this, 2000, "channel:sfx/inner") == near(3.01, 0.05));
    CHECK(toneLossDb(*this, 2000, "channel:other") == near(0, 0.01));
    send("set channel:sfx lowpassHz:0");
    CHECK(toneLossDb(*this, 2000, "") == near(0, 0.01));
}

TEST_CASE_FIXTURE(Rig, "occlusion takes more away the greater it is, and most from the treble") {
    CHECK(toneLossDb(*this, 4000, "occlusion:0") == near(0, 0.01));
    const double half = toneLossDb(*this, 4000, "occlusion:0.5");
    const double full = toneLossDb(*this, 4000, "occlusion:1");
    const double bass = toneLossDb(*this, 100, "occlusion:1");
    CHECK(half > 3);
    CHECK(full > half + 6);
    CHECK(bass == near(11, 9));
    CHECK(full > bass + 15);
}

TEST_CASE_FIXTURE(Panned, "air dulls far sounds, if it is asked to") {
    send("configure spatial:{rolloff:0}");
    CHECK(toneLossDb(*this, 8000, "at:[-200,0,0]") == near(0, 0.01));
    send("configure airAbsorption:1");
    CHECK(toneLossDb(*this, 8000, "at:[-1,0,0]") < 0.5);
    CHECK(toneLossDb(*this, 100, "at:[-200,0,0]") < 0.5);
    // Real air takes about 0.1 dB a metre at 8 kHz.
    CHECK(toneLossDb(*this, 8000, "at:[-200,0,0]") == near(20, 10));
}

TEST_CASE("the reverb dies away in its decay time") {
    for (const double ms : {800, 3000}) {
        Rig rig;
        rig.send("configure reverb:{decayMs:$ damping:0}", {ms});
        CHECK(decayMs(rig) == near(ms, ms * 0.1));
    }
    double shorter = 0;
    for (const char* preset : {"room", "hall", "cave"}) {
        Rig rig;
        rig.send("configure reverb:{preset:$}", {preset});
        const double measured = decayMs(rig);
        CHECK(measured > 1.3 * shorter);
        shorter = measured;
    }
}

TEST_CASE("a voice or its channel sends to its own stage's reverb") {
    const auto tail = [](std::string_view requests) {
        Stocked rig;
        rig.send("configure reverb:{preset:hall}; $", {requests});
        return rms(rig.run(400).between(100, 400).left());
    };
    const double full = tail("play cue:tick reverb:1");
    CHECK(full > 1e-4);
    CHECK(tail("play cue:tick") == 0);
    CHECK(tail("play cue:tick reverb:0.5") / full == near(0.5));
    CHECK(tail("set channel:sfx reverb:1; play cue:tick channel:sfx/inner") / full == near(1));
    CHECK(tail("configure masterVolume:0.5; play cue:tick reverb:1") / full == near(0.5));
    CHECK(tail("configure reverb:{preset:hall volume:0.25}; play cue:tick reverb:1") / full == near(0.25));
}

TEST_CASE_FIXTURE(Stocked, "the reverb morphs without a click, and goes with mute and destroy") {
    send("loop cue:tone volume:0.3 reverb:1");
    run(300);
    for (const char* preset : {"cave morphMs:0", "plate volume:0.1", "outdoors", "hall morphMs:100"}) {
        send("configure reverb:{preset:$}", {preset});
        run(200);
    }
    CHECK(engine().activity().reverberating);
    SUBCASE("mute") {
        send("setMuted muted:true");
    }
    SUBCASE("destroy") {
        send("destroy");
    }
    CHECK(peak(run(200).between(60, 200)) == 0);
    CHECK(maxStep(heard()) < clickStep * peak(heard()) / 0.5);
}

TEST_CASE_FIXTURE(Panned, "Doppler shifts pitch by the speeds along the line between") {
    send(
        "configure speedOfSound:340; define cue:a spec:{freq:1000 durationMs:1}; loop cue:a at:[0,0,-10] "
        "velocity:[0,0,34]");
    CHECK(pitchOf(*this) == near(1000 / 0.9, 0.05));
    send("listener velocity:[0,0,68]");
    CHECK(pitchOf(*this) == near(1000 * 0.8 / 0.9, 0.05));
    send("configure dopplerFactor:0.5");
    CHECK(pitchOf(*this) == near(1000 * 0.9 / 0.95, 0.05));
    send("listener velocity:[0,50,0]; set cue:a velocity:[50,0,0]");
    CHECK(pitchOf(*this) == near(1000, 0.05));
    send(
        "stop cue:a; configure dopplerFactor:1; source source:1 at:[0,0,-10] velocity:[0,0,-85]; loop cue:a "
        "source:1");
    CHECK(pitchOf(*this) == near(800, 0.05));
    send("source source:1 velocity:[0,0,340]");
    CHECK(pitchOf(*this) == near(9000, 7001));
}

TEST_CASE_FIXTURE(Stocked, "a snapshot blends in over a channel's own settings, and out again") {
    send(
        "configure snapshots:{quiet:{sfx:{volume:0.2}} half:{sfx:{volume:0.5}}} channels:{sfx:{volume:0.5}}; "
        "loop cue:flat");
    run(20);
    send("snapshot snapshot:quiet durationMs:400");
    const Audio audio = run(450);
    CHECK(gainAt(audio, 200) == near(0.3, 0.01));
    CHECK(gainAt(audio, 440) == near(0.1));
    CHECK(ask("get channel:sfx") == has("volume:0.5"));
    send("snapshot snapshot:half durationMs:0");
    CHECK(gain() == near(0.05));
    send("snapshot snapshot:half weight:0 durationMs:0; snapshot snapshot:quiet weight:0.5 durationMs:0");
    CHECK(gain() == near(0.3));
    send("snapshot snapshot:quiet weight:0 durationMs:0");
    CHECK(gain() == near(0.5));
}

TEST_CASE_FIXTURE(Stocked, "a snapshot can filter and pause") {
    send(
        "configure snapshots:{water:{sfx:{lowpassHz:500}} menu:{sfx:{paused:true}}}; snapshot snapshot:water "
        "durationMs:0");
    CHECK(toneLossDb(*this, 500, "") == near(3.01, 0.05));
    send("snapshot snapshot:menu durationMs:0");
    CHECK(peak(run(100).between(50, 100)) == 0);
    const double heldMs = ask("get cue:probe")["positionMs"].number();
    run(50);
    CHECK(ask("get cue:probe")["positionMs"] == near(heldMs));
    send("snapshot snapshot:menu weight:0 durationMs:0");
    CHECK(peak(run(100)) > 0.3);
}

TEST_CASE_FIXTURE(Stocked, "a play can wait for the music's next beat or bar, to the sample") {
    // A beat is 20,000 frames, and the music begins on frame 480.
    send("load cue:music path:ramp.wav options:{bpm:144 beatsPerBar:3}; loop cue:music volume:0 delayMs:10");
    runUntil(500);
    send("play cue:tick align:beat; play cue:tick align:bar alignTo:music");
    runUntil(1400);
    CHECK(framesAbove(heard().left(), 0) == std::vector<std::size_t>{40'480, 60'480});
    const auto beats = events("cue:beat cue:music");
    REQUIRE(beats.size() == 4);
    for (int i = 0; i < 4; ++i) {
        CHECK(beats[i] == has("bar:$ beat:$", {i / 3 + 1, i % 3 + 1}));
        CHECK(beats[i]["clockMs"] == near(10 + i * 20'000 / 48.0, 0.011));
    }
}

TEST_CASE_FIXTURE(Stocked, "beats follow the music's speed, and with no music nothing waits") {
    send("play cue:tick align:bar");
    CHECK(onset(run(12).left()) == 0);
    send("load cue:music path:ramp.wav options:{bpm:120}; loop cue:music volume:0 speed:2");
    step();
    send("play cue:tick align:bar");
    CHECK(onset(run(1100).left()) == 48'000 - 256);
}

TEST_CASE_FIXTURE(Stocked, "a crossfade can wait for the bar") {
    send("load cue:music path:flat.wav options:{bpm:240}; loop cue:music pan:-1");
    runUntil(300);
    send("crossfade from:{cue:music} cue:flat pan:1 durationMs:200 align:bar");
    runUntil(1300);
    const Audio audio = heard();
    CHECK(gainAt(audio, 999.9) == near(1));
    CHECK(gainAt(audio, 1100) == near(0.5, 0.003));
    CHECK(gainAt(audio, 1210) == 0);
    CHECK(onset(audio.right()) == near(48'000, 1));
    CHECK(gainAt(audio, 1100, 1) == near(0.5, 0.003));
}

TEST_CASE("a direction lands on its speaker") {
    struct Speakers {
        dsp::Layout layout;
        std::vector<std::optional<double>> degrees;
    };
    const Speakers layouts[] = {
        {dsp::Layout::stereo, {-90, 90}},
        {dsp::Layout::surround51, {-30, 30, 0, std::nullopt, -110, 110}},
        {dsp::Layout::surround71, {-30, 30, 0, std::nullopt, -150, 150, -90, 90}},
    };
    for (const Speakers& speakers : layouts) {
        Stocked rig{{.layout = speakers.layout}};
        REQUIRE(rig.engine().channels() == std::ssize(speakers.degrees));
        rig.send("loop cue:flat");
        CHECK(rig.gains()[1] == near(1));
        CHECK(rig.power() == near(std::sqrt(2)));
        for (std::size_t speaker = 0; speaker < speakers.degrees.size(); ++speaker) {
            if (!speakers.degrees[speaker]) continue;
            const double angle = *speakers.degrees[speaker] * std::acos(-1) / 180;
            rig.send("place cue:flat at:[$,0,$]", {2 * std::sin(angle), -2 * std::cos(angle)});
            CHECK(rig.gains()[speaker] == near(0.5));
            CHECK(rig.power() == near(0.5));
        }
    }
}

TEST_CASE_FIXTURE(Stocked, "a duck that would lower its own trigger is refused") {
    CHECK(ask("configure ducking:[{channel:sfx by:sfx/big}]") == refused("bad-field", "nested"));
    CHECK(ask("configure ducking:[{channel:sfx/big by:sfx}]") == refused("bad-field", "nested"));
    CHECK(ask("configure ducking:[{channel:sfx by:sfx2}]") == has("ok:true"));
}

}  // namespace cued::test
