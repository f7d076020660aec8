#include "protocol/bank_file.hpp"

#include <doctest/doctest.h>
#include <sys/stat.h>

#include <random>

#include "protocol/codec.hpp"
#include "protocol/json_source.hpp"
#include "tests/support/files.hpp"

namespace cued::test {
namespace {

const std::string tavern = R"(// The tavern.
{
  "version": 1, /* a "quoted" } in a comment */
  "cues": {
    "pièce": { "spec": { "freq": 880, "durationMs": 120 }, "gainDb": -3 }, // trailing
    "pas": { "files": ["pas é.wav", "pas2.wav"], "channel": "sfx" }
  },
  "channels": { "music": { "volume": 0.5 } }
}
)";

struct BankFolder {
    BankFolder() {
        writeText(folder / "pas é.wav", "");
        writeText(folder / "pas2.wav", "");
    }
    protocol::BankFile parse(const std::string& text) const {
        return protocol::parseBank(text, folder.path());
    }
    std::string faults(const std::string& text) const {
        std::string all;
        for (const auto& fault : parse(text).faults) all += fault.text("b") + '\n';
        return all;
    }
    TempDir folder;
};

std::string replaced(std::string text, const std::string& from, const std::string& to) {
    for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
        text.replace(at, from.size(), to);
    return text;
}

std::string merged(const std::string& text, const std::string& patch, int depth = 4) {
    protocol::Document target;
    protocol::Document changes;
    const auto root = protocol::locate(target.parse(text, protocol::Document::Comments::allowed), text);
    return protocol::merge(text, root, changes.parse(patch), depth);
}

TEST_CASE_FIXTURE(BankFolder, "a bank reads the same however it was saved") {
    const std::string crlf = replaced(tavern, "\n", "\r\n");
    for (const std::string& text : {tavern, crlf, "\xEF\xBB\xBF" + crlf, tavern.substr(0, tavern.size() - 1),
                                    replaced(tavern, "pièce", "pi\\u00e8ce"), replaced(tavern, "  ", "\t")}) {
        REQUIRE(faults(text) == "");
        std::string json;
        protocol::writeObject(json, protocol::View::of(parse(text).bank));
        CHECK(
            json ==
            R"({"cues":{"pièce":{"spec":{"freq":880,"durationMs":120},"gainDb":-3},)"
            R"("pas":{"files":["pas é.wav","pas2.wav"],"channel":"sfx"}},"channels":{"music":{"volume":0.5}}})");
        CHECK(faults(replaced(text, "0.5", "5")) == "b:8: channels.music.volume: must be at most 1, not 5\n");
    }
}

TEST_CASE_FIXTURE(BankFolder, "every fault is reported, with its line and field") {
    CHECK(faults(R"({
  "cues": {
    "a.b": { "spec": { "wave": "sqare",
                       "freq": "high", "durationMs": 1 },
             "gainDB": 1, "pitch": 99 },
    "none": {},
    "short": { "spec": { "freq": 1 } },
    "pas": { "files": ["pas3.wav",
                       "../x.wav", "a\\b.wav"] },
    "none": { "file": "pas2.wav", "pitch": 1, "pitch": 2 }
  },
  "ducking": [{ "channel": "a", "by": "b" },
              { "channel": "a", "by": "a" }],
  "chanels": {}
})") == R"(b:3: cues.a.b.spec.wave: must be one of sine, square, sawtooth, triangle; not "sqare"; did you mean "square"?
b:4: cues.a.b.spec.freq: must be a number, not a string
b:5: cues.a.b.gainDB: is unknown; did you mean "gainDb"?
b:5: cues.a.b.pitch: must be at most 48, not 99
b:6: cues.none: give exactly one of "spec", "file" and "files"
b:7: cues.short.spec.durationMs: is missing
b:8: cues.pas.files[0]: "pas3.wav" does not exist; did you mean "pas2.wav"?
b:9: cues.pas.files[1]: "../x.wav" has a ".." in it; sounds lie below the bank's folder
b:9: cues.pas.files[2]: "a\\b.wav" does not exist; write paths with /
b:10: cues.none: is given twice, first on line 6
b:10: cues.none.pitch: is given twice, first on line 10
b:13: ducking[1]: "channel" and "by" must differ, and neither may be nested in the other
b:14: chanels: is unknown; did you mean "channels"?
)");
}

TEST_CASE_FIXTURE(BankFolder, "a slip in the syntax is named") {
    const char* const slips[][3] = {
        {R"("sfx" })", R"("sfx", })", "b:6: there is a comma too many"},
        {R"("pas2.wav"])", R"("pas2.wav",])", "b:6: there is a comma too many"},
        {"-3 },", "-3 }", "b:6: a comma is missing"},
        {R"("sfx")", "'sfx'", "b:6: write \"straight double quotes\", not single"},
        {R"("sfx")", "“sfx”", "b:6: write \"straight double quotes\", not curly"},
        {R"("sfx")", "sfx", "b:6: text needs double quotes"},
        {R"("sfx")", "\"sfx", "b:6: a closing quote is missing"},
        {R"("channel")", "channel", "b:6: a name needs double quotes"},
        {"0.5", "0,5", "b:8: write decimals with a point"},
        {"0.5", ".5", "b:8: a number needs a digit"},
        {"-3", "+3", "b:5: write a number without its +"},
        {"-3", "−3", "b:5: write a minus as a plain hyphen"},
        {"120", "120ms", "b:5: write a number without its unit"},
        {"// trailing", "# trailing", "b:5: a comment starts with //"},
        {"pas2", "sounds\\pas2", "b:6: a backslash starts an escape"},
        {"pièce",
         "pi\xE8"
         "ce",
         "b:5: this is not UTF-8"},
        {"\n}\n", "\n", "b:8: the file ends too soon"},
        {"\"version\": 1", "\"version\": 2", "b:3: version: must be at most 1"},
    };
    for (const auto& [from, to, expected] : slips) {
        const std::string found = faults(replaced(tavern, from, to));
        CHECK_MESSAGE(found.starts_with(expected), found);
    }
    CHECK(faults("") == "b:1: the file is empty\n");
    CHECK(faults("[]") == "b:1: must be an object, not an array\n");
    CHECK(faults(std::string{"\xFF\xFE{\0}\0", 6}) == "b:1: this is UTF-16; save the file as UTF-8\n");
}

TEST_CASE_FIXTURE(BankFolder, "a bank cut short anywhere is refused, and a damaged one never throws") {
    for (std::size_t size = 0; size < tavern.size() - 1; ++size) CHECK(faults(tavern.substr(0, size)) != "");
    std::mt19937 random{7};
    const std::string_view damage = "{}[]\",:/*\\\r\n 0e.a";
    for (int round = 0; round < 3000; ++round) {
        std::string text = tavern;
        for (int each = 0; each <= round % 3; ++each)
            text[random() % text.size()] = damage[random() % damage.size()];
        for (const auto& fault : parse(text).faults) CHECK((fault.line >= 1 && fault.line <= 12));
    }
}

TEST_CASE_FIXTURE(BankFolder, "what cannot be a bank is refused without being read") {
    REQUIRE(mkfifo((folder / "pipe.json").c_str(), 0600) == 0);
    CHECK(protocol::readBank(folder / "pipe.json").faults.at(0).cause == "is not a regular file");
    writeText(folder / "huge.json", "");
    resize_file(folder / "huge.json", protocol::largestBankBytes + 1);
    CHECK(protocol::readBank(folder / "huge.json").faults.at(0).code == ErrorCode::limit);

    std::string unknowns = "{";
    for (int each = 0; each < 5000; ++each) unknowns += "\"x" + std::to_string(each) + "\":1,";
    CHECK(parse(unknowns + "\"y\":1}").faults.size() == protocol::mostBankFaults);
}

TEST_CASE("merging changes only the bytes that it must") {
    CHECK(merged(R"({"a": 1 /* c */, "b": {"x": 1}})", R"({"b":{"x":2,"y":[1,2]},"a":3})") ==
          R"({"a": 3 /* c */, "b": {"x": 2, "y": [1, 2]}})");
    CHECK(merged("{\r\n\t\"a\": 1 // one\r\n\t// last\r\n}", R"({"a":2,"b":{"x":1},"c":true})") ==
          "{\r\n\t\"a\": 2, // one\r\n\t// last\r\n\t\"b\": { \"x\": 1 },\r\n\t\"c\": true\r\n}");
    CHECK(merged(R"({"a": {}})", R"({"a":{"x":1}})") == R"({"a": { "x": 1 }})");
    CHECK(merged("{\n  \"a\": {\n  }\n}", R"({"a":{"x":1}})") == "{\n  \"a\": {\n    \"x\": 1\n  }\n}");
    CHECK(merged(R"({"a": {"x": 1}})", R"({"a":{"y":2}})", 1) == R"({"a": { "y": 2 }})");
}

}  // namespace
}  // namespace cued::test
