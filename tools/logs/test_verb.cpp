#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <set>
#include <thread>

#include "tools/cli/output.hpp"
#include "tools/cli/output_file.hpp"
#include "tools/logs/check/baseline.hpp"
#include "tools/logs/check/survey.hpp"
#include "tools/logs/output_guard.hpp"
#include "tools/logs/render_flags.hpp"
#include "tools/logs/report/markup.hpp"
#include "tools/logs/report/picture.hpp"
#include "tools/logs/verbs.hpp"

namespace cued::logs {
namespace {

struct TestOptions {
    replay::Overrides overrides;
    bool updates = false;
    bool draws = false;
    OutputGuard* guard = nullptr;
};

// Renders one log, for its expectations and its baseline.
class Trial {
public:
    Trial(Result& result, const TestOptions& options)
        : result_{result}, options_{options}, baselinePath_{baselineOf(result.log)} {}

    void run() {
        prepare();
        const replay::Outcome outcome =
            analyse(result_.log, options_.overrides, listeners_, {options_.guard});
        result_.notes = findingsOf(outcome.notes, outcome.format);
        if (outcome.cutOff) {
            result_.verdicts.push_back({"the recording is whole", {result_.notes.back()}});
            result_.notes.pop_back();
        }
        // Whether a new version of a sound matters is for the checks to say.
        for (const Finding& changed : findingsOf(outcome.changedAssets, outcome.format))
            result_.notes.push_back(changed);

        result_.verdicts.push_back({"no line is refused", findingsOf(outcome.refusals, outcome.format)});
        for (const auto& check : checks_) result_.verdicts.push_back(check->verdict(outcome.frames));
        if (options_.updates) {
            update();
        } else if (baseline_) {
            compareWithBaseline();
        }
        if (checks_.empty() && outcome.refusals.empty()) requireABaseline();
        for (Verdict& verdict : result_.verdicts) abridge(verdict.failures);
        if (options_.draws) result_.picture = picture_.html(result_.failures());
    }

private:
    void prepare() {
        const Survey found = survey(result_.log, options_.overrides);
        for (const Check::Setup& setup : found.expectations)
            listeners_.push_back(checks_.emplace_back(makeCheck(setup)).get());
        if (std::filesystem::exists(baselinePath_)) readOldBaseline();
        if (options_.updates || baseline_)
            listeners_.push_back(
                &summariser_.emplace(options_.updates ? windowMsFor(found.lastLineMs) : baseline_->windowMs));
        if (options_.draws) listeners_.push_back(&picture_);
    }

    // An update is the way out of a damaged baseline, such as one with a merge conflict.
    void readOldBaseline() {
        try {
            baseline_ = readBaseline(baselinePath_);
        } catch (const std::runtime_error& error) {
            if (!options_.updates)
                throw std::runtime_error{std::string{error.what()} + "; --update writes it afresh"};
        }
    }

    void update() {
        if (!result_.passed()) {
            result_.notes.push_back({.message = "the baseline was not updated, because the log fails"});
            return;
        }
        Summary summary = summariser_->summary();
        if (baseline_) summary.tolerance = baseline_->tolerance;
        baseline_ = std::move(summary);
        writeBaseline(baselinePath_, *baseline_);
    }

    void compareWithBaseline() {
        auto differences = compare(*baseline_, summariser_->summary());
        blameLines(differences, result_.log, static_cast<double>(baseline_->windowMs));
        result_.verdicts.push_back({"matches its baseline", std::move(differences)});
    }

    void requireABaseline() {
        if (baseline_ && !(baseline_->eventsMs.empty() && baseline_->prints.empty())) return;
        result_.verdicts.push_back(
            {"has something to check",
             {{.message = baseline_
                              ? "nothing to check: the log makes no sound and no event"
                              : "nothing to check: add an expect line, or make a baseline with --update"}}});
    }

    Result& result_;
    const TestOptions& options_;
    const std::filesystem::path baselinePath_;
    std::optional<Summary> baseline_;
    std::vector<std::unique_ptr<Check>> checks_;
    std::optional<Summariser> summariser_;
    Picture picture_;
    std::vector<Listener*> listeners_;
};

Result testLog(const std::filesystem::path& log, const TestOptions& options) {
    const auto start = std::chrono::steady_clock::now();
    Result result{log};
    try {
        Trial{result, options}.run();
    } catch (const std::exception& error) {
        result.unreadable = error.what();
    }
    result.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    return result;
}

// Follows links. A folder that has several names is searched once.
std::set<std::filesystem::path> logsUnder(const std::filesystem::path& top) {
    std::set<std::filesystem::path> logs;
    std::set<std::filesystem::path> searched;
    for (std::set<std::filesystem::path> folders{top}; !folders.empty();) {
        const std::filesystem::path folder = folders.extract(folders.begin()).value();
        if (!searched.insert(std::filesystem::canonical(folder)).second) continue;
        for (const auto& entry : std::filesystem::directory_iterator{folder}) {
            if (std::error_code broken; entry.is_directory(broken)) {
                folders.insert(entry.path());
            } else if (entry.path().extension() == ".jsonl") {
                logs.insert(entry.path());
            }
        }
    }
    return logs;
}

std::vector<std::filesystem::path> findLogs(std::span<const std::string> given) {
    std::set<std::filesystem::path> logs;
    for (const std::filesystem::path path : given) {
        if (!std::filesystem::is_directory(path)) {
            logs.insert(path);
            continue;
        }
        auto found = logsUnder(path);
        if (found.empty())
            throw cli::Failure{cli::Exit::usage,
                               protocol::quote(path.string()) + " holds no logs, whose names end in .jsonl"};
        logs.merge(found);
    }
    return {logs.begin(), logs.end()};
}

void printResultJson(const Result& result) {
    cli::printJson(fmt::format(R"({{"log":{},"ok":{},"error":{},"failures":{},"notes":{}}})",
                               protocol::quote(result.log.string()), result.passed(),
                               result.unreadable ? protocol::quote(*result.unreadable) : "null",
                               jsonOf(result.failures()), jsonOf(result.notes)));
}

void printResult(const Result& result, bool updated) {
    cli::printLine(
        {result.passed() ? cli::Text{"ok    ", cli::Style::good} : cli::Text{"FAIL  ", cli::Style::bad},
         result.log.string(),
         {updated && result.passed() ? "  wrote " + baselineOf(result.log).string() : "", cli::Style::dim}});
    if (result.unreadable) cli::print("  " + *result.unreadable);
    for (const Finding& failure : result.failures()) cli::print("  " + describe(result.log, failure));
    for (const Finding& note : result.notes) cli::print("  " + describe(result.log, note), cli::Style::dim);
}

// Results are shown in the logs' order, each as soon as it can be.
template <class Show>
std::vector<Result> testAll(const std::vector<std::filesystem::path>& logs, const TestOptions& options,
                            std::size_t jobs, Show show) {
    std::vector<std::promise<Result>> promised(logs.size());
    std::atomic<std::size_t> next = 0;
    std::vector<std::jthread> workers;
    while (workers.size() < std::min(jobs, logs.size())) {
        workers.emplace_back([&] {
            for (std::size_t i = next++; i < logs.size(); i = next++)
                promised[i].set_value(testLog(logs[i], options));
        });
    }
    std::vector<Result> results;
    for (auto& promise : promised) show(results.emplace_back(promise.get_future().get()));
    return results;
}

cli::Exit runTests(const cli::Arguments& arguments, cli::Session& /*session*/) {
    const auto jobs = arguments.integer("jobs").value_or(std::max(std::thread::hardware_concurrency(), 1U));
    if (jobs < 1) throw cli::Failure{cli::Exit::usage, "--jobs must be at least 1"};
    const auto logs = findLogs(arguments.all("logs"));
    OutputGuard guard{arguments, {"junit", "report"}, logs};
    const TestOptions options{overridesIn(arguments), arguments.isOn("update"), arguments.has("report"),
                              &guard};

    const auto results = testAll(logs, options, jobs, [&](const Result& result) {
        arguments.json() ? printResultJson(result) : printResult(result, options.updates);
    });
    const auto passed = std::ranges::count_if(results, &Result::passed);
    if (!arguments.json())
        cli::print(fmt::format("{} passed, {} failed", passed, std::ssize(results) - passed));
    guard.requireNoClash();
    if (const auto path = arguments.text("junit")) cli::writeFile(*path, junitXml(results));
    if (const auto path = arguments.text("report")) cli::writeFile(*path, reportHtml(results));

    if (std::ranges::any_of(results, [](const Result& each) { return each.unreadable.has_value(); }))
        return cli::Exit::usage;
    return passed == std::ssize(results) ? cli::Exit::done : cli::Exit::refused;
}

}  // namespace

cli::Verb testVerb() {
    return {
        .name = "test",
        .help = "Check logs against their expect lines and baselines",
        .example = "test sounds/ --junit results.xml",
        .positionals = {{.name = "logs",
                         .value = "LOG|DIR",
                         .help = "logs, or folders to search for *.jsonl",
                         .offer = cli::Offer::file,
                         .required = true,
                         .repeats = true}},
        .flags = withRenderFlags(
            {{"update", "", "write each log's baseline from what it renders now"},
             {"junit", "FILE", "write the results as JUnit XML", cli::Offer::file},
             {"report", "FILE", "write a web page that shows and plays each log", cli::Offer::file},
             {"jobs", "N", "how many logs to render at once (one for each core)"}}),
        .run = runTests,
        .details =
            "The baseline of NAME.jsonl is NAME.baseline, beside it. A log fails if a line is refused, an "
            "expectation is not met, it differs from its baseline, or it has nothing to check."};
}

}  // namespace cued::logs
