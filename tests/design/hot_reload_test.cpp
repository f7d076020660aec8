#include <doctest/doctest.h>

#include <algorithm>
#include <fstream>

#include "tests/design/studio.hpp"

namespace cued::test {
namespace {

namespace fs = std::filesystem;

std::string humBank(const std::string& more) {
    return R"({"cues": {"hum": {"file": "sounds/hum é.wav")" + more + "}}}";
}

// The game loops a 100 Hz file from a bank.
struct Humming : Studio {
    explicit Humming(Arguments arguments = {}) : Studio{std::move(arguments)} {
        writeTone(hum, 100);
        writeText(file("bank.json"), humBank(""));
        game.must(R"({"op":"loadBank","path":"bank.json"})");
        game.must(R"({"op":"loop","cue":"hum"})");
        listen(50);
        game.backlog().clear();
    }

    // Tones of up to 130 Hz at half scale step by 0.0085.
    void checkEndsAs(double hz, double gain) {
        const Audio last = ending(200);
        CHECK(frequency(last.left()) == doctest::Approx(hz).epsilon(0.005));
        CHECK(peak(last) == doctest::Approx(gain).epsilon(0.01));
        CHECK(std::ranges::count(game.backlog(), "cue:stopped", &Line::event) == 0);
        CHECK(maxStep(daemon.captured()) < 0.01);
    }

    std::string complaint() { return std::string{game.event("asset:failed")["reason"].string()}; }

    std::size_t watchedFolders() {
        std::size_t count = 0;
        for (const auto& info :
             fs::directory_iterator{"/proc/" + std::to_string(daemon.process().pid()) + "/fdinfo"}) {
            std::ifstream in{info.path()};
            for (std::string line; std::getline(in, line);) count += line.starts_with("inotify wd") ? 1 : 0;
        }
        return count;
    }

    const fs::path hum = "sounds/hum é.wav";
};

TEST_CASE_FIXTURE(Humming, "an exported sound swaps into its running loop without a click") {
    SUBCASE("written in place") {
        writeTone(hum, 130);
    }
    SUBCASE("renamed into place") {
        writeTone("draft.wav", 130);
        fs::rename(file("draft.wav"), file(hum));
    }
    SUBCASE("with its whole folder replaced") {
        writeTone("next/hum é.wav", 130);
        fs::remove_all(file("sounds"));
        fs::rename(file("next"), file("sounds"));
    }
    SUBCASE("through a link") {
        writeTone("elsewhere/real.wav", 110);
        fs::remove(file(hum));
        fs::create_symlink(file("elsewhere/real.wav"), file(hum));
        game.event("asset:loaded");
        writeTone("elsewhere/real.wav", 130);
    }
    game.event("asset:loaded");
    checkEndsAs(130, 0.5);
}

TEST_CASE_FIXTURE(Humming, "a half-written sound is not heard") {
    writeTone("next.wav", 130);
    const std::string bytes = readText(file("next.wav"));
    std::ofstream out{file(hum), std::ios::binary};
    out << bytes.substr(0, bytes.size() / 2) << std::flush;
    SUBCASE("while its writer has it open") {
        listen(200);
        CHECK(game.backlog().empty());
        out << bytes.substr(bytes.size() / 2);
        out.close();
        game.event("asset:loaded");
        checkEndsAs(130, 0.5);
    }
    SUBCASE("if its writer gives up") {
        out.close();
        const std::string reason = complaint();
        CHECK(has(must({"why", "hum"}), reason));
        checkEndsAs(100, 0.5);
    }
}

TEST_CASE_FIXTURE(Humming, "a broken bank changes nothing and says why, and its next save is heard") {
    writeText(file("bank.json"), humBank(",\n\"gainDb\": -6, \"pich\": 1"));
    CHECK(complaint() == R"(bank.json:2: cues.hum.pich: is unknown; did you mean "pitch"?)");
    CHECK(cue("hum")->options.gainDb == 0);
    writeText(file("bank.json.new"), humBank(R"(, "gainDb": -6)"));
    fs::rename(file("bank.json.new"), file("bank.json"));
    REQUIRE(trimBecomes("hum", -6));
    checkEndsAs(100, 0.2506);
}

TEST_CASE_FIXTURE(Humming, "a bank that was saved before its sound is applied once the sound is good") {
    writeText(file("bank.json"), humBank(R"(, "gainDb": -6}, "bell": {"file": "new/bell.wav")"));
    CHECK(has(complaint(), "does not exist"));
    create_directory(file("new"));
    writeText(file("new/bell.wav"), "not a sound");
    game.event("asset:failed");
    CHECK(cue("hum")->options.gainDb == 0);
    writeTone("new/bell.wav", 440);
    CHECK(trimBecomes("hum", -6));
    CHECK(cue("bell"));
}

TEST_CASE_FIXTURE(Humming, "a sound is still watched after its bank has been applied again") {
    writeText(file("bank.json"), humBank(R"(, "gainDb": -6)"));
    REQUIRE(trimBecomes("hum", -6));
    game.backlog().clear();
    writeTone(hum, 130);
    game.event("asset:loaded");
    checkEndsAs(130, 0.2506);
}

TEST_CASE_FIXTURE(Humming, "a bank and its sounds are watched again after a crash") {
    daemon.kill();
    daemon.start();
    Connection again = daemon.connect();
    again.must(R"({"op":"hello","stage":"game"})");
    REQUIRE(eventually([&] { return watchedFolders() == 2; }));
    writeText(file("bank.json"), humBank(R"(, "gainDb": -6)"));
    again.event("stage:changed");
    CHECK(again.must(R"({"op":"cues"})").as<protocol::CueList>().cues.at(0).second.options.gainDb == -6);
}

TEST_CASE_FIXTURE(Humming, "watches end with their cues and their stage") {
    const auto watches = [&](std::size_t folders) {
        return eventually([&] { return watchedFolders() == folders; });
    };
    CHECK(watches(2));
    writeTone("a/a.wav", 100);
    writeTone("b/b.wav", 100);
    game.must(R"({"op":"load","cue":"a","path":"a/a.wav"})");
    game.must(R"({"op":"load","cue":"b","path":"b/b.wav"})");
    CHECK(watches(4));
    game.must(R"({"op":"unload","cue":"a"})");
    CHECK(watches(3));
    game.must(R"({"op":"define","cue":"b","spec":{"freq":100,"durationMs":10}})");
    CHECK(watches(2));
    game.must(R"({"op":"destroy"})");
    CHECK(watches(0));
}

TEST_CASE_FIXTURE(Studio, "loadBank keeps its place among a connection's requests, and refuses by name") {
    writeText(file("bank.json"), R"({"cues": {"beep": {"spec": {"freq": 100, "durationMs": 10}}}})");
    game.sendBytes("{\"op\":\"loadBank\",\"path\":\"bank.json\"}\n{\"op\":\"sync\",\"id\":1}\n");
    Line first = game.next().value();
    while (!first.has("ok")) first = game.next().value();
    CHECK(first.text() == R"({"id":1,"ok":true})");
    CHECK(game.request(R"({"op":"play","cue":"beep"})").ok());

    CHECK(game.request(R"({"op":"loadBank","path":"../bank.json"})").code() == "bad-path");
    CHECK(has(game.request(R"({"op":"loadBank","path":"bank.jsn"})").message(),
              R"(did you mean "bank.json"?)"));
    writeText(file("bad.wav"), "not a sound");
    writeText(file("bad.json"),
              R"({"cues": {"x": {"spec": {"freq": 1, "durationMs": 1}}, "y": {"file": "bad.wav"}}})");
    const Line refusal = game.request(R"({"op":"loadBank","path":"bad.json"})");
    CHECK(refusal.code() == "load-failed");
    CHECK(refusal["op"].string() == "loadBank");
    CHECK_FALSE(cue("x"));
}

TEST_CASE("a recording holds a bank's reloads, and names a sound that has changed since") {
    Humming studio{{"--record", "session.log"}};
    writeText(studio.file("bank.json"), humBank(R"(, "gainDb": -6)"));
    REQUIRE(studio.trimBecomes("hum", -6));
    studio.listen(100);
    const Audio live = studio.daemon.captured();
    studio.must({"replay", "session.log", "--wav", "again.wav"});
    CHECK(peak(live) > 0.4);
    CHECK((readSound(studio.file("again.wav")) == live));

    studio.writeTone(studio.hum, 130);
    CHECK(has(studio.cuectl({"replay", "session.log"}).err, "hum é.wav"));
}

}  // namespace
}  // namespace cued::test
