// The manual's C++, C, Lua and Python.
#include "tests/manual/examples.hpp"

namespace cued::test {
namespace {

// Builds `source` against the shared library, and returns the program.
std::string compile(const TempDir& folder, const std::string& language, const std::string& source) {
    const std::string program = folder / "example";
    const std::string standard = language == "c" ? "-x c -std=c99" : "-x c++ -std=c++20";
    Process compiler{
        {"sh", "-c",
         CUED_CXX " " CUED_SANITIZE " -Wall -Wextra -Werror -o \"$0\" " + standard +
             R"( - -I"$1" -I"$1/client-lib/include" -I"$1/protocol/include" -L"$2/client-lib" -lcued)",
         program, CUED_SOURCE_DIR, CUED_BUILD_DIR},
        {.input = source}};
    REQUIRE_MESSAGE(compiler.waitFor(std::chrono::minutes{3}) == 0, compiler.err());
    return program;
}

std::string lineMark(const Example& example) {
    return "#line " + std::to_string(example.line) + " \"" + example.page + "\"\n";
}

// A whole example, which makes its own connection, has to be heard.
void mustBeHeard(const std::string& command) {
    Reader reader;
    reader.mustRun(command);
    Connection connection = reader.daemon.connect();
    for (int block = 0; block < 4; ++block) connection.must(R"({"op":"sync"})");
    CHECK(peak(reader.daemon.captured()) > 0.01);
}

bool makesItsOwnClient(const Example& example) {
    return example.mentions("cued::Client ");
}

// One program for all, as the headers are most of the cost. Its argument says which to run.
std::string programOf(const std::vector<Example>& fragments) {
    std::string source = "#include \"tests/manual/context.hpp\"\n";
    std::string calls;
    for (std::size_t i = 0; i < fragments.size(); ++i) {
        std::string body;
        for (const std::string& line : linesIn(fragments[i].text)) {
            (line.starts_with("#include") ? source : body) += line;
            source += '\n';
            body += '\n';
        }
        const std::string name = "Fragment" + std::to_string(i);
        source += "struct " + name + (makesItsOwnClient(fragments[i]) ? "" : " : Context");
        source += " { void run() {\n" + lineMark(fragments[i]) + body + "}};\n";
        calls += "if (std::atoi(argv[1]) == " + std::to_string(i) + ") " + name + "{}.run();\n";
    }
    return source + "int main(int, char** argv) {\n" + calls + "}\n";
}

}  // namespace

TEST_CASE("the manual's C and C++ compile and run") {
    const TempDir folder;
    std::vector<Example> fragments;
    for (const Example& example : examplesIn({"c", "cpp"})) {
        INFO(example.where());
        if (example.language == "cpp" && !example.mentions("int main(")) {
            fragments.push_back(example);
        } else {
            mustBeHeard(compile(folder, example.language, lineMark(example) + example.text));
        }
    }
    const std::string program = compile(folder, "cpp", programOf(fragments));
    for (std::size_t i = 0; i < fragments.size(); ++i) {
        INFO(fragments[i].where());
        const std::string command = program + ' ' + std::to_string(i);
        if (makesItsOwnClient(fragments[i])) {
            mustBeHeard(command);
        } else {
            Reader{}.mustRun(command);
        }
    }
}

// An interpreter cannot load a library that was built with a sanitizer.
TEST_CASE("the manual's Lua and Python run" * doctest::skip(sizeof CUED_SANITIZE > 1)) {
    const TempDir folder;
    for (const Example& example : examplesIn({"lua", "python"})) {
        INFO(example.where());
        writeText(folder / "example", example.text);
        mustBeHeard((example.language == "lua" ? "luajit " : "python3 ") + (folder / "example").string());
    }
}

}  // namespace cued::test
