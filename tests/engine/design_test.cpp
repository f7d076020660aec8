#include "tests/engine/rig.hpp"

#include <cmath>

namespace cued::test {

TEST_CASE_FIXTURE(Stocked, "a bank declares cues and settings") {
    send(
        "applyBank bank:{cues:{bed:{file:flat.wav channel:music volume:0.5} beep:{spec:{freq:500 "
        "durationMs:1}}} channels:{music:{volume:0.5}}}");
    send("loop cue:bed");
    CHECK(gain() == near(0.25));
    CHECK(ask("play cue:beep") == has("ok:true"));
}

TEST_CASE_FIXTURE(Stocked, "a bank is applied whole or not at all") {
    send("loop cue:flat");
    const std::string before = ask("cues")["cues"].json();
    const char* bank =
        "applyBank bank:{masterVolume:0 cues:{flat:{file:tick.wav} new:{spec:{freq:1 durationMs:1}} "
        "bad:{file:$}}}";
    CHECK(ask(bank, {"missing.wav"}) == refused("load-failed", "missing.wav"));
    CHECK(ask(bank, {"../flat.wav"}) == refused("bad-path"));
    CHECK(ask("cues")["cues"].json() == before);
    holdLoads();
    send(bank, {"ramp.wav"});
    CHECK(gain() == near(1));
    finishLoad(heldLoads().at(0));
    CHECK(gain() == 0);
}

TEST_CASE_FIXTURE(Stocked, "applying a bank again keeps its loops, retunes them, and unloads what it lost") {
    send(
        "applyBank name:level bank:{cues:{bed:{file:ramp.wav} gone:{file:flat.wav}}}; loop cue:bed; loop "
        "cue:gone");
    runUntil(160);
    send("applyBank name:level bank:{cues:{bed:{file:ramp.wav gainDb:$}}}", {20 * std::log10(0.5)});
    CHECK(rampFrame(2 * run(50).left()[2000]) == near(160 * 48 + 2000, 0.1));
    CHECK(only("cue:stopped") == has("cue:gone"));
    CHECK(ask("play cue:gone") == refused("unknown-cue"));
    CHECK(ask("play cue:flat") == has("ok:true"));
}

TEST_CASE_FIXTURE(Stocked, "a cue of several files never repeats one at once") {
    for (const int i : {1, 2, 3})
        writeSound(folder() / fill("$.wav", {i}), {{Samples(10, 0.125F * static_cast<float>(i))}});
    send("applyBank bank:{cues:{step:{files:[1.wav 2.wav 3.wav]}}}");
    std::map<float, int> picks;
    float last = 0;
    for (int i = 0; i < 90; ++i) {
        send("play cue:step");
        const float level = run(1).left()[0];
        CHECK(level != last);
        ++picks[last = level];
    }
    CHECK(picks.size() == 3);
}

TEST_CASE_FIXTURE(Rig, "a changed sound swaps into running loops without a click") {
    give("hum", {{sine(100, 0.5, 4800)}});
    send(
        "applyBank name:b bank:{cues:{hum:{file:hum.wav}}}; loop cue:hum volume:0.5; play cue:hum voice:1 "
        "loop:true volume:0.5");
    run(77);
    writeSound(folder() / "hum.wav", {{sine(50, 0.25, 9600)}});
    SUBCASE("by reload") {
        send("reload cue:hum");
    }
    SUBCASE("by its bank") {
        send("applyBank name:b bank:{cues:{hum:{file:hum.wav}}}");
    }
    const Audio after = run(300).between(100, 300);
    CHECK(frequency(after.left()) == near(50, 0.01));
    CHECK(peak(after) == near(0.25, 0.001));
    CHECK(maxStep(heard()) < clickStep);
    CHECK(count("cue:stopped") + count("voice:ended") == 0);
    send("stop cue:hum; stop voice:1");
    CHECK(peak(run(60).between(settleMs, 60)) == 0);
}

TEST_CASE_FIXTURE(Stocked, "reloading a broken file keeps the old sound, and says why") {
    send("loop cue:flat");
    writeText(folder() / "flat.wav", "RIFF");
    CHECK(ask("reload cue:flat") == refused("load-failed", "flat.wav"));
    CHECK(count("asset:failed") == 1);
    CHECK(gain() == near(1));
    CHECK(ask("why cue:flat").contains("loadFault"));
}

TEST_CASE_FIXTURE(Stocked, "a tweak lies over what the game declares, until it is reverted") {
    send("loop cue:flat");
    CHECK(ask("tweak cue:flat gainDb:-20") == has("tweaks:{flat:{gainDb:-20}}"));
    CHECK(gain() == near(0.1));
    send(
        "tweak cue:flat cooldownMs:5; unload cue:flat; load cue:flat path:flat.wav options:{gainDb:-40}; "
        "loop cue:flat");
    CHECK(gain() == near(0.1));
    CHECK(ask("cues")["cues"]["flat"] == has("options:{gainDb:-20 cooldownMs:5}"));
    CHECK(ask("tweak revert:true")["tweaks"].size() == 0);
    CHECK(gain() == near(0.01));
    send(
        "stop cue:flat; tweak cue:later pitch:12; define cue:later spec:{freq:300 durationMs:1}; loop "
        "cue:later");
    CHECK(frequency(run(150).between(50, 150).left()) == near(600, 0.01));
}

TEST_CASE("why explains what became of a play") {
    const std::pair<const char*, const char*> plays[] = {
        {"heard", "play cue:x"},
        {"waiting", "play cue:x delayMs:5000"},
        {"muted", "setMuted muted:true; play cue:x"},
        {"muted", "set channel:sfx muted:true; play cue:x"},
        {"paused", "set channel:sfx paused:true; play cue:x"},
        {"cooldown", "tweak cue:x cooldownMs:100; play cue:x; play cue:x"},
        {"limit", "tweak cue:x maxInstances:1 steal:none; play cue:x; play cue:x"},
        {"stopped", "play cue:x voice:1 delayMs:10; stop voice:1"},
        {"tooFar", "play cue:x at:[5000,0,0]"},
        {"overBudget", "configure voiceBudget:0; play cue:x at:[1,0,0]"},
        {"silenced", "set channel:sfx volume:0; play cue:x"},
        {"locked", "hello stage:gated locked:true; load cue:x path:flat.wav; play cue:x"},
    };
    for (const auto& play : plays) {
        Stocked rig;
        rig.send("load cue:x path:flat.wav; $", {play.second});
        rig.run(50);
        const Value records = rig.ask("why cue:x")["plays"];
        CHECK(records[records.size() - 1] == has("outcome:$", {play.first}));
    }
}

TEST_CASE_FIXTURE(Panned,
                  "why gives levels, distance and ducking, and remembers what was not loaded or stolen") {
    CHECK(ask("play cue:x") == refused("unknown-cue"));
    CHECK(ask("why cue:x") == has("declared:false loading:false plays:[{outcome:notLoaded}]"));
    send("configure ducking:[{channel:sfx by:talk depthDb:6 attackMs:0}]; loop cue:tone channel:talk");
    run(50);
    send("tweak cue:flat maxInstances:1; play cue:flat; play cue:flat at:[0,0,-2]");
    run(50);
    const Value records = ask("why cue:flat")["plays"];
    CHECK(records[0] == has("outcome:stolen playing:false"));
    CHECK(records[1] == has("playing:true distance:2 channel:sfx"));
    CHECK(std::abs(records[1]["duckedDb"].number()) == near(6, 0.01));
    CHECK(records[1]["levelDb"] == near(decibels(flatLevel / 2) - 6, 0.1));
}

TEST_CASE_FIXTURE(Panned, "meters list channels, and voices from the loudest") {
    send("listener at:[10,0,0] forward:[1,0,0]; set channel:far volume:0.5; set channel:idle muted:true");
    send("play cue:flat channel:far at:[12,0,0]; loop cue:flat");
    ask("meters");
    run(100);
    const Value meters = ask("meters");
    CHECK(meters == has("voices:[{cue:flat channel:sfx loop:true at:null} {channel:far loop:false "
                        "at:[0,0,-2]}] stats:{voices:2}"));
    CHECK(meters["channels"] == has("far:{volume:0.5 voices:1} idle:{muted:true voices:0}"));
    CHECK(meters["voices"][1]["levelDb"] == near(decibels(flatLevel / 4), 0.1));
    CHECK(meters["channels"]["sfx"]["levelDb"] == near(decibels(flatLevel), 0.1));
}

TEST_CASE_FIXTURE(Stocked, "cues describes each cue") {
    send("loop cue:ramp; play cue:ramp");
    step();
    const Value cues = ask("cues")["cues"];
    CHECK(cues["tone"] == has("spec:{freq:100} durationMs:1000 channels:1 looping:false voices:0"));
    CHECK(cues["ramp"] == has("files:['$'] durationMs:2000 streamed:false looping:true voices:2",
                              {(folder() / "ramp.wav").string()}));
}

}  // namespace cued::test
