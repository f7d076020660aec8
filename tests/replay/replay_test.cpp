#include <malloc.h>

#include "server/replay/player.hpp"
#include "tests/replay/logs.hpp"
#include "tests/support/terminal.hpp"

namespace cued::test {
namespace {

const std::string loadImpulse = R"({"op":"load","cue":"tick","path":"tick.wav"})"
                                "\n";

void writeImpulse(const std::filesystem::path& path) {
    Samples samples(10);
    samples[0] = 0.5F;
    writeSound(path, {{samples}});
}

}  // namespace

TEST_CASE("a sound begins on its line's very frame, whatever the block") {
    const Workshop shop;
    writeImpulse(shop / "tick.wav");
    const std::string log = loadImpulse + R"({"op":"play","cue":"tick"}
{"frame":1001,"op":"tick"}
{"op":"play","cue":"tick"}
{"ms":100,"op":"play","cue":"tick","client":2}
{"frame":5003,"op":"end"})";
    for (const char* block : {"32", "96", "256"}) {
        const Audio audio = shop.render(log, {"--block", block});
        CHECK(audio.frames() == 5003);
        CHECK((framesAbove(audio.left(), 0) == std::vector<std::size_t>{0, 1001, 4800}));
        CHECK(audio.right()[1001] == 0.5F);
    }
    const auto played = eventsNamed(readText(shop / "events.jsonl"), "cue:played");
    REQUIRE(played.size() == 3);
    CHECK(played[1]["frame"].number() == 1001);
}

TEST_CASE("a log with no end lasts for its one-shots, or a second more for its loops") {
    const Workshop shop;
    CHECK(shop.render(jump + R"({"ms":100,"op":"play","cue":"jump"})").frames() == 14'400);
    CHECK(shop.render(tone + R"({"ms":100,"op":"loop","cue":"tone"})").frames() == 52'800);
    CHECK(shop.render(tone + R"({"op":"play","cue":"tone"}
{"ms":100,"op":"set","all":true,"paused":true})")
              .frames() < 7'200);
    CHECK(shop.render(jump + R"({"op":"play","cue":"jump","delayMs":300})").frames() == 24'000);
    CHECK(shop.render("").frames() == 0);
}

TEST_CASE("a fade that can never end does not keep the render going") {
    const Workshop shop;
    const Audio audio = shop.render(tone + R"({"op":"loop","cue":"tone"}
{"op":"tick","timeScale":0}
{"ms":100,"op":"fade","cue":"tone","to":0,"durationMs":100,"stop":true})");
    CHECK(audio.frames() <= 52'800);
}

TEST_CASE("a log gives the same result however it was saved") {
    const Workshop shop;
    const std::string clean = "{\"log\":1,\"seed\":7}\n" + replaced(jump, "jump", "saut é") +
                              "{\"ms\":10,\"op\":\"play\",\"cue\":\"saut é\"}\n{\"ms\":90,\"op\":\"end\"}\n";
    const Audio expected = shop.render(clean);
    const std::string events = readText(shop / "events.jsonl");
    REQUIRE(peak(expected) > 0.4);
    for (const std::string& variant :
         {replaced(clean, "\n", "\r\n"), "\xEF\xBB\xBF" + clean, clean.substr(0, clean.size() - 1),
          "\n \t\r\n// why\n" + replaced(clean, "\n", " // so\n\n  ")}) {
        CHECK((shop.render(variant) == expected));
        CHECK(readText(shop / "events.jsonl") == events);
    }
}

TEST_CASE("a refused line is named by its number, and the replay goes on") {
    const Workshop shop;
    const Finished finished = shop.replay(jump + R"(
{"ms":50,"op":"play","cue":"jmup"}
{"op":"play",
{"ms":20,"op":"play","cue":"jump"}
{"ms":1.7e12,"op":"play","cue":"jump"}
{"op":"quit"}
{"ms":60,"op":"play","cue":"jump"})",
                                          {"--wav", "out.wav", "--events", "-"});
    CHECK(finished.status == 1);
    CHECK_HAS(finished.err, "log.jsonl:3: at 0.05 s: no cue named \"jmup\"");
    CHECK_HAS(finished.err, "log.jsonl:4: at 0.05 s: parse error at column");
    CHECK_HAS(finished.err, "log.jsonl:5: at 0.05 s: time goes backwards");
    CHECK_HAS(finished.err, "log.jsonl:6: at 0.05 s: field \"ms\"");
    CHECK_HAS(finished.err, "log.jsonl:7: at 0.05 s: \"quit\" acts on a daemon");
    const auto refusals = eventsNamed(finished.out, "");
    REQUIRE(refusals.size() == 5);
    CHECK(refusals[0].code() == "unknown-cue");
    CHECK(refusals[0]["frame"].number() == 2400);
    CHECK(framesAbove(readSound(shop / "out.wav").left(), 0).front() == 2881);
}

TEST_CASE("what cannot be read or written is bad usage, and costs no file") {
    const Workshop shop;
    shop.write("kept.wav", "precious");
    writeImpulse(shop / "tick.wav");
    shop.write("newer.jsonl", R"({"log":2,"other":true})");
    shop.write("log.jsonl", jump);
    const std::pair<Arguments, std::string> cases[] = {
        {{"replay", "absent.jsonl", "--wav", "kept.wav"}, "No such file"},
        {{"replay", "."}, "Is a directory"},
        {{"replay", "tick.wav"}, "not UTF-8 text"},
        {{"replay", "newer.jsonl"}, "version 1, not 2"},
        {{"replay", "log.jsonl", "--wav", "./log.jsonl"}, "would overwrite the log"},
        {{"replay", "log.jsonl", "--events", "/dev/full"}, "No space left"},
        {{"replay", "log.jsonl", "--block", "100"}, "--block"},
        {{"replay", "log.jsonl", "--hrtf", "absent.sofa"}, "absent.sofa"},
    };
    for (const auto& [arguments, cause] : cases) {
        const Finished finished = shop.cuectl(arguments);
        CHECK(finished.status == 2);
        CHECK_HAS(finished.err, cause);
    }
    CHECK(readText(shop / "kept.wav") == "precious");
    CHECK(readText(shop / "log.jsonl") == jump);
}

TEST_CASE("the flags take the place of the header's seed, rate and speakers") {
    const Workshop shop;
    const std::string scene =
        R"({"op":"define","cue":"a","spec":{"freq":440,"durationMs":99},"options":{"pitchVariation":6}}
{"op":"play","cue":"a"}
{"frame":2400,"op":"end"})";
    const std::string log = "{\"log\":1,\"rate\":24000,\"seed\":18446744073709551615}\n" + scene;
    const Audio own = shop.render(log);
    CHECK(own.rate == 24'000);
    CHECK((shop.render(scene, {"--seed", "18446744073709551615", "--rate", "24000"}) == own));
    CHECK((shop.render(log, {"--seed", "18446744073709551614"}) != own));
    CHECK(shop.render(log, {"--rate", "48000"}).frames() == 4800);
    CHECK(shop.render(log, {"--speakers", "5.1"}).channels.size() == 6);
}

TEST_CASE("memory does not grow with the length of a log") {
    struct HeapWatcher final : replay::Observer {
        void onBlock(const engine::Engine& engine, double /*shareOfLog*/) override {
            const auto heap = mallinfo2();
            std::size_t& highest = engine.rendered() < 48'000 ? early : late;
            highest = std::max(highest, heap.uordblks + heap.hblkhd);
        }
        std::size_t early = 0;
        std::size_t late = 0;
    } watcher;
    const Workshop shop;
    std::string log = tone + jump + R"({"op":"loop","cue":"tone"})";
    for (int ms = 0; ms < 20'000; ms += 10) {
        log += "\n{\"ms\":" + std::to_string(ms) + R"(,"op":"place","cue":"tone","at":[1,0,)" +
               std::to_string(ms % 7) + "]}\n" + R"({"op":"play","cue":"jump","voice":)" +
               std::to_string(ms + 1) + '}';
    }
    shop.write("log.jsonl", log);
    CHECK(replay::play(shop / "log.jsonl", {}, std::array<replay::Observer*, 1>{&watcher}).refusals.empty());
    CHECK(watcher.late < watcher.early + 30'000);
}

TEST_CASE("a long render shows its progress on a terminal") {
    const Workshop shop;
    shop.write("log.jsonl", tone + R"({"op":"loop","cue":"tone"}
{"ms":1e9,"op":"end"})");
    Terminal terminal{{cuectlProgram, "replay", shop / "log.jsonl"}};
    CHECK(terminal.shows(" rendered"));
    terminal.press("C-c");
}

TEST_CASE("assets are found from the log's folder, or from --asset-root") {
    const Workshop shop;
    shop.write("logs/a.jsonl", loadImpulse + R"({"op":"play","cue":"tick"})");
    const Finished missing = shop.cuectl({"replay", "logs/a.jsonl"});
    CHECK(missing.status == 1);
    CHECK_HAS(missing.err, "tick.wav");
    writeImpulse(shop / "tick.wav");
    CHECK(shop.cuectl({"replay", "logs/a.jsonl", "--asset-root", "."}).status == 0);
    std::filesystem::rename(shop / "tick.wav", shop / "logs/tick.wav");
    CHECK(shop.cuectl({"replay", "logs/a.jsonl"}).status == 0);
}

TEST_CASE("a bundle replays with its bank and sounds gone from where they were") {
    const Workshop shop;
    shop.write("game/sfx/bank.json", R"({"version":1,"cues":{"tock":{"file":"tock.wav"}}})");
    shop.write("game/tests/a.jsonl", R"(// kept
{"op":"hello","assetRoot":"../sfx"}
{"op":"loadBank","path":"bank.json"}
{"op":"batch","ops":[{"op":"load","cue":"tick","path":"tick.wav","root":"../other"}]}
{"ms":1,"op":"play","cue":"tick"}
{"ms":2,"op":"play","cue":"tock"})");
    shop.write("game/other/unused.wav", "");
    writeImpulse(shop / "game/sfx/tock.wav");
    writeImpulse(shop / "game/other/tick.wav");
    const Finished bundled = shop.cuectl({"bundle", "game/tests/a.jsonl", "out"});
    REQUIRE_STATUS(bundled, 0);
    CHECK(shop.cuectl({"bundle", "game/tests/a.jsonl", "out"}).status == 2);
    std::filesystem::remove_all(shop / "game");
    std::filesystem::rename(shop / "out", shop / "moved");

    const Finished replayed = shop.cuectl({"replay", "moved/a.jsonl", "--wav", "out.wav"});
    REQUIRE_STATUS(replayed, 0);
    CHECK((framesAbove(readSound(shop / "out.wav").left(), 0) == std::vector<std::size_t>{48, 96}));
    CHECK_HAS(readText(shop / "moved/a.jsonl"), "// kept");
    CHECK(!std::filesystem::exists(shop / "moved/assets/other/unused.wav"));
}

}  // namespace cued::test
