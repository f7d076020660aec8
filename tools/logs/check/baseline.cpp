#include "tools/logs/check/baseline.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "protocol/codec.hpp"
#include "server/replay/text_lines.hpp"
#include "tools/cli/output_file.hpp"

namespace cued::logs {

struct BaselineHeader {
    std::int64_t baseline = Summary::currentVersion;
    std::int64_t windowMs = 0;
    Tolerance tolerance;
};

// Neighbouring windows of one track. A list of one number holds for them all.
struct PrintRun {
    std::int64_t ms = 0;
    std::string stage = "default";
    std::string cue;
    std::int64_t windows = 0;
    std::vector<double> levelDb;
    std::vector<double> rightDb;
    std::vector<double> toneHz;
};

constexpr std::int64_t windowsInARun = 20;

}  // namespace cued::logs

namespace cued::protocol {

// clang-format off
CUED_SHAPE(logs::Tolerance, declare<T>("", "", {
    field("db", &T::db).range(0, 100), field("ms", &T::ms).duration(), field("tonePercent", &T::tonePercent).range(0, 1e6),
}).inFull())

CUED_SHAPE(logs::BaselineHeader, declare<T>("", "", {
    field("baseline", &T::baseline).required(),
    field("windowMs", &T::windowMs).range(10, 1e8).required(),
    field("tolerance", &T::tolerance),
}).inFull())

CUED_SHAPE(logs::PrintRun, declare<T>("", "", {
    field("ms", &T::ms).duration().required(),
    field("stage", &T::stage),
    field("cue", &T::cue),
    field("windows", &T::windows).range(1, logs::windowsInARun).required(),
    field("levelDb", &T::levelDb).required(),
    field("rightDb", &T::rightDb).required(),
    field("toneHz", &T::toneHz).required(),
}))
// clang-format on

}  // namespace cued::protocol

namespace cued::logs {
namespace {

using TimedLines = std::vector<std::pair<double, std::string>>;

void addEventLines(TimedLines& lines, const EventKind& kind, const std::vector<double>& times) {
    const auto& [stage, cue] = kind.track;
    const std::string members = (stage == PrintRun{}.stage ? "" : ",\"stage\":" + protocol::quote(stage)) +
                                (cue.empty() ? "" : ",\"cue\":" + protocol::quote(cue)) + kind.details;
    for (const double ms : times)
        lines.emplace_back(
            ms, fmt::format(R"({{"ms":{},"event":"{}"{}}})", protocol::numberText(ms), kind.name, members));
}

void addRunLine(TimedLines& lines, PrintRun run) {
    for (auto* list : {&run.levelDb, &run.rightDb, &run.toneHz}) {
        if (std::ranges::count(*list, list->front()) == run.windows) list->resize(1);
    }
    protocol::writeObject(lines.emplace_back(static_cast<double>(run.ms), "").second,
                          protocol::View::of(run));
}

void addPrintLines(TimedLines& lines, const Track& track, const std::map<std::int64_t, Print>& prints,
                   std::int64_t windowMs) {
    PrintRun run;
    for (const auto& [window, print] : prints) {
        if (run.windows == 0)
            run = {window * windowMs, track.cue.empty() ? PrintRun{}.stage : track.stage, track.cue};
        ++run.windows;
        run.levelDb.push_back(print.levelDb);
        run.rightDb.push_back(print.rightDb);
        run.toneHz.push_back(print.toneHz);
        // Runs break at fixed times, so that one change touches few lines.
        if (!prints.contains(window + 1) || (window + 1) % windowsInARun == 0)
            addRunLine(lines, std::exchange(run, {}));
    }
}

void readRun(Summary& summary, const PrintRun& run) {
    const auto at = [&](const std::vector<double>& list, std::int64_t index) {
        if (list.size() != 1 && std::ssize(list) != run.windows)
            throw Error{ErrorCode::badField, "each list needs one number, or one for each window"};
        return list[list.size() == 1 ? 0 : index];
    };
    auto& prints = summary.prints[run.cue.empty() ? Track{} : Track{run.stage, run.cue}];
    for (std::int64_t i = 0; i < run.windows; ++i)
        prints[run.ms / summary.windowMs + i] = {at(run.levelDb, i), at(run.rightDb, i), at(run.toneHz, i)};
}

void readEventLine(Summary& summary, protocol::Json json) {
    const auto ms = json.find("ms");
    if (!ms || ms->type() != protocol::JsonType::number)
        throw Error{ErrorCode::badField, "field \"ms\" must be a number"};
    const auto stage = json.find("stage");
    summary.eventsMs[kindOf(stage ? stage->string() : PrintRun{}.stage, json)].push_back(ms->number());
}

Summary readBaselineHeader(protocol::Json json) {
    if (const auto version = json.find("baseline"); !version || version->number() != Summary::currentVersion)
        throw Error{ErrorCode::badField,
                    fmt::format("this is not a baseline of version {}", Summary::currentVersion)};
    const auto header = protocol::read<BaselineHeader>(json);
    return {header.windowMs, header.tolerance};
}

}  // namespace

std::filesystem::path baselineOf(const std::filesystem::path& log) {
    auto baseline = log;
    if (log.extension() == ".jsonl") baseline.replace_extension();
    return baseline += ".baseline";
}

void writeBaseline(const std::filesystem::path& path, const Summary& summary) {
    TimedLines lines;
    for (const auto& [kind, times] : summary.eventsMs) addEventLines(lines, kind, times);
    for (const auto& [track, prints] : summary.prints) addPrintLines(lines, track, prints, summary.windowMs);
    std::ranges::stable_sort(lines, {}, &TimedLines::value_type::first);

    std::string text;
    protocol::writeObject(text, protocol::View::of(BaselineHeader{.windowMs = summary.windowMs,
                                                                  .tolerance = summary.tolerance}));
    text += '\n';
    for (const auto& [ms, line] : lines) text.append(line).push_back('\n');
    cli::replaceFile(path, text);
}

Summary readBaseline(const std::filesystem::path& path) {
    replay::TextLines lines{path};
    protocol::Document document;
    std::optional<Summary> summary;
    while (const auto text = lines.next()) {
        try {
            const protocol::Json json = document.parse(*text, protocol::Document::Comments::allowed);
            if (!summary) {
                summary = readBaselineHeader(json);
            } else if (json.find("event")) {
                readEventLine(*summary, json);
            } else {
                readRun(*summary, protocol::read<PrintRun>(json));
            }
        } catch (const Error& error) {
            lines.fail(error.what());
        }
    }
    if (!summary) lines.fail("the baseline is empty");
    for (auto& [kind, times] : summary->eventsMs) std::ranges::sort(times);
    return std::move(*summary);
}

}  // namespace cued::logs
