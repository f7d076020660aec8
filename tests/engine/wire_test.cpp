#include "tests/engine/rig.hpp"

#include "tests/engine/heap.hpp"

namespace cued::test {

TEST_CASE("the rig's trap sees allocation and freeing") {
    const std::size_t before = heapCalls();
    {
        const Samples samples = sine(100, 1, 1000);
    }
    CHECK(heapCalls() - before == 2);
}

TEST_CASE_FIXTURE(Stocked, "a request with an id gets one reply, with that id") {
    for (const char* id : {"1", R"("a")", "9007199254740993", "[1,2]"}) {
        forget();
        sendLine(fill(R"({"op":"tick","t":1,"id":$})", {id}));
        run(20);
        REQUIRE(story() == "ok");
        CHECK(lines()[0]["id"].json() == id);
    }
}

TEST_CASE_FIXTURE(Stocked, "without an id, success is silent and failure is not") {
    send("tick t:1; sync; state; stats; get channel:sfx; looping cue:tone");
    run(20);
    CHECK(story().empty());
    sendLine(R"({"op":"play","cue":"tnoe"})");
    REQUIRE(lines().size() == 1);
    CHECK(lines()[0] == refused("unknown-cue", R"(no cue named "tnoe"; did you mean "tone"?)"));
    CHECK(lines()[0] == has("op:play"));
    CHECK_FALSE(lines()[0].contains("id"));
}

TEST_CASE_FIXTURE(Stocked, "unreadable lines are refused in their turn") {
    send("play cue:tone");
    sendLine("{oops");
    sendLine(R"({"op":"paly"})");
    sendLine(R"({"op":"play","cue":3})");
    send("loop cue:tone");
    CHECK(story() == "cue:played bad-json unknown-op bad-field cue:looped");
}

TEST_CASE_FIXTURE(Stocked, "what is decided at once comes before the reply, and the block's news after") {
    send("play cue:tone voice:1 id:1; loop cue:tone id:2; stop cue:tone id:3");
    CHECK(story() == "cue:played ok cue:looped ok cue:stopped ok");
    for (const char* waiting : {"sync", "stats", "get voice:1"}) {
        forget();
        send("setMuted muted:true; play cue:tone; $ id:4", {waiting});
        CHECK(engine().owes(id()));
        step();
        CHECK(story().ends_with("cue:skipped ok"));
        CHECK_FALSE(engine().owes(id()));
    }
}

TEST_CASE_FIXTURE(Stocked, "requests take effect in order") {
    send("loop cue:flat; set cue:flat volume:0.2; stop cue:flat; loop cue:flat; set cue:flat volume:0.7");
    CHECK(gain() == near(0.7));
}

TEST_CASE("a refused request changes no sample and no state") {
    const auto scene = [](Rig& rig) {
        rig.send(
            "loop cue:tone at:[2,0,-1] volume:0.5; play cue:ramp voice:1 loop:true volume:0.3 channel:music");
        rig.send("define cue:vary spec:{freq:300 durationMs:50} options:{pitchVariation:3 cooldownMs:10}");
        rig.send("source source:1 at:[1,0,0]; acquire request:1 cue:flat loop:true volume:0.1");
        rig.run(50);
    };
    Stocked calm;
    Stocked pestered;
    scene(calm);
    scene(pestered);
    writeText(pestered.folder() / "junk.wav", "this is not a sound");
    const std::pair<const char*, Refused> requests[] = {
        {"explode", refused("unknown-op", "explode")},
        {"play cue:tone volme:1", refused("bad-field", "volme")},
        {"play cue:tone volume:2 channel:new", refused("bad-field", "volume")},
        {"play cue:tone at:[1e999,0,0]", refused("bad-field", "at")},
        {"play cue:tone at:[1e300,0,0]", refused("bad-field", "at")},
        {"play cue:nothing channel:new", refused("unknown-cue", "nothing")},
        {"play oneOf:[vary nothing]", refused("unknown-cue", "nothing")},
        {"play cue:vary voice:1 channel:new", refused("conflict", "1")},
        {"play cue:vary source:9 channel:new", refused("bad-field", "source")},
        {"play cue:vary at:[1,0,0] spatial:{refDistance:20000} channel:new",
         refused("bad-field", "maxDistance")},
        {"acquire request:1 cue:vary channel:new", refused("conflict", "1")},
        {"acquire request:2 cue:nothing", refused("unknown-cue", "nothing")},
        {"crossfade from:{cue:tone} cue:nothing durationMs:10", refused("unknown-cue", "nothing")},
        {"crossfade from:{cue:tone} cue:vary voice:1 durationMs:10", refused("conflict", "1")},
        {"load cue:tone path:missing.wav keep:false", refused("load-failed", "missing.wav")},
        {"load cue:tone path:junk.wav keep:false", refused("load-failed", "junk.wav")},
        {"load cue:tone path:../flat.wav", refused("bad-path", "..")},
        {"register cue:tone data:AAAAAA rate:48000 channels:1", refused("conflict", "tone")},
        {"define cue:tone spec:{freq:0 durationMs:1}", refused("bad-field", "freq")},
        {"listener at:[9,9,9] forward:[0,0,0]", refused("bad-field", "forward")},
        {"listener at:[9,9,9] forward:[0,2,0]", refused("bad-field", "parallel")},
        {"set channel:music volume:1.5 muted:true", refused("bad-field", "volume")},
        {"configure masterVolume:0.1 channels:{new:{volume:2}}", refused("bad-field", "volume")},
        {"configure masterVolume:0.1 spatial:{refDistance:20000}", refused("bad-field", "maxDistance")},
        {"stop cue:tone fadeMs:-1", refused("bad-field", "fadeMs")},
        {"fade cue:tone to:0.5 durationMs:10 stop:true", refused("bad-field", "stop")},
        {"snapshot snapshot:nothing", refused("bad-field", "nothing")},
        {"applyBank bank:{masterVolume:0.1 cues:{tone:{file:missing.wav}}}",
         refused("load-failed", "missing.wav")},
    };
    pestered.sendLine(R"({"op":"stop","all":true)");
    for (const auto& request : requests) {
        CAPTURE(std::string{request.first});
        pestered.sendLine(lineJson("op", request.first));
        CHECK(pestered.lines().back() == request.second);
    }
    for (Rig* rig : {&calm, &pestered}) {
        rig->send("play cue:vary");
        rig->run(100);
        rig->forget();
        rig->send("state id:1");
    }
    CHECK(peak(calm.heard()) > 0.1);
    CHECK(pestered.heard() == calm.heard());
    CHECK(pestered.lines().at(0).json() == calm.lines().at(0).json());
}

TEST_CASE_FIXTURE(Stocked, "a batch lands in one block, and each op stands alone") {
    send(
        "batch id:9 ops:[{op:play cue:flat volume:0.5} {op:play cue:nothing id:1} {op:paly id:2} {op:play "
        "cue:flat volume:0.25 id:3}]");
    CHECK(story() == "cue:played unknown-cue unknown-op cue:played ok ok");
    CHECK(lines().back() == has("id:9"));
    CHECK(gainAt(run(10), 0) == near(0.75));
}

TEST_CASE_FIXTURE(Stocked, "nothing is heard of a request until it is committed") {
    send("play cue:flat");
    render();
    render();
    CHECK(peak(heard()) == 0);
    CHECK(gainAt(run(10), 0) == near(1));
}

TEST_CASE_FIXTURE(Stocked, "a request's offset starts its sound on that frame") {
    sendLine(R"({"op":"play","cue":"tick"})", 77);
    CHECK(framesAbove(run(20).left(), 0) == std::vector<std::size_t>{77});
}

TEST_CASE_FIXTURE(Panned, "a point of two numbers leaves z as it was") {
    send("play cue:flat voice:1 loop:true at:[1,2]");
    CHECK(ask("get voice:1") == has("at:[1,2,0]"));
    send("set voice:1 at:[0,0,-4]; set voice:1 at:[3,0]");
    CHECK(ask("get voice:1") == has("at:[3,0,-4]"));
    CHECK(power() == near(0.2));
    send("listener at:[0,0,-2]; listener at:[3,0]");
    CHECK(power() == near(0.5));
    send("stop voice:1; loop cue:flat at:[0,0,-6]; place cue:flat at:[3,0]");
    CHECK(power() == near(0.25));
}

TEST_CASE_FIXTURE(Stocked, "events carry the stage's clock, and then the latest tick") {
    runUntil(160);
    send("play cue:tone");
    CHECK(only("cue:played")["t"] == near(160));

    Client& late = connect();
    late.send("hello stage:late; define cue:a spec:{freq:100 durationMs:10}");
    runUntil(240);
    late.send("play cue:a");
    CHECK(late.only("cue:played")["t"] == near(80));
    CHECK(late.ask("state")["clockMs"] == near(80));

    forget();
    send("tick t:5000; play cue:tick voice:1; tick timeScale:2");
    run(50);
    CHECK(story() == "cue:played voice:started voice:ended");
    for (const Value& event : lines()) CHECK(event == has("t:5000"));
    CHECK(ask("state")["clockMs"] == near(nowMs()));
}

TEST_CASE_FIXTURE(Stocked, "a number too large to hold spoils only its own op of a batch") {
    sendLine(
        R"({"op":"batch","ops":[{"op":"loop","cue":"tone","volume":1e999,"id":1},{"op":"loop","cue":"flat","id":2}],"id":3})");
    CHECK(story() == "bad-field cue:looped ok ok");
    CHECK(gain() == near(1));
}

}  // namespace cued::test
