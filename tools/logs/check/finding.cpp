#include "tools/logs/check/finding.hpp"

#include <fmt/core.h>

#include <cmath>

#include "protocol/json.hpp"
#include "tools/cli/output.hpp"

namespace cued::logs {

std::vector<Finding> Result::failures() const {
    std::vector<Finding> all;
    for (const Verdict& verdict : verdicts)
        all.insert(all.end(), verdict.failures.begin(), verdict.failures.end());
    return all;
}

std::vector<Finding> findingsOf(const std::vector<replay::Problem>& problems, const replay::Format& format) {
    std::vector<Finding> findings;
    findings.reserve(problems.size());
    for (const auto& problem : problems)
        findings.push_back({format.msAt(problem.frame), problem.line, {}, problem.message});
    return findings;
}

std::string describe(const Finding& finding) {
    return fmt::format("at {}{}: {}", secondsText(finding.ms),
                       finding.cue.empty() ? "" : ", cue " + protocol::quote(finding.cue), finding.message);
}

std::string describe(const std::filesystem::path& log, const Finding& finding) {
    return fmt::format("{}{}: {}", log.string(), finding.line != 0 ? ':' + std::to_string(finding.line) : "",
                       describe(finding));
}

std::string jsonOf(const std::vector<Finding>& findings) {
    std::string items;
    for (const Finding& each : findings) {
        items +=
            fmt::format(R"({}{{"ms":{},"line":{},"cue":{},"message":{}}})", items.empty() ? "" : ",",
                        protocol::numberText(each.ms), each.line != 0 ? std::to_string(each.line) : "null",
                        each.cue.empty() ? "null" : protocol::quote(each.cue), protocol::quote(each.message));
    }
    return '[' + items + ']';
}

void printFindings(const std::filesystem::path& log, const std::vector<Finding>& findings) {
    for (const Finding& finding : findings) cli::printError(describe(log, finding));
}

void abridge(std::vector<Finding>& findings) {
    constexpr std::size_t mostShown = 20;
    if (findings.size() <= mostShown + 1) return;
    const Finding rest{.ms = findings[mostShown].ms,
                       .message = fmt::format("{} more from here on", findings.size() - mostShown)};
    findings.resize(mostShown);
    findings.push_back(rest);
}

std::string secondsText(double ms) {
    return protocol::numberText(std::round(ms) / 1000) + " s";
}

std::string levelText(double level, std::string_view unit) {
    return std::isinf(level) && level < 0 ? "silence" : fmt::format("{:.1f} {}", level, unit);
}

}  // namespace cued::logs
