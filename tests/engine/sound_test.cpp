#include "tests/engine/rig.hpp"

#include <cmath>
#include <numbers>

namespace cued::test {

TEST_CASE_FIXTURE(Rig, "a one-shot sweeps linearly, and decays exponentially to 0.0001") {
    send("define cue:a spec:{freq:400 freqTo:1600 durationMs:250 gain:0.8}; play cue:a");
    const Audio audio = run(300);
    Samples wanted(audio.frames());
    for (int i = 0; i < 12'000; ++i) {
        const double seconds = i / 48000.0;
        const double cycles = 400 * seconds + (1600 - 400) / 0.25 * seconds * seconds / 2;
        wanted[i] = static_cast<float>(0.8 * std::pow(0.0001 / 0.8, seconds / 0.25) *
                                       std::sin(2 * std::numbers::pi * cycles));
    }
    CHECK(maxDifference(audio.left(), wanted) < 0.002);
    CHECK(ending(audio.left()) == near(12'000, 1));
}

TEST_CASE_FIXTURE(Rig, "a loop holds its frequency and gain, and ignores the rest") {
    send("define cue:a spec:{freq:441 freqTo:3000 durationMs:10}; loop cue:a");
    CHECK(maxDifference(run(1000).left(), sine(441, 0.2, 48'000)) < 1e-4);
}

TEST_CASE("each wave is its Fourier series, scaled to peak at 1 with every term, and has no aliases") {
    constexpr double pi = std::numbers::pi;
    // The Gibbs overshoot of a jump: (2/pi) Si(pi).
    constexpr double overshoot = 1.17898;
    struct Series {
        const char* wave;
        double (*term)(int n);
    };
    const Series waves[] = {
        {"sine", [](int n) { return n == 1 ? 1.0 : 0.0; }},
        {"square", [](int n) { return n % 2 == 1 ? 4 / (pi * n) / overshoot : 0.0; }},
        {"sawtooth", [](int n) { return (n % 2 == 1 ? 2 : -2) / (pi * n) / overshoot; }},
        {"triangle", [](int n) { return 8 * std::sin(pi * n / 2) / (pi * pi * n * n); }},
    };
    for (const Series& series : waves) {
        CAPTURE(std::string{series.wave});
        Rig rig;
        rig.send("define cue:a spec:{wave:$ freq:1100 gain:0.5 durationMs:1}; loop cue:a", {series.wave});
        const Audio audio = rig.run(100);
        CHECK(double{audio.left()[0]} == near(0));
        for (int n = 1; n <= 12; ++n) {
            const Samples harmonic = sine(1100 * n, 1, audio.frames());
            double sum = 0;
            for (std::size_t i = 0; i < harmonic.size(); ++i) sum += harmonic[i] * audio.left()[i];
            CHECK(sum / 2400 == near(0.5 * series.term(n), 0.002));
        }
        for (int n = 23; n <= 43; n += 2) CHECK(decibels(amplitudeAt(audio.left(), 48'000 - 1100 * n)) < -80);
    }
}

TEST_CASE("time and pitch hold at other rates and block sizes") {
    for (const Setup& setup : {Setup{.rate = 44'100, .block = 32}, Setup{.rate = 96'000, .block = 160}}) {
        Rig rig{setup};
        rig.send("define cue:a spec:{freq:441 durationMs:1}; loop cue:a delayMs:100");
        CHECK(maxDifference(rig.run(200).between(100, 200).left(),
                            sine(441, 0.2, setup.rate / 10, setup.rate)) < 1e-4);
        CHECK(rig.engine().latency() <= setup.rate * 0.0015);
    }
}

TEST_CASE_FIXTURE(Rig, "unpositioned, mono goes to both sides at unity and stereo passes untouched") {
    const Audio stereo{{noise(0.9, 4800, 1), noise(0.9, 4800, 2)}};
    give("stereo", stereo);
    give("mono", {{stereo.channels[0]}});
    send("play cue:stereo");
    CHECK(run(100) == stereo);
    send("play cue:mono");
    CHECK(run(100) == Audio{{stereo.channels[0], stereo.channels[0]}});
}

TEST_CASE_FIXTURE(Stocked,
                  "the limiter holds an overload within 1 with no flat tops, and lets go within 250 ms") {
    send("loop cue:flat");
    CHECK(gain() == 1);
    for (int i = 0; i < 100; ++i) send("play cue:tone");
    const Audio loud = run(200);
    CHECK(peak(loud) <= 1);
    CHECK(peak(loud) > 0.8);
    CHECK(framesAbove(loud.left(), peak(loud) * 0.9999).size() < 100);
    send("stop cue:flat fadeMs:0; stop channel:sfx fadeMs:0; play cue:flat");
    CHECK(gainAt(run(260), 253) == 1);
}

TEST_CASE("no change clicks, and each settles within 30 ms") {
    // Each change is made where the tone is at its steepest, and again at its crest.
    const std::pair<const char*, const char*> changes[] = {
        {"", "stop cue:tone"},
        {"", "setMuted muted:true"},
        {"", "set cue:tone volume:0.1"},
        {"", "set cue:tone muted:true"},
        {"", "set cue:tone paused:true"},
        {"", "set cue:tone pan:1"},
        {"", "set cue:tone speed:1.4"},
        {"", "set cue:tone lowpassHz:200"},
        {"", "set cue:tone occlusion:1"},
        {"", "set cue:tone suspended:true"},
        {"", "set channel:sfx volume:0"},
        {"", "set channel:sfx muted:true"},
        {"", "set all:true paused:true"},
        {"", "set channel:sfx pan:-1"},
        {"", "configure masterVolume:0"},
        {"", "focus focused:false"},
        {"", "unload cue:tone"},
        {"", "destroy"},
        {"", "place cue:tone at:[3,0,0]"},
        {"", "tweak cue:tone gainDb:-20"},
        {"volume:0", "set cue:tone volume:1"},
        {"lowpassHz:100", "set cue:tone lowpassHz:0"},
        {"at:[-1,0,0]", "place cue:tone at:[1,0,0]"},
        {"at:[0,0,-1]", "place cue:tone at:[0,0,500]"},
        {"at:[0,0,-90]", "place cue:tone at:[0,1,0]"},
        {"at:[1,0,0]", "listener forward:[0,0,1]"},
        {"at:[1,0,0]", "listener at:[5000,0,0]"},
        {"at:[1,0,0]", "configure voiceBudget:0"},
        {"at:[1,0,0]", "configure spatial:{panning:equalpower}"},
        {"at:[1,0,0] spatial:{panning:equalpower}", "place cue:tone at:[-1,0,0]"},
    };
    for (const auto& change : changes) {
        for (const int leadMs : {0, 1}) {
            INFO(std::string{change.first}, " then ", std::string{change.second});
            Rig rig;
            rig.send("define cue:tone spec:{freq:100 gain:0.5 durationMs:1}; loop cue:tone delayMs:$ $",
                     {2.5 * leadMs, change.first});
            rig.runUntil(80);
            rig.send(change.second);
            const Audio after = rig.run(200);
            CHECK(maxStep(rig.heard()) < clickStep);
            CHECK(peak(after.between(settleMs, settleMs + 10)) == near(peak(after.between(180, 200)), 0.002));
        }
    }
}

TEST_CASE_FIXTURE(Panned, "a new sound starts at its full level and in its place") {
    send("configure masterVolume:0.5 channels:{sfx:{volume:0.5}}; listener at:[10,0,0]");
    send("play cue:flat voice:1 at:[8,0,0]; set voice:1 at:[12,0,0] volume:0.5");
    const Audio audio = run(10);
    CHECK(peak(audio.left()) < 1e-6);
    CHECK(gainAt(audio, 0, 1) == near(0.0625));
}

TEST_CASE_FIXTURE(Stocked,
                  "a loop that is stopped and restarted every 32.5 ms never clicks or loses the new voice") {
    for (int round = 0; round < 20; ++round) {
        send("stop cue:tone; loop cue:tone");
        runUntil(32.5 * (round + 1));
    }
    // Two tones overlap.
    CHECK(maxStep(heard()) < 2 * clickStep);
    CHECK(peak(run(200).between(100, 200)) == near(0.5, 0.001));
    CHECK(count("cue:stopped") == 19);
}

TEST_CASE("changes at 60 Hz do not click") {
    const std::pair<const char*, const char*> flips[] = {
        {"set cue:tone volume:0.2", "set cue:tone volume:1"},
        {"setMuted muted:true", "setMuted muted:false"},
        {"set cue:tone paused:true", "set cue:tone paused:false"},
        {"set channel:sfx volume:0", "set channel:sfx volume:1"},
        {"set cue:tone suspended:true", "set cue:tone suspended:false"},
        {"place cue:tone at:[1,0,0]", "place cue:tone at:[-9000,0,0]"},
    };
    for (const auto& flip : flips) {
        CAPTURE(std::string{flip.first});
        Stocked rig;
        rig.send("loop cue:tone");
        for (int frame = 1; frame <= 40; ++frame) {
            rig.runUntil(frame * 1000.0 / 60);
            rig.send(frame % 2 == 1 ? flip.first : flip.second);
        }
        CHECK(maxStep(rig.heard()) < clickStep);
    }
}

TEST_CASE_FIXTURE(Rig, "a small change of speed makes no click and no jump") {
    give("hum", {{sine(100, 0.5, 4800)}});
    send("play cue:hum voice:1 loop:true");
    for (const double speed : {1.01, 1.0, 1.01, 1.0}) {
        run(77);
        send("set voice:1 speed:$", {speed});
    }
    CHECK(frequency(run(200).between(50, 200).left()) == near(100, 0.001));
    CHECK(maxStep(heard()) < 0.0067);
}

}  // namespace cued::test
