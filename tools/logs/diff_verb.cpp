#include <fmt/core.h>

#include <future>

#include "tools/cli/output.hpp"
#include "tools/logs/check/summary.hpp"
#include "tools/logs/check/survey.hpp"
#include "tools/logs/render_flags.hpp"
#include "tools/logs/verbs.hpp"

namespace cued::logs {
namespace {

struct Rendition {
    Summary summary;
    std::uint64_t checksum = 0;
    replay::Outcome outcome;
};

Rendition summarise(const std::filesystem::path& log, const replay::Overrides& overrides,
                    std::int64_t windowMs) {
    Summariser summariser{windowMs};
    auto outcome = analyse(log, overrides, std::array<Listener*, 1>{&summariser});
    return {summariser.summary(), summariser.checksum(), std::move(outcome)};
}

void printRemarks(const std::filesystem::path& log, const replay::Outcome& outcome) {
    for (const auto* problems : {&outcome.refusals, &outcome.changedAssets, &outcome.notes})
        printFindings(log, findingsOf(*problems, outcome.format));
}

bool isFaithful(const replay::Outcome& outcome) {
    return outcome.refusals.empty() && outcome.changedAssets.empty();
}

cli::Exit runDiff(const cli::Arguments& arguments, cli::Session& /*session*/) {
    const std::filesystem::path oldLog = *arguments.text("old");
    const std::filesystem::path newLog = *arguments.text("new");
    const replay::Overrides overrides = overridesIn(arguments);
    const auto windowMs =
        windowMsFor(std::min(survey(oldLog, overrides).lastLineMs, survey(newLog, overrides).lastLineMs));
    auto rendering = std::async(std::launch::async, summarise, oldLog, overrides, windowMs);
    const Rendition now = summarise(newLog, overrides, windowMs);
    const Rendition before = rendering.get();
    printRemarks(oldLog, before.outcome);
    printRemarks(newLog, now.outcome);

    auto differences = compare(before.summary, now.summary);
    blameLines(differences, newLog, static_cast<double>(windowMs));
    const bool sameSamples = before.checksum == now.checksum;
    const bool ok = differences.empty() && isFaithful(before.outcome) && isFaithful(now.outcome);
    if (arguments.json()) {
        cli::printJson(fmt::format(R"({{"ok":{},"sameSamples":{},"differences":{}}})", ok, sameSamples,
                                   jsonOf(differences)));
    } else if (differences.empty()) {
        cli::print(sameSamples ? "the same events, and the same samples"
                               : "the same events, and sound that is alike but not identical");
    } else {
        for (const Finding& difference : differences) cli::print(describe(newLog, difference));
    }
    return ok ? cli::Exit::done : cli::Exit::refused;
}

}  // namespace

cli::Verb diffVerb() {
    return {.name = "diff",
            .help = "Say how two logs differ in events and in sound",
            .example = "diff before.jsonl after.jsonl",
            .positionals = {{.name = "old",
                             .value = "A",
                             .help = "the log that is expected",
                             .offer = cli::Offer::file,
                             .required = true},
                            {.name = "new",
                             .value = "B",
                             .help = "the log to hold against it",
                             .offer = cli::Offer::file,
                             .required = true}},
            .flags = withRenderFlags({}),
            .run = runDiff,
            .details =
                "B is compared as `test` would compare it with a baseline of A. The status is 1 if they "
                "differ, or if `replay` would give 1 for either."};
}

}  // namespace cued::logs
