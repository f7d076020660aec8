#include <doctest/doctest.h>
#include <signal.h>

#include <algorithm>

#include "protocol/daemon_ops.hpp"
#include "tests/design/studio.hpp"

namespace cued::test {
namespace {

namespace fs = std::filesystem;

std::string defining(const std::string& cue, const std::string& options = "{}") {
    return R"({"op":"define","cue":")" + cue +
           R"(","spec":{"freq":400,"durationMs":60000,"gain":0.5},"options":)" + options + '}';
}

TEST_CASE("bank check needs no daemon, decodes the sounds, and keeps names from the terminal") {
    const TempDir home;
    writeText(home / "bad.wav", "not a sound");
    writeText(home / "bank.json", "{\"cues\": {\n\"a\\u001b[2J\": {\"file\": \"bad.wav\"}}}");
    const auto check = [&](const std::string& bank, const std::string& form = "--no-json") {
        return run({cuectlProgram, "bank", "check", bank, form}, {.home = home.path()});
    };
    const Finished bad = check("bank.json");
    CHECK(bad.status == 1);
    CHECK(bad.out.starts_with("bank.json:2: cues.a"));
    CHECK(has(bad.out, R"(.file: "bad.wav" cannot be played: )"));
    CHECK_FALSE(has(bad.out, "\x1b"));
    const Line report{check("bank.json", "--json").out};
    CHECK(report["faults"].begin().find("line")->number() == 2);
    CHECK(check("none.json").status == 2);
    writeSound(home / "bad.wav", {.channels = {sine(100, 0.5, 480)}});
    CHECK(check("bank.json").status == 0);
}

TEST_CASE_FIXTURE(Studio, "a tweak is heard, and outlasts the game's next define") {
    game.must(defining("hum"));
    must({"tweak", "hum", "--gain-db", "-6", "--pitch", "+12"});
    game.must(defining("hum", R"({"gainDb":3})"));
    game.must(R"({"op":"loop","cue":"hum"})");
    CHECK(cuectl({"tweak", "--list", "--revert"}).status == 2);
    CHECK(cuectl({"tweak", "hum", "--list", "--pitch", "1"}).status == 2);
    CHECK(has(must({"tweak", "--list"}), "gainDb=-6 pitch=12"));
    CHECK(has(cuectl({"tweak", "hmu", "--pitch", "1"}).err, R"(did you mean "hum"?)"));
    SUBCASE("kept") {
        CHECK(amplitudeAt(ending(200).left(), 800) == doctest::Approx(0.2506).epsilon(0.01));
    }
    SUBCASE("reverted") {
        CHECK(must({"tweak", "--revert"}) == "no tweaks\n");
        CHECK(amplitudeAt(ending(200).left(), 400) == doctest::Approx(0.7063).epsilon(0.01));
    }
}

TEST_CASE_FIXTURE(Studio, "saving tweaks keeps the rest of the designer's file") {
    const auto bank = [](const std::string& coin, const std::string& more) {
        return "\xEF\xBB\xBF{\r\n\t// Mine.\r\n\t\"cues\": {\r\n\t\t\"pièce\": { \"file\": \"s/a.wav\", " +
               coin + " // bright\r\n" + more + "\t}\r\n}";
    };
    writeTone("s/a.wav", 100);
    writeText(file("real.json"), bank(R"("gainDb": 1.50 /* dB */, "spatial": {"rolloff": 2} })", ""));
    fs::permissions(file("real.json"), fs::perms{0640});
    fs::create_symlink("real.json", file("bank.json"));
    must({"bank", "load", "bank.json"});
    game.must(R"({"op":"load","cue":"step","path":"s/a.wav","options":{"channel":"feet"}})");
    must({"tweak", "pièce", "--gain-db", "-3", "--ref-distance", "4"});
    must({"tweak", "step", "--cooldown-ms", "0.1s"});
    const Finished saved = cuectl({"tweak", "--save", "bank.json", "--revert"});
    CHECK(saved.out == "saved 2 tweaks to bank.json\nno tweaks\n");
    CHECK(readText(file("real.json")) ==
          bank(R"("gainDb": -3 /* dB */, "spatial": {"rolloff": 2, "refDistance": 4} },)",
               "\t\t\"step\": { \"file\": \"s/a.wav\", \"channel\": \"feet\", \"cooldownMs\": 100 }\r\n"));
    CHECK(fs::is_symlink(file("bank.json")));
    CHECK(fs::status(file("real.json")).permissions() == fs::perms{0640});
    CHECK(trimBecomes("pièce", -3));
}

TEST_CASE_FIXTURE(Studio, "a save that cannot be whole touches nothing") {
    game.must(defining("hum"));
    must({"tweak", "hum", "--ref-distance", "9"});
    std::string text = "{}";
    std::string cause;
    SUBCASE("the bank is broken") {
        text = "{";
        cause = "ends too soon";
    }
    SUBCASE("the result would be") {
        text = R"({"cues":{"hum":{"spec":{"freq":1,"durationMs":1},"spatial":{"maxDistance":2}}}})";
        cause = "maxDistance";
    }
    SUBCASE("a cue has no sound yet") {
        must({"tweak", "later", "--ahead", "--pitch", "1"});
        cause = "\"later\" is not in the bank";
    }
    writeText(file("bank.json"), text);
    const Finished saved = cuectl({"tweak", "--save", "bank.json", "--revert"});
    CHECK(saved.status == 1);
    CHECK_MESSAGE(has(saved.err, cause), saved.err);
    CHECK(readText(file("bank.json")) == text);
    CHECK(has(must({"tweak"}), "hum"));
}

TEST_CASE_FIXTURE(Studio, "why gives each play's level, or its reason") {
    const auto explains = [&](const std::string& cue, const std::string& words) {
        listen(60);
        const std::string out = must({"why", cue});
        CHECK_MESSAGE(has(out, words), out);
    };
    const auto play = [&](const std::string& cue, const std::string& options, const std::string& fields,
                          int times = 1) {
        game.must(defining(cue, options));
        const std::string request = R"({"op":"play","cue":")" + cue + '"' + fields + '}';
        while (times-- > 0) game.must(request);
    };
    play("plain", R"({"gainDb":-12})", "");
    explains("plain", "heard at -18 dB");
    play("far", R"({"spatial":{"cull":true,"maxDistance":10}})", R"(,"at":[40,0,0])");
    explains("far", "not heard: it was too far away  on sfx, 40 away");
    play("rapid", R"({"cooldownMs":60000})", "", 2);
    explains("rapid", "not heard: the cue was cooling down");
    play("single", R"({"maxInstances":1})", "", 2);
    explains("single", "stolen");
    game.must(R"({"op":"configure","ducking":[{"channel":"low","by":"sfx","depthDb":90,"attackMs":1}]})");
    listen(60);
    play("under", R"({"channel":"low"})", "");
    explains("under", "not heard: it was ducked");
    game.must(R"({"op":"setMuted","muted":true})");
    play("quiet", "{}", "");
    explains("quiet", "not heard: it was muted");
    game.request(R"({"op":"play","cue":"plian"})");
    explains("plian", R"(not loaded: no cue named "plian"; did you mean "plain"?)");
    explains("plian", "not heard: the cue was not loaded");
}

TEST_CASE_FIXTURE(Studio, "a cue is auditioned with its tweak, unknown to the muted game") {
    writeTone("hum.wav", 100);
    game.must(R"({"op":"load","cue":"hum","path":"hum.wav"})");
    game.must(R"({"op":"setMuted","muted":true})");
    must({"tweak", "hum", "--gain-db", "-6"});
    game.must(R"({"op":"sync"})");
    game.backlog().clear();
    must({"audition", "hum"});
    game.must(R"({"op":"sync"})");
    CHECK(game.backlog().empty());
    CHECK(has(cuectl({"audition", "hmu"}).err, R"(did you mean "hum"?)"));
    const Audio heard = daemon.captured();
    CHECK(peak(heard) == doctest::Approx(0.2506).epsilon(0.01));
    const auto sounding = framesAbove(heard.left(), 1e-3);
    CHECK(static_cast<double>(sounding.back() - sounding.front()) == doctest::Approx(4800).epsilon(0.01));
}

TEST_CASE_FIXTURE(Studio, "an orbit passes the right ear, then the left") {
    writeSound(file("hiss.wav"), {.channels = {noise(0.1, 4800)}});
    must({"audition", "hiss.wav", "--orbit", "--turn", "1.5s"});
    const Audio heard = daemon.captured();
    std::vector<double> leanDb;
    for (std::size_t at = 0; at + 2400 <= heard.frames(); at += 2400)
        leanDb.push_back(decibels((rms(heard.right().subspan(at, 2400)) + 1e-3) /
                                  (rms(heard.left().subspan(at, 2400)) + 1e-3)));
    const auto [left, right] = std::ranges::minmax_element(leanDb);
    CHECK(*right > 6);
    CHECK(*left < -6);
    CHECK(right < left);
}

TEST_CASE_FIXTURE(Studio, "Ctrl-C ends a looping audition, and leaves nothing playing") {
    writeTone("hum.wav", 100);
    Process audition{{cuectlProgram, "audition", "hum.wav", "--loop"}, daemon.launch()};
    REQUIRE(eventually([&] {
        const auto status = game.must(R"({"op":"status"})").as<protocol::Status>();
        return std::ranges::count(status.stages, 1, &protocol::StageStatus::voices) == 1;
    }));
    audition.signal(SIGINT);
    CHECK(audition.wait() == 0);
    CHECK(peak(ending(50)) == 0);
}

}  // namespace
}  // namespace cued::test
