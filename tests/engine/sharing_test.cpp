#include "tests/engine/rig.hpp"

namespace cued::test {

TEST_CASE_FIXTURE(Stocked, "owners share one voice for each cue and channel") {
    send("acquire request:1 cue:flat loop:true volume:0.5; acquire request:2 cue:flat loop:true volume:0.5");
    CHECK(gain() == near(0.5));
    send("acquire request:3 cue:flat loop:true channel:other volume:0.25");
    CHECK(gain() == near(0.75));
    send("release request:1 fadeOutMs:500");
    CHECK(gain() == near(0.75));
    CHECK(only("request:ended") == has("request:1 reason:released"));
    send("release request:2; release request:2; release request:99");
    CHECK(gainAt(run(10), 2.1) == near(0.25));
    CHECK(count("request:ended reason:released") == 2);
}

TEST_CASE_FIXTURE(Stocked,
                  "the last owner stays until its fade is silent, and the fading voice cannot be joined") {
    send("acquire request:1 cue:flat loop:true pan:-1 fadeOutMs:200");
    run(20);
    send("release request:1; acquire request:2 cue:flat loop:true pan:1");
    const Audio audio = run(180);
    CHECK(gainAt(audio, 100, 0) == near(0.5, 0.002));
    CHECK(gainAt(audio, 100, 1) == near(1));
    CHECK(count("request:ended") == 0);
    run(40);
    CHECK(only("request:ended") == has("request:1 reason:released"));
}

TEST_CASE_FIXTURE(Stocked, "every owner is told how the shared voice ended") {
    Client& other = connect();
    send("acquire request:1 cue:flat voice:5");
    other.send("acquire request:1 cue:flat");
    run(20);
    const char* reason = "stopped";
    SUBCASE("finished") {
        reason = "finished";
    }
    SUBCASE("by its voice") {
        send("stop voice:5");
    }
    SUBCASE("by its channel") {
        send("stop channel:sfx");
    }
    SUBCASE("by all") {
        send("stop all:true");
    }
    run(1000);
    send("release request:1");
    step();
    CHECK(only("request:ended") == has("request:1 owner:1 reason:$", {reason}));
    CHECK(other.only("request:ended") == has("request:1 owner:2 reason:$", {reason}));
}

TEST_CASE_FIXTURE(Stocked, "plays with once are one more owner, and their handles name one voice") {
    send(
        "acquire request:1 cue:flat; play cue:flat once:true voice:1; play cue:flat once:true voice:2; play "
        "cue:flat once:true");
    send("release request:1");
    CHECK(gain() == near(1));
    CHECK(only("request:ended") == has("reason:released"));
    send("set voice:2 volume:0.5");
    CHECK(ask("get voice:1") == has("playing:true volume:0.5"));
    run(1000);
    CHECK(count("voice:started") == 2);
    CHECK(count("voice:ended reason:finished") == 2);
    send("play cue:flat once:true; play cue:flat volume:0.25");
    CHECK(gain() == near(1.25));
}

TEST_CASE_FIXTURE(Stocked, "a shared voice outlasts an owner's connection") {
    Client& other = connect();
    other.send("acquire request:1 cue:flat loop:true voice:1");
    send("acquire request:1 cue:flat loop:true");
    run(20);
    other.close();
    CHECK(gainAt(run(300), 299) == near(1));
    send("release request:1");
    CHECK(gain() == 0);
}

}  // namespace cued::test
