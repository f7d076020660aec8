#include "tests/manual/examples.hpp"

#include <algorithm>
#include <set>
#include <sstream>

namespace cued::test {
namespace {

void readPage(const std::string& page, std::vector<Example>& examples) {
    std::string prose;
    bool fenced = false;
    int number = 0;
    for (const std::string& line : linesIn(readText(CUED_SOURCE_DIR "/" + page))) {
        ++number;
        const std::string words = line.substr(std::min(line.find_first_not_of(' '), line.size()));
        if (words.starts_with("```") || words.starts_with("~~~")) {
            fenced = !fenced;
            if (fenced) examples.push_back({page, number + 1, words.substr(3), prose});
        } else if (fenced) {
            examples.back().text += line + '\n';
        } else if (!words.empty()) {
            prose = line;
        }
    }
    REQUIRE_MESSAGE(!fenced, (page + " leaves a fence open"));
}

std::set<std::string> soundFilesNamed() {
    std::set<std::string> names;
    for (const Example& example : examplesIn({"cpp", "c", "lua", "python", "sh", "bash", "json", "jsonl"})) {
        std::string text = example.text;
        std::ranges::replace_if(text, [](char each) { return each == '"' || each == '\''; }, ' ');
        std::istringstream words{text};
        for (std::string word; words >> word;) {
            if (word.starts_with("~/")) word.erase(0, 2);
            if (!word.starts_with('/') && (word.ends_with(".wav") || word.ends_with(".ogg")))
                names.insert(word);
        }
    }
    return names;
}

}  // namespace

std::vector<std::string> linesIn(const std::string& text) {
    std::vector<std::string> lines;
    std::istringstream stream{text};
    for (std::string line; std::getline(stream, line);) lines.push_back(line);
    return lines;
}

std::vector<Example> examplesIn(const std::vector<std::string_view>& languages) {
    std::set<std::string> pages{"README.md"};
    for (const auto& entry : std::filesystem::directory_iterator{CUED_SOURCE_DIR "/docs"}) {
        if (entry.path().extension() == ".md") pages.insert("docs" / entry.path().filename());
    }
    std::vector<Example> examples;
    for (const std::string& page : pages) readPage(page, examples);
    std::erase_if(examples, [&](const Example& example) {
        return !languages.empty() && std::ranges::count(languages, example.language) == 0;
    });
    REQUIRE(!examples.empty());
    return examples;
}

Reader::Reader() {
    static const std::set<std::string> sounds = soundFilesNamed();
    for (const std::string& name : sounds) {
        std::filesystem::create_directories(file(name).parent_path());
        writeSound(file(name), {{sine(100, 0.1, 4800)}});
    }
}

Launch Reader::launch() const {
    Launch launch = daemon.launch();
    launch.environment = {
        {"PATH", CUED_BUILD_DIR "/server:" CUED_BUILD_DIR "/tools:" + std::string{std::getenv("PATH")}},
        {"LD_LIBRARY_PATH", CUED_BUILD_DIR "/client-lib"},
        {"TMPDIR", daemon.folder()}};
    return launch;
}

Finished Reader::shell(const std::string& script) const {
    return run({"bash", "-e", "-o", "pipefail", "-c", script}, launch());
}

void Reader::mustRun(const std::string& script) const {
    const Finished finished = shell(script);
    REQUIRE_MESSAGE(finished.status == 0, (finished.out + finished.err));
    CHECK(finished.err == "");
}

TEST_CASE("every fenced block is in a language that is tested") {
    const std::set<std::string> known{"cpp",     "c",     "lua",  "python", "sh",    "bash", "yaml",
                                      "console", "jsonc", "wire", "json",   "jsonl", "text"};
    for (const Example& example : examplesIn()) {
        INFO(example.where());
        CHECK(known.contains(example.language));
        const bool likeOne = example.mentions("cuectl ") || example.mentions(R"("op")") ||
                             example.mentions("cued::") || example.mentions("cued_");
        CHECK_FALSE((example.language == "text" && likeOne));
    }
}

}  // namespace cued::test
