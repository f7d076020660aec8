#include <algorithm>
#include <csignal>

#include "tests/cli/desk.hpp"

namespace cued::test {
namespace {

long countEvents(const std::string& jsonLines, std::string_view event, std::string_view cue) {
    return std::ranges::count_if(linesOf(jsonLines), [&](const std::string& text) {
        const Line line{text};
        return line.event() == event && line["cue"].string() == cue;
    });
}

}  // namespace

TEST_CASE_FIXTURE(EmptyDesk, "with no sound card the demo says so, leaves a WAV, and leaves no daemon") {
    const Finished demo = ctl({"demo", "--duration-ms", "3s", "--json"});
    INFO(demo.err);
    REQUIRE(demo.status == 0);
    CHECK(holds(demo.err, "no sound card"));
    CHECK(ctl({"status"}).status == 3);

    CHECK(countEvents(demo.out, "asset:loaded", "music") == 2);
    CHECK(countEvents(demo.out, "cue:looped", "music") == 1);
    CHECK(countEvents(demo.out, "cue:stopped", "music") == 1);
    CHECK(countEvents(demo.out, "voice:ended", "drone") == 1);
    CHECK(countEvents(demo.out, "cue:played", "coin") > 10);

    const Audio audio = readSound(home / "cued-demo.wav");
    CHECK(peak(audio) <= 1);
    const auto sounding = framesAbove(audio.left(), 0.001);
    REQUIRE(sounding.size() > 120'000);
    const auto gap = std::ranges::adjacent_find(sounding.begin(), sounding.end() - 4800,
                                                [](auto a, auto b) { return b - a > 240; });
    CHECK(gap == sounding.end() - 4800);
}

TEST_CASE_FIXTURE(Desk, "the repeating demo is a game on the running daemon, until it is interrupted") {
    Process demo{cuectlWith({"demo", "--repeat"}), daemon.launch()};
    REQUIRE(eventually([&] { return holds(demo.out(), "cue=coin"); }));
    CHECK(must({"looping", "music"}) == "true\n");
    SUBCASE("by Ctrl-C") {
        demo.signal(SIGINT);
        CHECK(demo.wait() == 0);
        CHECK(holds(must({"list"}), "has no cues"));
    }
    SUBCASE("by the daemon's end") {
        daemon.kill();
        CHECK(demo.wait() == 3);
    }
}

}  // namespace cued::test
