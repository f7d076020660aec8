#pragma once

#include <doctest/doctest.h>

#include "tests/support/process.hpp"

// Every fenced block of README.md and docs/*.md is tested, according to the language on its fence:
//
//   cpp, c, lua, python   compiled and run; C++ with no main() is a function's body, given context.hpp
//   sh, bash, yaml        run by bash; of a workflow, its `run` step
//   console               each `$` line is run, and must print what follows it
//   jsonc                 a file of such a session, under the name that the line before it gives
//   wire                  each `>` line is sent, and each `<` line must be the daemon's next
//   json                  a bank, which must load
//   jsonl                 a log, which must pass; or lines from the baseline of the log before it
//   text                  not an example
//
// A script that needs the whole machine or the checkout is only parsed. That is one with a line that starts
// with `sudo`, `systemctl`, `meson` or `tools/`.
namespace cued::test {

struct Example {
    std::string page;  // from the root
    int line = 0;      // of its first line
    std::string language;
    std::string leadIn;  // the last line of prose before it
    std::string text;

    std::string where() const { return page + ':' + std::to_string(line); }
    bool mentions(std::string_view part) const { return text.find(part) != std::string::npos; }
};

std::vector<std::string> linesIn(const std::string& text);
// In the order of their pages. With no languages, all of them.
std::vector<Example> examplesIn(const std::vector<std::string_view>& languages = {});

// Someone who follows the manual: a daemon of their own, the programs on PATH, and a home folder with a tone
// under every sound file's name that the examples mention.
struct Reader {
    Reader();

    Launch launch() const;
    Finished shell(const std::string& script) const;
    // Requires that it succeeds and complains of nothing.
    void mustRun(const std::string& script) const;
    std::filesystem::path file(const std::filesystem::path& name) const { return daemon.folder() / name; }

    Daemon daemon{{.capture = true}};
};

}  // namespace cued::test
