#include <doctest/doctest.h>

#include <algorithm>
#include <sstream>

#include "tests/design/studio.hpp"

namespace cued::test {
namespace {

std::vector<std::string> linesOfPage(const std::string& page) {
    std::istringstream text{readText(CUED_SOURCE_DIR "/docs/" + page)};
    std::vector<std::string> lines;
    for (std::string line; std::getline(text, line);) lines.push_back(line);
    return lines;
}

struct Step {
    std::string command;
    std::vector<std::string> says;
};

// Its `$` lines with what follows them, and its one file as a command that writes it.
std::vector<Step> stepsOfGuide() {
    std::vector<Step> steps;
    std::string fence;
    for (const std::string& line : linesOfPage("designers.md")) {
        if (line.starts_with("```")) {
            if (fence == "jsonc") steps.back().command += "END\n";
            fence = line.substr(3);
            if (fence == "jsonc") steps.push_back({"cat > mix.json <<'END'\n"});
        } else if (fence == "jsonc") {
            steps.back().command += line + '\n';
        } else if (fence == "console" && line.starts_with("$ ")) {
            steps.push_back({line.substr(2)});
        } else if (fence == "console") {
            // How long ago a play was, and a loop's level this moment, differ from run to run.
            const auto steady = has(line, " ago  ")       ? line.find("heard")
                                : line.starts_with("now") ? line.find("on ")
                                                          : 0;
            steps.back().says.push_back(line.substr(steady));
        }
    }
    return steps;
}

TEST_CASE("the designer's guide does what it says, against the demo") {
    const Daemon daemon;
    Process demo{{cuectlProgram, "demo", "--repeat"}, daemon.launch()};
    REQUIRE(eventually([&] { return has(demo.out(), "cue:played"); }));
    const auto steps = stepsOfGuide();
    REQUIRE(steps.size() == 13);
    for (const Step& step : steps) {
        Finished finished;
        const auto agrees = [&] {
            const std::string script = "cuectl() { \"$0\" \"$@\"; }\n" + step.command;
            finished = run({"sh", "-c", script, cuectlProgram}, daemon.launch());
            return std::ranges::all_of(step.says,
                                       [&](const std::string& line) { return has(finished.out, line); });
        };
        // `why` has to wait for the demo's next play.
        const bool agreed = step.command.starts_with("cuectl why") ? eventually(agrees) : agrees();
        REQUIRE_MESSAGE(agreed, (step.command + '\n' + finished.out + finished.err));
        CHECK(finished.status == (has(finished.out, "is unknown") ? 1 : 0));
    }
    CHECK(has(readText(daemon.folder() / "mix.json"), R"("gainDb": -6, "pitch": -2)"));
}

TEST_CASE("the reference page is current") {
    CHECK_MESSAGE(
        (run({cuectlProgram, "schema", "--markdown"}).out == readText(CUED_SOURCE_DIR "/docs/reference.md")),
        "run: build/tools/cuectl schema --markdown > docs/reference.md");
}

TEST_CASE("the protocol page's conversation is what a daemon says") {
    const Daemon daemon;
    Connection client = daemon.connect();
    int answers = 0;
    for (const std::string& line : linesOfPage("protocol.md")) {
        if (line.starts_with("> {")) client.send(line.substr(2));
        if (!line.starts_with("< {")) continue;
        Line said = client.next().value();
        if (said.event() == "audio:unlocked") said = client.next().value();
        CHECK(said.text() == line.substr(2));
        ++answers;
    }
    CHECK(answers == 6);
}

TEST_CASE_FIXTURE(Studio, "an independent validator holds banks and the wire to the schema") {
    writeText(file("schema.json"), must({"schema"}));
    const auto rejected = [&](const std::vector<std::string>& documents) {
        Arguments command{"/usr/bin/jsonschema", "--output", "pretty", "schema.json"};
        for (const std::string& document : documents) {
            command.insert(command.end(), {"-i", std::to_string(command.size())});
            writeText(file(command.back()), document);
        }
        const Finished finished = run(command, daemon.launch());
        std::string those;
        for (std::size_t i = 0; i < documents.size(); ++i) {
            if (!has(finished.out, "[SUCCESS]===(" + command[5 + 2 * i] + ')')) those += documents[i] + '\n';
        }
        return those;
    };

    std::vector<std::string> good{
        R"({"$schema":"s.json","cues":{"a":{"files":["a.wav"],"spatial":{"cull":true}}},"loopVirtualizationDelayMs":null})"};
    for (const char* request :
         {R"({"op":"hello","stage":"game","mirror":true})",
          R"({"op":"define","cue":"a","spec":{"wave":"square","freq":1,"durationMs":500}})",
          R"({"op":"batch","ops":[{"op":"play","cue":"a","voice":1,"at":[1,2]}]})",
          R"({"op":"fade","voice":1,"to":0,"durationMs":0,"easing":[0,1]})", R"({"op":"get","voice":1})",
          R"({"op":"get","channel":"sfx"})", R"({"op":"play","cue":"none"})", R"({"op":"why","cue":"a"})",
          R"({"op":"tweak","cue":"a","pitch":1})", R"({"op":"configure","masterVolume":0.5})"}) {
        good.insert(good.end(), {request, game.request(request).text()});
    }
    for (const std::string op : {"state", "stats", "channels", "meters", "cues", "status"})
        good.push_back(game.must(R"({"op":")" + op + "\"}").text());
    for (const Line& event : game.backlog()) good.push_back(event.text());
    CHECK(rejected(good) == "");

    const std::vector<std::string> bad{R"({"cues":{"a":{"file":"a.wav","gainDB":1}}})",
                                       R"({"cues":{"a":{"spec":{"freq":0,"durationMs":1}}}})",
                                       R"({"ducking":[{"channel":"a"}]})",
                                       R"({"op":"plya"})",
                                       R"({"op":"batch","ops":[{"op":"play","cue":"a","at":[1]}]})",
                                       R"({"event":"cue:skipped","reason":"bored"})",
                                       R"({"ok":true,"looping":1})"};
    std::string all;
    for (const std::string& document : bad) all += document + '\n';
    CHECK(rejected(bad) == all);
}

}  // namespace
}  // namespace cued::test
