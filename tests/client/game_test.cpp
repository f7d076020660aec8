// The example game, run as it would be shipped.
#include <csignal>
#include <sstream>

#include "tests/client/rig.hpp"

namespace cued::test {
namespace {

const std::filesystem::path cellarSource = CUED_SOURCE_DIR "/client-lib/examples/cellar";
const std::filesystem::path cellarBuild = CUED_BUILD_DIR "/client-lib/examples/cellar";

// A folder that holds only the game, its data and the daemon.
struct ShippedGame {
    ShippedGame() {
        std::filesystem::copy(cellarBuild / "cellar", folder.path());
        std::filesystem::copy(cuedProgram, folder.path());
        std::filesystem::create_directory(folder / "data");
        for (const std::filesystem::path& file : std::filesystem::directory_iterator{cellarBuild / "data"}) {
            if (file.extension() == ".wav" || file.extension() == ".json")
                std::filesystem::copy(file, folder / "data");
        }
    }

    bool anyProcessLeft() const {
        std::error_code gone;
        for (const auto& process : std::filesystem::directory_iterator{"/proc"}) {
            if (std::filesystem::read_symlink(process.path() / "exe", gone).parent_path() == folder.path())
                return true;
        }
        return false;
    }

    Finished check(const std::string& log) const {
        writeText(folder / "checked.jsonl", log + readText(cellarSource / "playthrough.expect"));
        return run({cuectlProgram, "test", folder / "checked.jsonl"});
    }

    TempDir folder;
};

// Puts requests after the first line that mentions `part`, at its time.
std::string withLinesAfter(std::string log, std::string_view part, const std::string& requests) {
    REQUIRE(mentions(log, part));
    return log.insert(log.find('\n', log.find(part)) + 1, requests + '\n');
}

std::string withoutLines(const std::string& log, std::string_view part) {
    std::string kept;
    std::istringstream lines{log};
    for (std::string line; std::getline(lines, line);) {
        if (!mentions(line, part)) kept += line + '\n';
    }
    return kept;
}

}  // namespace

TEST_CASE_FIXTURE(ShippedGame, "the example game's playthrough sounds right, and each slip in it is caught") {
    const Finished game =
        run({folder / "cellar", "--script", cellarSource / "playthrough.keys", folder / "log"},
            {.environment = {{"PATH", "/nowhere"}}});
    REQUIRE_MESSAGE(game.status == 0, game.err);
    CHECK(game.err.empty());
    CHECK_FALSE(anyProcessLeft());
    const std::string log = readText(folder / "log");
    const Finished verdict = check(log);
    REQUIRE_MESSAGE(verdict.status == 0, (verdict.out + verdict.err));

    const auto caught = [&](const std::string& spoilt, std::string_view complaint) {
        const Finished failed = check(spoilt);
        CHECK(failed.status == 1);
        CHECK_MESSAGE(mentions(failed.out, complaint), (failed.out + failed.err));
    };
    const std::string_view onStairs = R"("op":"play","cue":"stairs")";
    caught(withLinesAfter(log, onStairs,
                          R"({"op":"stop","cue":"theme"})"
                          "\n"
                          R"({"op":"loop","cue":"theme"})"),
           "cue:looped");
    caught(withoutLines(log, R"("op":"snapshot")"), R"(cue "theme": expected a peak)");
    caught(withLinesAfter(log, onStairs, R"({"op":"listener","forward":[0,0,1]})"),
           R"(cue "ghost": expected)");
    // A quarter of a period, cut off at its crest.
    for (const char* step : {"step1.wav", "step2.wav", "step3.wav"})
        writeSound(folder / "data" / step, {{sine(10, 0.2, 1200)}});
    caught(log, "click");
}

TEST_CASE_FIXTURE(ShippedGame, "the example game draws and plays on the user's daemon until it is closed") {
    const Daemon daemon;
    Launch launch = daemon.launch();
    launch.environment = {{"SDL_VIDEODRIVER", "dummy"}, {"CUED_STAGE", "game"}};
    Connection watcher = daemon.connect();
    watcher.must(R"({"op":"hello","stage":"game","tool":true})");
    Process game{{folder / "cellar", "--shared"}, launch};
    CHECK(watcher.event("cue:looped")["cue"].string() == "theme");
    REQUIRE(eventually([&] { return watcher.must(R"({"op":"stats"})")["audible"].number() == 4; }));
    game.signal(SIGTERM);
    CHECK_MESSAGE(game.wait() == 0, game.err());
    CHECK(eventually([&] { return watcher.must(R"({"op":"stats"})")["voices"].number() == 0; }));
}

}  // namespace cued::test
