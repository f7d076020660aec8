#include "tests/engine/rig.hpp"

#include "protocol/wire.hpp"
#include "server/engine/inputs.hpp"

namespace cued::test {

namespace {

std::vector<std::string> description(Rig& rig) {
    std::vector<std::string> lines;
    for (const protocol::Message& request : rig.engine().describe("default"))
        lines.push_back(requestLine(request));
    return lines;
}

void rebuild(Rig& rig, const std::vector<std::string>& lines) {
    Client& restorer = rig.connect();
    protocol::Document document;
    for (const std::string& line : lines)
        rig.engine().apply(restorer.id(),
                           protocol::readRequest(document.parse(line), {}, engine::inputOps()));
    for (const Value& line : restorer.lines()) CHECK_MESSAGE(!line.contains("error"), line);
    restorer.close();
}

void checkSameGains(Rig& copy, Rig& original) {
    const auto wanted = original.gains();
    const auto got = copy.gains();
    CHECK(got[0] == near(wanted[0]));
    CHECK(got[1] == near(wanted[1]));
}

// Each changes how `flat` is heard.
const char* const lastingSteps[] = {
    "configure spatial:{panning:equalpower} channels:{music:{volume:0.5}}",
    "loop cue:flat channel:music at:[-2,0,-1]",
    "place cue:flat at:[3,0]",
    "set cue:flat volume:0.7",
    "listener at:[1,0,1] forward:[1,0,-1]",
    "set channel:music volume:0.9",
    "fade channel:music to:0.6 durationMs:10",
    "fade cue:flat to:0.9 durationMs:10",
    "fade cue:flat to:0 durationMs:1000; cancelFade cue:flat",
    "set all:true volume:0.8",
    "tweak cue:flat gainDb:-3",
    ("configure masterVolume:0.9 snapshots:{dim:{music:{volume:0.5}}}; "
     "snapshot snapshot:dim weight:0.5 durationMs:0"),
    "slice at:[0,0,0,5] tolerance:[0,0,0,1]; node node:n cue:flat rows:[[-4,0,0,5] [2,0,0,9]]",
    "audible node:n rows:[false true]",
    "node node:attached cue:flat attachTo:box; anchor anchor:box min:[5,0,0] max:[7,0,0]",
    "applyBank name:bank bank:{cues:{bed:{files:[flat.wav] volume:0.1}}}; loop cue:bed",
    "setMuted muted:true",
    "setMuted muted:false",
    "crossfade from:{cue:bed} cue:tick volume:0 durationMs:5",
    "removeNode node:n",
    "set cue:flat muted:true",
    "stop channel:music; loop cue:flat volume:0.2",
    "unload cue:flat; load cue:other path:flat.wav; loop cue:other volume:0.3",
    "destroy",
};

}  // namespace

TEST_CASE_FIXTURE(Stocked, "a stage's description, or an old one and the changes since, rebuilds it") {
    const std::vector<std::string> first = description(*this);
    lastingChanges.clear();
    for (const char* requests : lastingSteps) {
        CAPTURE(std::string{requests});
        send(requests);
        run(50);
        Rig described;
        rebuild(described, description(*this));
        CHECK(description(described) == description(*this));
        checkSameGains(described, *this);

        Rig updated;
        rebuild(updated, first);
        rebuild(updated, lastingChanges);
        updated.run(50);
        checkSameGains(updated, *this);
        CHECK(updated.ask("state")["looping"].json() == ask("state")["looping"].json());
    }
}

TEST_CASE_FIXTURE(Stocked, "a rebuilt stage knows which cues are a bank's") {
    send(
        "applyBank name:bank bank:{cues:{a:{file:flat.wav} b:{spec:{freq:100 durationMs:9}} "
        "c:{file:flat.wav}}}; loop cue:a");
    Rig copy;
    rebuild(copy, description(*this));
    CHECK(peak(copy.run(50)) > 0.1);
    copy.send("applyBank name:bank bank:{cues:{c:{spec:{freq:100 durationMs:9}}}}");
    CHECK(peak(copy.run(100).between(50, 100)) == 0);
    send("unload cue:a; unload cue:b");
    CHECK(copy.ask("state")["cues"].json() == ask("state")["cues"].json());
}

TEST_CASE_FIXTURE(Stocked, "a rebuilt loop is where pauses and changes of speed have left it") {
    for (const char* step : {"loop cue:ramp", "set cue:ramp speed:3", "set channel:sfx paused:true",
                             "set channel:sfx paused:false speed:0.5"}) {
        CAPTURE(std::string{step});
        send(step);
        run(200);
        Rig copy;
        rebuild(copy, description(*this));
        // The mixer glides to each change, which the description leaves out.
        CHECK(std::abs(copy.ask("get cue:ramp")["positionMs"].number() -
                       ask("get cue:ramp")["positionMs"].number()) < 60);
    }
}

TEST_CASE_FIXTURE(Stocked, "what ends with its connection is not a lasting change") {
    send("set channel:sfx volume:1");
    const std::vector<std::string> before = description(*this);
    lastingChanges.clear();
    send(
        "play cue:tone; play cue:flat voice:1 loop:true; set voice:1 volume:0.5; source source:1 at:[1,0,0]; "
        "stop voice:1; state; tick t:5");
    run(50);
    CHECK(lastingChanges.empty());
    CHECK(description(*this) == before);
}

TEST_CASE_FIXTURE(Panned,
                  "a live description also has the clients' sources and looping handles, where they were") {
    Client& other = connect();
    send("play cue:ramp voice:4 loop:true pan:-1 speed:0.5; tick t:99");
    other.send(
        "source source:2 at:[2,0,0] volume:0.5; play cue:flat voice:4 loop:true source:2; acquire request:1 "
        "cue:flat loop:true pan:1 volume:0.5");
    runUntil(320);
    Rig copy{{.output = false}};
    for (const engine::Entry& entry : engine().describeLive("default"))
        copy.engine().apply(entry.client, {entry.input});
    const Audio wanted = run(100).between(50, 100);
    const Audio got = copy.run(100).between(50, 100);
    CHECK(maxDifference(got.left(), wanted.left()) < 1e-4);
    CHECK(maxDifference(got.right(), wanted.right()) < 1e-4);
    copy.send("stop voice:4");
    copy.engine().apply(other.id(), {protocol::Message::of(engine::Close{})});
    CHECK(peak(copy.run(400).between(300, 400)) == 0);
    CHECK(copy.only("voice:ended owner:1") == has("t:99"));
}

TEST_CASE_FIXTURE(Stocked, "a live description has the loads that are under way") {
    holdLoads();
    send("load cue:a path:flat.wav options:{volume:0.5}; load cue:b path:ramp.wav; unload cue:b");
    send(
        "applyBank bank:{masterVolume:0.5 cues:{c:{file:flat.wav}}}; register cue:d data:AAAAPw rate:48000 "
        "channels:1");
    Rig copy{{.output = false}};
    for (const engine::Entry& entry : engine().describeLive("default"))
        copy.engine().apply(entry.client, {entry.input});
    CHECK(copy.ask("state") == has("cues:[a c d flat ramp tick tone]"));
    copy.send("loop cue:a");
    CHECK(copy.gain() == near(0.25));
}

TEST_CASE_FIXTURE(Stocked, "activity counts what a render must wait for") {
    send("play cue:flat delayMs:10; loop cue:tone; play cue:ramp voice:1; set voice:1 paused:true");
    step();
    CHECK(engine().activity().oneShots == 1);
    CHECK(engine().activity().loops == 1);
    send("stop cue:tone fadeMs:100");
    step();
    CHECK(engine().activity().fadingOut == 1);
    run(1100);
    CHECK(engine().activity().oneShots + engine().activity().loops + engine().activity().fadingOut == 0);
    CHECK(engine().activity().lastSound == 48'480);
}

}  // namespace cued::test
