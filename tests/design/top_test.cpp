#include <doctest/doctest.h>

#include <algorithm>
#include <sstream>

#include "protocol/replies.hpp"
#include "tests/design/studio.hpp"
#include "tests/support/terminal.hpp"

namespace cued::test {
namespace {

struct Watched : Studio {
    Watched() {
        game.must(
            R"({"op":"configure","channels":{"music":{},"sfx":{},"sfx/steps":{},"ui":{"muted":true}}})");
        for (const std::string cue : {"thème", "left\\u001b[2J", "right"})
            game.must(R"({"op":"define","spec":{"freq":200,"durationMs":10,"gain":0.5},"cue":")" + cue +
                      "\"}");
        game.must(R"({"op":"loop","cue":"thème","channel":"music"})");
        game.must(R"({"op":"loop","cue":"left\u001b[2J","at":[-4,0,4]})");
        game.must(R"({"op":"loop","cue":"right","at":[2,0,-2]})");
    }

    protocol::GroupState channel(const std::string& name) {
        return game.must(R"({"op":"get","channel":")" + name + "\"}").as<protocol::GroupState>();
    }
    bool mutedAre(const std::string& expected) {
        return eventually([&] {
            std::string muted;
            for (const std::string name : {"music", "sfx", "sfx/steps", "ui"})
                muted += channel(name).muted ? name + ' ' : "";
            return muted == expected;
        });
    }
};

// The row and column of a mark on the map.
std::pair<int, int> placeOf(const std::string& screen, char mark) {
    constexpr std::size_t mapColumn = 48;
    std::istringstream lines{screen.substr(screen.find("to the edge"))};
    int row = 0;
    for (std::string line; std::getline(lines, line); ++row) {
        if (const auto at = line.find(mark, mapColumn); at != std::string::npos)
            return {row, static_cast<int>(at)};
    }
    throw std::runtime_error{"no such mark in\n" + screen};
}

TEST_CASE_FIXTURE(Watched, "top shows voices by loudness and place, and follows a resize") {
    Terminal top{{cuectlProgram, "top"}, daemon.launch()};
    REQUIRE(top.shows("M mute stage"));
    const std::string screen = top.screen();
    INFO(screen);
    CHECK(has(screen, "underruns"));
    CHECK(has(screen, "thème             -6.0"));
    CHECK(screen.find("thème") < screen.find("b right"));
    CHECK(screen.find("b right") < screen.find("c left\\"));
    const auto [row, column] = placeOf(screen, '^');
    CHECK(placeOf(screen, 'b').first < row);
    CHECK(placeOf(screen, 'b').second > column);
    CHECK(placeOf(screen, 'c').first > row);
    CHECK(placeOf(screen, 'c').second < column);

    for (int each = 0; each < 3; ++each) game.must(R"({"op":"play","cue":"right"})");
    CHECK(top.shows("cue:played right (x3)"));

    top.resize(50, 12);
    CHECK(eventually([&] {
        return !has(top.screen(), "MAP") && has(top.screen(), "underruns") && has(top.screen(), "q quit");
    }));
    top.resize(3, 2);
    top.resize(140, 40);
    CHECK(top.shows("MAP"));
    top.type("q");
    CHECK(top.wait() == 0);
}

TEST_CASE_FIXTURE(Watched, "top's keys mute, solo and set a volume, and quitting ends the solo") {
    Terminal top{{cuectlProgram, "top"}, daemon.launch()};
    REQUIRE(top.shows("> music"));
    top.type("---+");
    CHECK(eventually([&] { return channel("music").volume == 0.9; }));
    top.type("m");
    CHECK(mutedAre("music ui "));
    top.type("m");
    CHECK(mutedAre("ui "));
    top.type("s");
    CHECK(mutedAre("sfx sfx/steps ui "));
    top.press("Down");
    top.type("js");
    CHECK(mutedAre("music ui "));
    top.type("M");
    CHECK(top.shows("(MUTED)"));
    CHECK(game.must(R"({"op":"state"})")["muted"].boolean());
    top.press("C-c");
    CHECK(top.wait() == 0);
    CHECK(mutedAre("ui "));
}

TEST_CASE_FIXTURE(Watched, "top waits for a daemon that has gone") {
    Terminal top{{cuectlProgram, "top"}, daemon.launch()};
    REQUIRE(top.shows("thème"));
    daemon.kill();
    CHECK(top.shows("waiting for the daemon"));
    daemon.start();
    CHECK(top.shows("underruns"));
    daemon.stop();
    CHECK(top.shows("waiting for the daemon"));
    top.type("q");
    CHECK(top.wait() == 3);
    CHECK(cuectl({"top"}).status == 3);
}

TEST_CASE_FIXTURE(Watched, "off a terminal, top prints one reading") {
    listen(50);
    const auto meters = Line{must({"top", "--json"})}.as<protocol::Meters>();
    REQUIRE(meters.voices.size() == 3);
    CHECK(meters.voices[0].levelDb == doctest::Approx(-6.02).epsilon(0.01));
    CHECK_FALSE(has(must({"top"}), "\x1b"));
}

}  // namespace
}  // namespace cued::test
