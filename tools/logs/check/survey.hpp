#pragma once

#include "tools/logs/check/check.hpp"

// What can be learnt of a log without rendering it.
namespace cued::logs {

struct Survey {
    std::vector<Check::Setup> expectations;
    double lastLineMs = 0;
};

// Throws for a pipe, which could not be read a second time.
void requireRereadable(const std::filesystem::path& log);

Survey survey(const std::filesystem::path& log, const replay::Overrides& overrides);

// Gives each finding the last line up to `slackMs` after it that names its cue or, failing that, any line.
// The findings are in order of time.
void blameLines(std::vector<Finding>& findings, const std::filesystem::path& log, double slackMs);

}  // namespace cued::logs
