#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <set>

#include "server/replay/reader.hpp"
#include "tools/cli/output.hpp"
#include "tools/cli/output_file.hpp"
#include "tools/logs/check/baseline.hpp"
#include "tools/logs/check/survey.hpp"
#include "tools/logs/render_flags.hpp"
#include "tools/logs/verbs.hpp"

namespace cued::logs {
namespace {

using Path = std::filesystem::path;

struct FileLister final : replay::Observer {
    void onFile(const Path& file) override { files.insert(file.lexically_normal()); }
    std::set<Path> files;
};

bool isWithin(const Path& path, const Path& folder) {
    return std::ranges::mismatch(folder, path).in1 == folder.end();
}

// The assets keep their places among one another, so only the log's roots have to change.
class Bundle {
public:
    Bundle(Path log, const replay::Overrides& overrides, std::set<Path> files)
        : log_{std::move(log)}, base_{replay::baseOf(log_, overrides)}, files_{std::move(files)} {
        replay::Reader reader{log_};
        takeIn(reader.header().assetRoot);
        while (const auto line = reader.next()) {
            replay::mapPaths(line->request.body, [&](const std::string& path) {
                takeIn(path);
                return path;
            });
        }
    }

    // Returns how many assets it copied.
    std::size_t writeTo(const Path& folder) const {
        std::filesystem::create_directories(folder);
        writeLog(folder);
        copyIfThere(baselineOf(log_), baselineOf(folder / log_.filename()));
        return std::ranges::count_if(
            files_, [&](const Path& file) { return copyIfThere(file, folder / placeOf(file)); });
    }

private:
    void takeIn(const Path& root) {
        const Path whole = replay::resolve(base_, root);
        const auto firstInside = files_.lower_bound(whole);
        if (firstInside == files_.end() || !isWithin(*firstInside, whole)) return;
        if (top_.empty()) top_ = whole;
        while (!isWithin(whole, top_)) top_ = top_.parent_path();
    }

    std::string placeOf(const Path& path) const {
        const Path whole = replay::resolve(base_, path);
        const bool holdsAssets = !top_.empty() && isWithin(whole, top_);
        return holdsAssets ? replay::resolve("assets", whole.lexically_relative(top_)) : "assets";
    }

    // A load that failed in the recording has no file, and needs none.
    static bool copyIfThere(const Path& from, const Path& to) {
        if (!std::filesystem::is_regular_file(from)) return false;
        std::filesystem::create_directories(to.parent_path());
        return std::filesystem::copy_file(from, to);
    }

    std::string headerText(replay::Header header, const Path& folder) const {
        header.assetRoot = placeOf(header.assetRoot);
        if (header.hrtf) {
            copyIfThere(replay::resolve(base_, *header.hrtf), folder / "head.sofa");
            header.hrtf = "head.sofa";
        }
        std::string text;
        replay::writeHeader(text, header);
        return text;
    }

    // Nothing for a line with no paths.
    std::optional<std::string> rewritten(const replay::Line& line) const {
        bool hasPaths = false;
        const auto body = replay::mapPaths(line.request.body, [&](const std::string& path) {
            hasPaths = true;
            return placeOf(path);
        });
        if (!hasPaths) return std::nullopt;
        replay::Stamp stamp{.frame = line.frame};
        if (line.seen != line.frame) stamp.seen = line.seen;
        if (line.client != 0) stamp.client = line.client;
        std::string text;
        replay::writeLine(text, stamp, body);
        return text;
    }

    // The other lines are copied as they are, comments included.
    void writeLog(const Path& folder) const {
        replay::Reader reader{log_};
        cli::OutputFile copy{folder / log_.filename()};
        copy.write(headerText(reader.header(), folder));
        std::ifstream original{log_, std::ios::binary};
        auto line = reader.next();
        std::string text;
        for (std::size_t number = 1; std::getline(original, text); ++number) {
            if (!original.eof()) text += '\n';
            if (line && line->number == number) {
                text = rewritten(*line).value_or(text);
                line = reader.next();
            }
            if (number != reader.headerLine()) copy.write(text);
        }
        copy.close();
    }

    Path log_;
    Path base_;
    std::set<Path> files_;
    Path top_;  // the deepest folder that holds every root in use
};

cli::Exit runBundle(const cli::Arguments& arguments, cli::Session& /*session*/) {
    const Path log = *arguments.text("log");
    const Path folder = *arguments.text("folder");
    if (std::filesystem::exists(folder) &&
        !(std::filesystem::is_directory(folder) && std::filesystem::is_empty(folder)))
        throw cli::Failure{cli::Exit::usage,
                           protocol::quote(folder.string()) + " must be a new or an empty folder"};
    requireRereadable(log);
    const replay::Overrides overrides = overridesIn(arguments);
    FileLister lister;
    const replay::Outcome outcome = replay::play(log, overrides, std::array<replay::Observer*, 1>{&lister});
    const std::size_t copied = Bundle{log, overrides, std::move(lister.files)}.writeTo(folder);

    printFindings(log, findingsOf(outcome.refusals, outcome.format));
    printFindings(log, findingsOf(outcome.changedAssets, outcome.format));
    const std::string bundled = (folder / log.filename()).string();
    if (arguments.json()) {
        cli::printJson(fmt::format(R"({{"log":{},"assets":{}}})", protocol::quote(bundled), copied));
    } else {
        cli::print(fmt::format("wrote {}, with {} asset{}", bundled, copied, copied == 1 ? "" : "s"));
    }
    return outcome.refusals.empty() && outcome.changedAssets.empty() ? cli::Exit::done : cli::Exit::refused;
}

}  // namespace

cli::Verb bundleVerb() {
    return {
        .name = "bundle",
        .help = "Copy a log and its assets into a folder that replays anywhere",
        .example = "bundle level1.jsonl bug-report",
        .positionals =
            {{.name = "log", .value = "LOG", .help = "the log", .offer = cli::Offer::file, .required = true},
             {.name = "folder",
              .value = "DIR",
              .help = "a new or empty folder",
              .offer = cli::Offer::folder,
              .required = true}},
        .flags = {assetRootFlag()},
        .run = runBundle,
        .details =
            "The log's baseline goes with it. If an asset is missing or has changed, or a line is refused, "
            "the bundle is still written and the status is 1."};
}

}  // namespace cued::logs
