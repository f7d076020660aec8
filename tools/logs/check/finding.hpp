#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "server/replay/player.hpp"

namespace cued::logs {

// A failure, or a remark, about one moment of a log.
struct Finding {
    double ms = 0;
    std::size_t line = 0;  // 0 if no line has a part in it
    std::string cue;
    std::string message;
};

// One thing that was checked.
struct Verdict {
    std::string name;
    std::vector<Finding> failures;
};

// All that came of one log.
struct Result {
    std::filesystem::path log;
    std::vector<Verdict> verdicts;
    std::vector<Finding> notes;
    std::optional<std::string> unreadable;
    double seconds = 0;
    std::string picture;  // its part of a report, as HTML

    std::vector<Finding> failures() const;
    bool passed() const { return !unreadable && failures().empty(); }
};

std::vector<Finding> findingsOf(const std::vector<replay::Problem>& problems, const replay::Format& format);

// at 3.2 s, cue "jump": …
std::string describe(const Finding& finding);
// The same after `log:line: `, which editors and CI systems can follow.
std::string describe(const std::filesystem::path& log, const Finding& finding);
// As a JSON array.
std::string jsonOf(const std::vector<Finding>& findings);
// On stderr.
void printFindings(const std::filesystem::path& log, const std::vector<Finding>& findings);
// Leaves the first few, and one that counts the rest.
void abridge(std::vector<Finding>& findings);

std::string secondsText(double ms);
// "silence" for minus infinity.
std::string levelText(double level, std::string_view unit = "dB");

}  // namespace cued::logs
