#include "tools/logs/check/survey.hpp"

#include "protocol/requests.hpp"
#include "server/replay/reader.hpp"

namespace cued::logs {
namespace {

void noteCues(std::map<std::string, std::size_t>& lastLines, const protocol::Message& request,
              std::size_t line) {
    if (const auto cue = memberOf(request, "cue")) lastLines[*cue] = line;
    if (const auto* batch = request.as<protocol::Batch>()) {
        for (const protocol::Request& op : batch->ops) noteCues(lastLines, op.body, line);
    }
}

}  // namespace

void requireRereadable(const std::filesystem::path& log) {
    if (std::filesystem::is_other(log))
        throw std::runtime_error{protocol::quote(log.string()) +
                                 " must be a regular file, because it is read twice"};
}

Survey survey(const std::filesystem::path& log, const replay::Overrides& overrides) {
    requireRereadable(log);
    replay::Reader reader{log, overrides.rate};
    Survey found;
    while (const auto line = reader.next()) {
        if (const auto* expect = line->as<replay::Expect>()) {
            found.expectations.push_back(
                {*expect, line->number, reader.framesIn(expect->fromMs.value_or(0)),
                 expect->toMs ? reader.framesIn(*expect->toMs) : engine::Engine::everything});
        } else {
            found.lastLineMs = reader.msAt(line->frame);
        }
    }
    return found;
}

void blameLines(std::vector<Finding>& findings, const std::filesystem::path& log, double slackMs) {
    if (findings.empty()) return;
    replay::Reader reader{log};
    std::map<std::string, std::size_t> lastLines;
    auto line = reader.next();
    for (Finding& finding : findings) {
        for (; line; line = reader.next()) {
            if (line->as<replay::Expect>() != nullptr || line->as<replay::Reached>() != nullptr) continue;
            if (line->frame >= reader.framesIn(finding.ms + slackMs)) break;
            noteCues(lastLines, line->request.body, line->number);
            lastLines[""] = line->number;
        }
        finding.line = lastLines[lastLines.contains(finding.cue) ? finding.cue : ""];
    }
}

}  // namespace cued::logs
