#include <doctest/doctest.h>

#include "tests/design/studio.hpp"

namespace cued::test {
namespace {

TEST_CASE("the reference page is current") {
    CHECK_MESSAGE(
        (run({cuectlProgram, "schema", "--markdown"}).out == readText(CUED_SOURCE_DIR "/docs/reference.md")),
        "run: build/tools/cuectl schema --markdown > docs/reference.md");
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
