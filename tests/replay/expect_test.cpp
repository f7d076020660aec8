#include <map>

#include "tests/replay/logs.hpp"

namespace cued::test {
namespace {

std::string expectLine(const std::string& members) {
    return "{\"op\":\"expect\"," + members + "}\n";
}

// The expectation is line 1. It must hold of `good`, and fail on `bad` with this message.
void checkBothWays(const std::string& members, const std::string& good, const std::string& bad,
                   const std::string& message) {
    CAPTURE(members);
    const Workshop shop;
    writeSound(shop / "cut.wav", {{sine(100, 0.5, 4920)}});
    const std::string opening = expectLine(members) + tone + jump;
    const Finished passed = shop.test(opening + good);
    REQUIRE_STATUS(passed, 0);
    const Finished failed = shop.test(opening + bad);
    CHECK(failed.status == 1);
    CHECK_HAS(failed.out, "log.jsonl:1: " + message);
}

std::string at(int ms, const std::string& members) {
    return "{\"ms\":" + std::to_string(ms) + ',' + members + "}\n";
}

std::string jumpAt(int ms, const std::string& more = "") {
    return at(ms, R"("op":"play","cue":"jump")" + more);
}

std::string toneAt(int ms, const std::string& more = "") {
    return at(ms, R"("op":"loop","cue":"tone")" + more);
}

}  // namespace

TEST_CASE("an event is expected to happen, never to, or a number of times") {
    checkBothWays(
        R"("that":"event","event":"cue:played","cue":"jump","fromMs":3200,"toMs":3300)", jumpAt(3200),
        jumpAt(3300),
        "at 3.2 s, cue \"jump\": expected cue:played at least once between 3.2 s and 3.3 s, but it did not "
        "happen; the nearest outside that is at 3.3 s");
    checkBothWays(R"("that":"event","event":"cue:skipped","reason":"muted","count":0)", jumpAt(100),
                  at(0, R"("op":"setMuted","muted":true)") + jumpAt(0),
                  "at 0 s: expected no cue:skipped (muted), but it happened once");
    const std::string twice = R"("that":"event","event":"cue:played","count":2)";
    checkBothWays(twice, jumpAt(0) + jumpAt(50), jumpAt(0) + jumpAt(50) + jumpAt(70),
                  "at 0.07 s: expected cue:played 2 times, but it happened 3 times");
    checkBothWays(twice, jumpAt(0) + jumpAt(50), jumpAt(0),
                  "at 0 s: expected cue:played 2 times, but it happened once");
}

TEST_CASE("a cue that is played is not always heard") {
    const std::string heard = R"("that":"heard","cue":"jump","ms":100,"toMs":200)";
    const std::string failure =
        "at 0.1 s, cue \"jump\": expected to hear it (a peak of at least -60 dB) between 0.1 s and 0.2 s, "
        "but ";
    const std::string masked = toneAt(0) + jumpAt(100);
    checkBothWays(heard, masked, toneAt(0) + jumpAt(200), failure + "it was not played");
    checkBothWays(heard, masked, at(0, R"("op":"setMuted","muted":true)") + jumpAt(150),
                  failure + "it was skipped: muted");
    checkBothWays(heard, masked,
                  toneAt(0) + jumpAt(100, R"(,"at":[50,0,0],"spatial":{"maxDistance":10,"cull":true})"),
                  failure + "it was played without a sound");
    checkBothWays(R"("that":"unheard","cue":"jump","toMs":100)", masked, jumpAt(99),
                  "at 0.099 s, cue \"jump\": expected not to hear it");
}

TEST_CASE("silence, levels and loudness are measured") {
    checkBothWays(R"("that":"silence","fromMs":300,"toMs":900)", jumpAt(0), jumpAt(0) + jumpAt(600),
                  "at 0.6 s: expected silence");
    checkBothWays(R"("that":"level","minDb":-9.1,"maxDb":-9)", toneAt(0), toneAt(0, R"(,"volume":0.5)"),
                  "at 0 s: expected a level of -9.1 to -9 dB, but it is -15.1 dB");
    checkBothWays(R"("that":"level","cue":"tone","minDb":-9.1,"maxDb":-9)",
                  toneAt(0) + jumpAt(0, R"(,"volume":0.5)"),
                  at(0, R"("op":"configure","masterVolume":0.1)") + toneAt(0),
                  "at 0 s, cue \"tone\": expected a level of -9.1 to -9 dB, but it is -29.0 dB");
    checkBothWays(R"("that":"peak","maxDb":-10)", toneAt(0, R"(,"volume":0.5)"), toneAt(0),
                  "at 0.001 s: expected a peak of at most -10 dB, but it peaks at -6.0 dB");
    // By EBU R 128, a 1 kHz sine on both sides is as many LUFS as its peak is dB.
    const std::string reference =
        at(0, R"("op":"define","cue":"tone","spec":{"freq":1000,"durationMs":9,"gain":0.1})");
    checkBothWays(R"("that":"loudness","minLufs":-20.2,"maxLufs":-19.8)", reference + toneAt(0),
                  reference + toneAt(0, R"(,"volume":0.1)"),
                  "at 0 s: expected a loudness of -20.2 to -19.8 LUFS, but it is -40.0 LUFS");
}

TEST_CASE("the louder side is that of the mix, or of one cue") {
    checkBothWays(R"("that":"louder","side":"right")", jumpAt(0, R"(,"at":[2,0,0])"),
                  jumpAt(0, R"(,"at":[-2,0,0])"), "at 0 s: expected the right to be louder");
    checkBothWays(R"("that":"louder","side":"left","cue":"jump")",
                  toneAt(0, R"(,"pan":1)") + jumpAt(0, R"(,"at":[-2,0,0])"),
                  toneAt(0, R"(,"pan":-1)") + jumpAt(0),
                  "at 0 s, cue \"jump\": expected the left to be louder");
}

TEST_CASE("a file that ends on a crest clicks, and a square wave or a stop does not") {
    const std::string cut = at(0, R"("op":"load","cue":"cut","path":"cut.wav")") +
                            at(100, R"("op":"play","cue":"cut")") + at(400, R"("op":"end")");
    const std::string stopped = toneAt(0) + at(102, R"("op":"stop","cue":"tone")");
    const std::string square =
        at(200, R"("op":"define","cue":"jump","spec":{"wave":"square","freq":60,"durationMs":900})") +
        jumpAt(200);
    checkBothWays(R"("that":"noClick")", stopped + square, cut,
                  "at 0.203 s: expected no click, but the output steps by 0.5");
    checkBothWays(R"("that":"noClick","maxStep":0.01)", stopped, jumpAt(0),
                  "at 0 s: expected no step between samples above 0.01");
}

TEST_CASE("limiting, too many voices and loops left running are caught") {
    checkBothWays(R"("that":"noLimiting")", jumpAt(0), jumpAt(160) + jumpAt(160) + jumpAt(160),
                  "at 0.16 s: expected no limiting, but the mix overloads");
    checkBothWays(R"("that":"voices","cue":"jump","max":2)",
                  toneAt(0) + jumpAt(0) + jumpAt(100) + jumpAt(200), jumpAt(0) + jumpAt(100) + jumpAt(150),
                  "at 0.15 s, cue \"jump\": expected at most 2 voices at once, but there are up to 3");
    const std::string end = at(500, R"("op":"end")");
    checkBothWays(R"("that":"noLoops")", toneAt(0) + at(490, R"("op":"stop","cue":"tone")") + end,
                  toneAt(0) + jumpAt(0, R"(,"voice":1,"loop":true)") + end,
                  "at 0.5 s: expected no loop left running, but 2 are: \"jump\", \"tone\"");
    const auto stoppedAt = [](int ms) { return toneAt(0) + at(ms, R"("op":"stop","cue":"tone")"); };
    checkBothWays(R"("that":"noLoops","toMs":300)", stoppedAt(200), stoppedAt(400),
                  "at 0.3 s: expected no loop left running");
}

TEST_CASE("an expectation that could not fail is itself a failure") {
    const Workshop shop;
    const std::pair<std::string, std::string> cases[] = {
        {R"("that":"unheard","cue":"jmup")", "declares no such cue"},
        {R"("that":"event","event":"cue:played","cue":"jmup","count":0)", "declares no such cue"},
        {R"("that":"voices","stage":"other","max":0)", "no such stage"},
        {R"("that":"event","event":"cue:plaid","count":0)", "did you mean \"cue:played\""},
        {R"("that":"event","event":"cue:skipped","reason":"mute","count":0)", "never has the reason"},
        {R"("that":"event","event":"cue:played","voice":1,"count":0)", "has no \"voice\""},
        {R"("that":"voices","cue":"jmup","max":0)", "declares no such cue"},
        {R"("that":"event","event":"cue:played","stage":"other","count":0)", "no such stage"},
        {R"("that":"unheard","cue":"jump","stage":"other")", "declares no such cue"},
        {R"("that":"silence","fromMs":300,"toMs":501)", "the log ends before that, at 0.5 s"},
        {R"("that":"event","event":"cue:skipped","count":0,"toMs":900)", "ends before that, at 0.5 s"},
        {R"("that":"silence","fromMs":900)", "the log ends before that"},
        {R"("that":"silence","fromMs":400,"toMs":300)", "must come after"},
        {R"("that":"silence","minDb":-3)", "does not take \"minDb\""},
        {R"("that":"level")", "needs \"minDb\" or \"maxDb\""},
    };
    for (const auto& [members, cause] : cases) {
        const Finished finished =
            shop.test(jump + jumpAt(0) + at(500, R"("op":"end")") + expectLine(members));
        CHECK(finished.status == 1);
        CHECK_HAS(finished.out, "log.jsonl:4: ");
        CHECK_HAS(finished.out, cause);
    }
    const Finished idle = shop.test(jump + jumpAt(0));
    CHECK(idle.status == 1);
    CHECK_HAS(idle.out, "nothing to check");
    CHECK(shop.test("", {"--update"}).status == 1);
}

TEST_CASE("a baseline says which sound is missing or changed, and when") {
    const Workshop shop;
    const std::string log =
        tone + jump + toneAt(0, R"(,"volume":0.5)") + jumpAt(1000) + jumpAt(3200) + at(4000, R"("op":"end")");
    REQUIRE(shop.test(log, {"--update"}).status == 0);
    CHECK(readText(shop / "log.baseline").size() < 1500);
    for (const Arguments& flags : {Arguments{}, {"--block", "64"}}) {
        const Finished same = shop.test(log, flags);
        REQUIRE_STATUS(same, 0);
    }
    CHECK(shop.test(replaced(log, R"("volume":0.5)", R"("volume":0.52)")).status == 0);

    const std::array<std::string, 3> changes[] = {
        {jumpAt(3200), "",
         "log.jsonl:4: at 3.2 s, cue \"jump\": expected cue:played {\"gain\":0.5}, but it is missing"},
        {jumpAt(3200), jumpAt(3200, R"(,"volume":0)"),
         "log.jsonl:5: at 3.2 s, cue \"jump\": expected -18.3 dB, but the sound is missing"},
        {jumpAt(1000), jumpAt(1000, R"(,"volume":0.5)"),
         "log.jsonl:4: at 1 s, cue \"jump\": expected -18.3 dB, but it is -24.4 dB"},
        {jumpAt(1000), jumpAt(1000, R"(,"pan":0.8)"), "at 1 s, cue \"jump\": expected"},
        {jumpAt(1000), jumpAt(1030), "at 1.03 s, cue \"jump\": expected no cue:played"},
        {"880", "932", "at 1 s, cue \"jump\": expected a tone of 879 Hz, but it is 930 Hz"},
        {jumpAt(1000), jumpAt(1000, R"(,"lowpassHz":200)"), "at 1 s: in the mix, expected"},
    };
    for (const auto& [from, to, message] : changes) {
        const Finished changed = shop.test(replaced(log, from, to));
        CHECK(changed.status == 1);
        CHECK_HAS(changed.out, message);
    }
}

TEST_CASE("an update keeps a baseline's tolerance, mends a damaged one, and never follows a failing log") {
    const Workshop shop;
    const std::string log = jump + jumpAt(0);
    REQUIRE(shop.test(log, {"--update"}).status == 0);
    const std::string lenient = replaced(readText(shop / "log.baseline"), R"("db":1,)", R"("db":4,)");
    shop.write("log.baseline", "\xEF\xBB\xBF" + replaced(lenient, "\n", "\r\n"));
    CHECK(shop.test(jump + jumpAt(0, R"(,"volume":0.7)")).status == 0);
    CHECK(shop.test(log, {"--update"}).status == 0);
    CHECK(shop.test(jumpAt(0), {"--update"}).status == 1);
    CHECK(readText(shop / "log.baseline") == lenient);

    shop.write("log.baseline", "<<<<<<< HEAD\n" + lenient);
    const Finished damaged = shop.test(log);
    CHECK(damaged.status == 2);
    CHECK_HAS(damaged.out, "log.baseline:1: ");
    CHECK(shop.test(log, {"--update"}).status == 0);
    CHECK(shop.test(log).status == 0);
}

TEST_CASE("an update writes through a link, and leaves a read-only baseline alone") {
    const Workshop shop;
    shop.write("kept", "stale");
    std::filesystem::create_symlink("kept", shop / "log.baseline");
    REQUIRE(shop.test(jump + jumpAt(0), {"--update"}).status == 0);
    const std::string written = readText(shop / "kept");
    CHECK(written.starts_with(R"({"baseline":1)"));

    std::filesystem::permissions(shop / "kept", std::filesystem::perms::owner_read);
    const Finished refused = shop.test(jump + jumpAt(500), {"--update"});
    CHECK(refused.status == 2);
    CHECK_HAS(refused.out + refused.err, "is read-only");
    CHECK(readText(shop / "log.baseline") == written);
}

TEST_CASE("diff tells identical logs from alike ones, and from different ones") {
    const Workshop shop;
    shop.write("a.jsonl", jump + jumpAt(500));
    const auto diffWith = [&](const std::string& log) {
        shop.write("b.jsonl", log);
        return shop.cuectl({"diff", "a.jsonl", "b.jsonl"});
    };
    const Finished same = diffWith(tone + jump + jumpAt(500));
    CHECK(same.status == 0);
    CHECK_HAS(same.out, "the same samples");
    const Finished alike = diffWith(jump + jumpAt(500, R"(,"volume":0.99)"));
    CHECK(alike.status == 0);
    CHECK_HAS(alike.out, "not identical");
    const Finished refused = diffWith(jump + jumpAt(500) + at(500, R"("op":"plya")"));
    CHECK(refused.status == 1);
    CHECK_HAS(refused.out, "the same samples");
    shop.write("gone.jsonl", at(0, R"("op":"load","cue":"gone","path":"gone.wav")"));
    CHECK(shop.cuectl({"diff", "gone.jsonl", "gone.jsonl"}).status == 1);
    const Finished different = diffWith(jump + jumpAt(500) + jumpAt(900));
    CHECK(different.status == 1);
    CHECK_HAS(different.out, "b.jsonl:3: at 0.9 s, cue \"jump\": expected no cue:played");
}

TEST_CASE("linked folders are searched, once each") {
    const Workshop shop;
    const std::string heard = expectLine(R"("that":"heard","cue":"jump")") + jump;
    shop.write("logs/good.jsonl", heard + jumpAt(0));
    shop.write("elsewhere/bad.jsonl", heard);
    std::filesystem::create_directory_symlink("../elsewhere", shop / "logs/linked");
    std::filesystem::create_directory_symlink("../logs", shop / "elsewhere/back");
    std::filesystem::create_directory_symlink("knot", shop / "logs/knot");
    const Finished finished = shop.cuectl({"test", "logs"});
    CHECK_HAS(finished.out, "1 passed, 1 failed");
}

TEST_CASE("no output is written over an input, or over another output") {
    const Workshop shop;
    writeSound(shop / "t.wav", {{sine(100, 0.5, 4800)}});
    std::filesystem::create_symlink("t.wav", shop / "link.wav");
    const std::string log = at(50, R"("op":"load","cue":"jump","path":"t.wav")") + jumpAt(50);
    REQUIRE(shop.test(log, {"--update"}).status == 0);
    shop.write("old", "an earlier output");
    const auto contents = [&] {
        std::map<std::filesystem::path, std::string> files;
        for (const auto& entry : std::filesystem::directory_iterator{shop / "."}) {
            if (entry.is_regular_file()) files[entry.path()] = readText(entry.path());
        }
        return files;
    };
    const auto before = contents();
    const auto checkRefused = [&](const Arguments& command, const std::string& cause) {
        const Finished finished = shop.cuectl(command);
        CHECK(finished.status == 2);
        CHECK_HAS(finished.err, cause);
        CHECK((contents() == before));
    };
    for (const char* input : {"t.wav", "link.wav", "log.baseline"}) {
        for (const char* flag : {"--wav", "--events", "--report"})
            checkRefused({"replay", "log.jsonl", flag, input}, "would overwrite");
        for (const char* flag : {"--junit", "--report"})
            checkRefused({"test", "log.jsonl", flag, input}, "would overwrite");
    }
    checkRefused({"replay", "log.jsonl", "--wav", "old", "--events", "t.wav"}, "would overwrite");
    checkRefused({"replay", "log.jsonl", "--wav", "o", "--events", "./o"}, "the same file");
    checkRefused({"test", "log.jsonl", "--junit", "o", "--report", "o"}, "the same file");
    CHECK(shop.replay(log, {"--wav", "old", "--events", "/dev/null", "--report", "/dev/null"}).status == 0);
    CHECK(peak(readSound(shop / "old")) > 0.4);
}

TEST_CASE("a folder's results reach JUnit and the report, where names stay text") {
    const Workshop shop;
    const std::string name = R"(<script>\"&\u001b\uffff]]>)";
    const std::string heard = expectLine(R"("that":"heard","cue":"jump")");
    shop.write("logs/good.jsonl", heard + jump + jumpAt(0) + tone + toneAt(500));
    shop.write("logs/deep/<b>&\xff.jsonl",
               replaced(heard + jump + jumpAt(0, R"(,"volume":0)"), "jump", name));
    shop.write("logs/notes.txt", "not a log");
    const Finished finished =
        shop.cuectl({"test", "logs", "--junit", "junit.xml", "--report", "report.html"});
    CHECK(finished.status == 1);
    CHECK_HAS(finished.out, "1 passed, 1 failed");
    CHECK_LACKS(finished.out, '\x1b');

    const auto query = [&](const std::string& path) {
        return run({"xmllint", "--xpath", path, shop / "junit.xml"}).out;
    };
    CHECK(query("count(//testsuite)") == "2\n");
    CHECK(query("count(//testcase/failure)") == "1\n");
    CHECK_HAS(query("string(//failure/@message)"), R"(cue "<script>\"&)");

    const std::string page = readText(shop / "report.html");
    CHECK(page.find("<script>") == page.rfind("<script>"));
    for (const char* part : {"&lt;script&gt;", "data:audio/ogg;base64,T2dnUw", "data:image/png;base64,iVBOR",
                             "class=\"mark\"", "title=\"tone\"", " LUFS", "-6.0 dBTP"})
        CHECK_MESSAGE(page.find(part) != std::string::npos, std::string{part});
    CHECK(page.find("src=\"http") == std::string::npos);
}

}  // namespace cued::test
