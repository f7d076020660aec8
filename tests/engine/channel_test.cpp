#include "tests/engine/rig.hpp"

namespace cued::test {

TEST_CASE_FIXTURE(Panned, "level is master, channel, voice and distance multiplied, each kept apart") {
    send(
        "configure masterVolume:0.5; set channel:music volume:0.6; play cue:flat voice:1 channel:music "
        "volume:0.7 at:[2,0,0]");
    CHECK(power() == near(0.5 * 0.6 * 0.7 * 0.5));
    send("set channel:music volume:0; configure masterVolume:0");
    CHECK(power() == 0);
    send("set channel:music volume:1; configure masterVolume:1");
    CHECK(power() == near(0.7 * 0.5));
}

TEST_CASE("mute and pause are separate flags on the stage, the channel and the voice") {
    const char* flags[] = {"setMuted muted:$",         "focus focused:$",     "set channel:sfx muted:$",
                           "set channel:sfx paused:$", "set voice:1 muted:$", "set voice:1 paused:$"};
    const auto raise = [](Rig& rig, std::string_view flag, bool on) {
        rig.send(flag, {on != flag.starts_with("focus")});
    };
    Stocked rig;
    rig.send("play cue:flat voice:1 loop:true");
    for (const char* kept : flags) {
        CAPTURE(std::string{kept});
        for (const char* flag : flags) raise(rig, flag, true);
        for (const char* flag : flags) raise(rig, flag, flag == kept);
        CHECK(rig.gain() == 0);
        raise(rig, kept, false);
        CHECK(rig.gain() == near(1));
    }
}

TEST_CASE_FIXTURE(Stocked, "channels are made by use, not by reading, and listed in that order") {
    CHECK(ask("get channel:unseen") == has("volume:1 muted:false paused:false"));
    send(
        "configure channels:{music:{volume:0.7} ambience:{}}; play cue:tick channel:ui; set channel:talk "
        "muted:true; play cue:tick");
    run(50);
    CHECK(ask("channels") == has("channels:[music ambience ui talk sfx]"));
    CHECK(ask("get channel:music") == has("volume:0.7"));
    CHECK(ask("get channel:talk") == has("volume:1 muted:true paused:false"));
    CHECK(ask("state") == has("settings:{channels:{music:{volume:0.7} talk:{muted:true}}}"));
}

TEST_CASE_FIXTURE(Stocked, "stopping a channel stops its voices and no others") {
    send(
        "loop cue:flat channel:a volume:0.5; play cue:flat voice:1 channel:a volume:0.5; play cue:flat "
        "channel:a delayMs:60");
    send("play cue:flat channel:b volume:0.25");
    run(20);
    send("stop channel:a; play cue:flat channel:a volume:0.125");
    CHECK(gainAt(run(100), 99) == near(0.375));
    CHECK(only("voice:ended") == has("reason:stopped"));
    send("stop all:true");
    CHECK(gain() == 0);
}

TEST_CASE_FIXTURE(Stocked, "all means every channel") {
    send("loop cue:flat channel:a; play cue:flat voice:1 loop:true channel:b; set all:true volume:0.25");
    CHECK(ask("get channel:a") == has("volume:0.25"));
    CHECK(gain() == near(0.5));
    send("set all:true paused:true");
    CHECK(gain() == 0);
    send("set channel:a paused:false");
    CHECK(gain() == near(0.25));
    send("set all:true paused:false; fade all:true to:0.5 durationMs:20");
    CHECK(gain() == near(1));
    CHECK(only("fade:ended") == has("all:true completed:true"));
}

TEST_CASE_FIXTURE(Stocked, "a nested channel is under its parents' control") {
    send(
        "loop cue:flat channel:sfx/weapons/guns; set channel:sfx volume:0.5; set channel:sfx/weapons "
        "volume:0.5; set channel:sfx/we volume:0");
    CHECK(gain() == near(0.25));
    CHECK(ask("get channel:sfx/weapons/guns") == has("volume:1"));
    for (const char* flag : {"muted", "paused"}) {
        send("set channel:sfx $:true", {flag});
        CHECK(gain() == 0);
        send("set channel:sfx $:false", {flag});
    }
    send("stop channel:sfx/we");
    CHECK(gain() == near(0.25));
    send("stop channel:sfx");
    CHECK(gain() == 0);
    CHECK(count("cue:stopped") == 1);
}

}  // namespace cued::test
