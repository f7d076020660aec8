#include "tests/engine/rig.hpp"

#include <cmath>
#include <set>

namespace cued::test {

namespace {

// The levels of 60 plays of `tick`, each over its own 16 ms.
std::vector<double> tickGains(Rig& rig, std::string_view between = "tick") {
    std::vector<double> levels;
    for (int i = 0; i < 60; ++i) {
        rig.send("$; play cue:tick", {between});
        levels.push_back(rig.run(12).left()[0] / tickLevel);
    }
    return levels;
}

}  // namespace

TEST_CASE_FIXTURE(Stocked, "a cue's channel and volume are defaults, and its gain and pitch always apply") {
    send(
        "set channel:music volume:0.5; load cue:flat path:flat.wav options:{channel:music volume:0.5 "
        "gainDb:6}; loop cue:flat");
    const double trim = std::pow(10, 6.0 / 20);
    CHECK(gain() == near(0.25 * trim));
    send("stop cue:flat; loop cue:flat channel:sfx volume:0.75");
    CHECK(gain() == near(0.75 * trim));
    send("stop cue:flat; define cue:high spec:{freq:500 durationMs:1} options:{pitch:12}; loop cue:high");
    CHECK(frequency(run(200).between(50, 200).left()) == near(1000, 0.01));
}

TEST_CASE_FIXTURE(Stocked, "volume variation only lowers, and get shows it") {
    send("load cue:tick path:tick.wav options:{volumeVariation:0.4}");
    const auto [least, most] = std::ranges::minmax(tickGains(*this));
    const double lowest = least;
    const double highest = most;
    CHECK(lowest == near(0.63, 0.03));
    CHECK(highest == near(0.97, 0.03));
    send("load cue:flat path:flat.wav options:{volumeVariation:1}; play cue:flat voice:1 volume:0.5");
    const double level = gain();
    CHECK(level < 0.5);
    CHECK(ask("get voice:1")["volume"] == near(level));
    CHECK(only("voice:started")["volume"] == near(level));
}

TEST_CASE_FIXTURE(Rig, "pitch variation goes both ways, in semitones") {
    send("define cue:a spec:{freq:1000 durationMs:30} options:{pitchVariation:2}");
    std::set<double> semitones;
    for (int i = 0; i < 60; ++i) {
        send("play cue:a");
        semitones.insert(12 * std::log2(frequency(run(40).between(0, 15).left()) / 1000));
    }
    CHECK(*semitones.begin() == near(-1.85, 0.16));
    CHECK(*semitones.rbegin() == near(1.85, 0.16));
}

TEST_CASE("randomness comes from the seed, and each cue has its own") {
    const auto levels = [](std::uint64_t seed, std::string_view between) {
        Stocked rig{{.seed = seed}};
        rig.send("define cue:added spec:{freq:1 gain:0 durationMs:1} options:{volumeVariation:1}");
        rig.send("load cue:tick path:tick.wav options:{volumeVariation:1}");
        return tickGains(rig, between);
    };
    CHECK(levels(1, "tick") == levels(1, "play cue:added"));
    CHECK(levels(1, "tick") != levels(2, "tick"));
}

TEST_CASE_FIXTURE(Stocked, "oneOf picks each of its cues") {
    for (int i = 0; i < 300; ++i) send("play oneOf:[tone flat tick] volume:0");
    for (const char* cue : {"tone", "flat", "tick"}) CHECK(count("cue:played cue:$", {cue}) == near(100, 35));
    CHECK(count("cue:played") == 300);
}

TEST_CASE_FIXTURE(Panned, "at maxInstances one voice gives way") {
    const auto crowd = [&](const char* steal, double newcomer) {
        send("load cue:flat path:flat.wav options:{maxInstances:2 steal:$}", {steal});
        send("play cue:flat voice:1 at:[-1,0,0] volume:0.5; play cue:flat voice:2 at:[-8,0,0]");
        run(20);
        send("play cue:flat voice:3 volume:$", {newcomer});
        return run(50);
    };
    SUBCASE("the oldest, over 20 ms") {
        const Audio audio = crowd("oldest", 0);
        CHECK(gainAt(audio, 10) == near(0.375, 0.01));
        CHECK(gainAt(audio, 22) == near(0.125));
        CHECK(only("voice:ended") == has("voice:1 reason:stolen"));
    }
    SUBCASE("the quietest, with distance counted") {
        CHECK(gainAt(crowd("quietest", 0.25), 40) == near(0.75));
        CHECK(only("voice:ended") == has("voice:2 reason:stolen"));
    }
    SUBCASE("the newcomer, if it is the quietest") {
        CHECK(gainAt(crowd("quietest", 0.1), 0) == near(0.625));
        CHECK(only("voice:ended") == has("voice:3 reason:skipped"));
    }
    SUBCASE("the newcomer, if none may be stolen") {
        CHECK(gainAt(crowd("none", 1), 0) == near(0.625));
        CHECK(only("cue:skipped") == has("cue:flat reason:limit"));
        CHECK(count("cue:played") == 3);
    }
}

TEST_CASE_FIXTURE(Stocked,
                  "a hundred plays at once with maxInstances 4 are four voices, and a reason for each drop") {
    send("load cue:flat path:flat.wav options:{maxInstances:4}");
    for (int voice = 1; voice <= 100; ++voice) send("play cue:flat voice:$ volume:0.25", {voice});
    CHECK(peak(run(50)) == near(flatLevel));
    CHECK(count("voice:ended reason:stolen") == 96);
    CHECK(ask("stats") == has("voices:4"));
}

TEST_CASE_FIXTURE(Stocked,
                  "a voice that has finished frees its instance, however late the control thread hears") {
    send("load cue:tick path:tick.wav options:{maxInstances:1 steal:none}; play cue:tick");
    engine().commit();
    for (int i = 0; i < 4; ++i) render();
    send("play cue:tick");
    CHECK(peak(run(10)) == tickLevel);
    CHECK(count("cue:skipped") == 0);
}

TEST_CASE_FIXTURE(Stocked, "a cooldown runs from the last play that sounded") {
    send("load cue:tick path:tick.wav options:{cooldownMs:100}");
    for (const double ms : {0, 48, 96, 112, 160, 224}) {
        runUntil(ms);
        send("play cue:tick");
    }
    run(20);
    CHECK(framesAbove(heard().left(), 0) == std::vector<std::size_t>{0, 5376, 10'752});
    CHECK(count("cue:played") == 6);
    CHECK(count("cue:skipped reason:cooldown") == 3);
}

}  // namespace cued::test
