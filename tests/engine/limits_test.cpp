#include "tests/engine/rig.hpp"

#include <cstdlib>

#include "protocol/limits.hpp"
#include "protocol/requests.hpp"

namespace cued::test {

namespace {

// Without the cost of parsing each.
template <class Op>
void applyMany(Rig& rig, std::size_t count, Op (*make)(std::size_t number)) {
    rig.send("hello events:[]");
    for (std::size_t i = 1; i <= count; ++i) rig.engine().apply(rig.id(), {protocol::Message::of(make(i))});
}

std::string rowsOf(std::size_t count) {
    std::string rows;
    for (std::size_t i = 0; i < count; ++i) rows += "[1]";
    return rows;
}

}  // namespace

TEST_CASE_FIXTURE(Rig, "past the limit on cues, new names are refused and old ones carry on") {
    applyMany(
        *this, limits::cues, +[](std::size_t i) {
            return protocol::Define{"c" + std::to_string(i), {.freq = 1, .durationMs = 1}};
        });
    for (const char* request : {"define cue:extra spec:{freq:1 durationMs:1}", "load cue:extra path:a.wav",
                                "register cue:extra data:AAAAAA rate:48000 channels:1",
                                "applyBank bank:{cues:{extra:{spec:{freq:1 durationMs:1}}}}"}) {
        CHECK(ask(request) == refused("limit", "cues"));
    }
    CHECK(ask("define cue:c1 spec:{freq:2 durationMs:1}") == has("ok:true"));
    CHECK(ask("unload cue:c1; define cue:extra spec:{freq:1 durationMs:1}") == has("ok:true"));
}

TEST_CASE_FIXTURE(Stocked, "past the limit on channels, every way of making one is refused") {
    for (std::size_t i = 0; i < limits::channels; ++i) send("set channel:c$ volume:1", {i});
    for (const char* request :
         {"set channel:extra volume:1", "play cue:tone channel:extra", "loop cue:tone channel:c1/extra",
          "configure masterVolume:0 channels:{extra:{}}", "fade channel:extra to:0 durationMs:1",
          "node node:n cue:tone channel:extra"}) {
        CHECK(ask(request) == refused("limit", "channels"));
    }
    send("loop cue:flat channel:c1");
    CHECK(gain() == near(1));
    CHECK(count("cue:played") == 0);
}

TEST_CASE_FIXTURE(Stocked, "channels nest only so deep") {
    std::string name = "a";
    for (std::size_t depth = 1; depth < limits::channelDepth; ++depth) name += "/a";
    CHECK(ask("set channel:$/a volume:1", {name}) == refused("limit"));
    CHECK(ask("channels") == has("channels:[]"));
    CHECK(ask("set channel:$ volume:1", {name}) == has("ok:true"));
}

TEST_CASE_FIXTURE(Stocked, "past the limit on voices, a play is refused until some have ended") {
    applyMany(
        *this, limits::voices,
        +[](std::size_t) { return protocol::Play{.cue = "tick", .options = {.delayMs = 1e6}}; });
    for (const char* op : {"play", "loop", "acquire request:1"})
        CHECK(ask("$ cue:flat", {op}) == refused("limit", "voices"));
    Client& other = connect();
    other.send("hello stage:other; load cue:flat path:flat.wav; loop cue:flat");
    CHECK(gainAt(run(1), 0) == 1);
    send("stop all:true");
    step();
    CHECK(ask("play cue:flat") == has("ok:true"));
}

TEST_CASE_FIXTURE(Rig, "past the limit on sources, new ones are refused") {
    applyMany(*this, limits::sources, +[](std::size_t i) { return protocol::SetSource{static_cast<Id>(i)}; });
    CHECK(ask("source source:$", {limits::sources + 1}) == refused("limit", "sources"));
    CHECK(ask("source source:1 volume:0") == has("ok:true"));
    CHECK(connect().ask("source source:1") == has("ok:true"));
}

TEST_CASE_FIXTURE(Rig, "nodes, their rows and anchors are limited") {
    SUBCASE("nodes") {
        applyMany(
            *this, limits::nodes,
            +[](std::size_t i) { return protocol::SetNode{"n" + std::to_string(i), "cue"}; });
        CHECK(ask("node node:extra cue:cue") == refused("limit", "nodes"));
        CHECK(ask("node node:n1 cue:other") == has("ok:true"));
    }
    SUBCASE("rows") {
        send("node node:a cue:cue rows:[$]", {rowsOf(limits::nodeRows - 1)});
        CHECK(ask("node node:b cue:cue rows:[[1] [1]]") == refused("limit", "rows"));
        CHECK(ask("removeNode node:a; node node:b cue:cue rows:[[1] [1]]") == has("ok:true"));
    }
    SUBCASE("anchors") {
        applyMany(
            *this, limits::nodes,
            +[](std::size_t i) { return protocol::SetAnchor{"a" + std::to_string(i), {0, 0}, {1, 1}}; });
        CHECK(ask("anchor anchor:extra min:[0,0] max:[0,0]") == refused("limit", "anchors"));
    }
}

TEST_CASE_FIXTURE(Rig, "snapshots and loads in flight are limited") {
    for (std::size_t i = 0; i < limits::snapshots; ++i) send("configure snapshots:{s$:{sfx:{}}}", {i});
    CHECK(ask("configure snapshots:{extra:{sfx:{}}}") == refused("limit", "snapshots"));
    holdLoads();
    applyMany(*this, limits::pendingLoads, +[](std::size_t) { return protocol::Load{"cue", "a.wav"}; });
    CHECK(ask("load cue:cue path:a.wav") == refused("limit", "loads"));
}

TEST_CASE("past the limit on decoded bytes, a load is refused until there is room") {
    Rig rig{{.maxAssetBytes = 300'000}};
    rig.give("first", {{noise(0.1, 48'000, 1)}});
    writeSound(rig.folder() / "second.wav", {{noise(0.1, 48'000, 2)}});
    CHECK(rig.ask("load cue:second path:second.wav") == refused("limit"));
    rig.send("unload cue:first");
    rig.step();
    CHECK(rig.ask("load cue:second path:second.wav") == has("ok:true"));
}

// CUED_TEST_HOURS=24 makes it a day.
TEST_CASE("after hours, loops, tones, beats and the clock are where arithmetic puts them") {
    const char* given = std::getenv("CUED_TEST_HOURS");
    const dsp::Frame hours = given != nullptr ? std::stoi(given) : 1;
    constexpr int rate = 8192;
    const dsp::Frame frames = hours * 3600 * rate;
    Rig rig{{.rate = rate}};
    const Samples cycle = noise(0.5, 1001);
    rig.give("cycle", {{cycle}, rate});
    rig.send("define cue:hum spec:{freq:100.1 gain:0.5 durationMs:1} options:{bpm:77}; hello events:[]");
    rig.send("loop cue:cycle pan:-1; loop cue:hum pan:1");
    rig.skip(frames / 256);
    rig.send("hello events:['cue:beat']");
    CHECK(rig.ask("state")["clockMs"].number() == static_cast<double>(hours * 3'600'000));
    const Audio audio = rig.run(1000);
    CHECK(audio.left()[0] == cycle[frames % 1001]);
    CHECK(maxDifference(audio.right(), sine(100.1, 0.5, rate, rate)) < 0.001);
    CHECK(rig.only("cue:beat beat:2")["clockMs"] ==
          near(static_cast<double>(hours) * 3'600'000 + 60'000 / 77.0, 0.13));
}

}  // namespace cued::test
