#pragma once

#include <doctest/doctest.h>

#include "tests/support/process.hpp"

namespace cued::test {

// A steady 100 Hz sine at half scale when it loops, and a short one-shot.
inline const std::string tone =
    R"({"op":"define","cue":"tone","spec":{"freq":100,"durationMs":500,"gain":0.5}})"
    "\n";
inline const std::string jump =
    R"({"op":"define","cue":"jump","spec":{"freq":880,"durationMs":200,"gain":0.5}})"
    "\n";

// A folder in which to write logs and run cuectl.
class Workshop {
public:
    std::filesystem::path operator/(const std::filesystem::path& name) const { return folder_ / name; }
    void write(const std::filesystem::path& name, std::string_view text) const;
    Finished cuectl(Arguments arguments) const;

    // Each writes log.jsonl. `render` must succeed, and leaves out.wav and events.jsonl.
    Audio render(std::string_view log, Arguments flags = {}) const;
    Finished replay(std::string_view log, Arguments flags = {}) const;
    Finished test(std::string_view log, Arguments flags = {}) const;

private:
    TempDir folder_;
};

Finished cuectlFor(const Daemon& daemon, Arguments arguments);
std::vector<Line> linesOf(const std::string& text);
std::vector<Line> eventsNamed(const std::string& text, std::string_view name);
std::string replaced(std::string text, std::string_view from, std::string_view to);

}  // namespace cued::test

#define CHECK_HAS(text, part) CHECK_MESSAGE((text).find(part) != std::string::npos, (text))
#define CHECK_LACKS(text, part) CHECK_MESSAGE((text).find(part) == std::string::npos, (text))
#define REQUIRE_STATUS(finished, wanted) \
    REQUIRE_MESSAGE((finished).status == (wanted), ((finished).out + (finished).err))
