#include <fmt/core.h>
#include <unistd.h>

#include <chrono>
#include <list>

#include "protocol/wire.hpp"
#include "server/replay/wav_writer.hpp"
#include "tools/cli/output.hpp"
#include "tools/cli/output_file.hpp"
#include "tools/logs/output_guard.hpp"
#include "tools/logs/render_flags.hpp"
#include "tools/logs/report/markup.hpp"
#include "tools/logs/report/picture.hpp"
#include "tools/logs/verbs.hpp"

namespace cued::logs {
namespace {

// Writes the sound and the events, and tells a person how it is going.
class ReplayOutputs final : public replay::Observer {
public:
    explicit ReplayOutputs(const cli::Arguments& arguments) : arguments_{arguments} {}
    ~ReplayOutputs() override { eraseProgress(); }

    void onStart(const replay::Format& format) override {
        format_ = format;
        if (const auto path = arguments_.text("wav"))
            wav_.emplace(drafts_.emplace_back(*path).path(), format.rate, format.channels);
        if (const auto path = arguments_.text("events")) events_.emplace(drafts_.emplace_back(*path).path());
    }

    void onSound(Frame /*start*/, std::span<const float> interleaved) override {
        if (wav_) wav_->write(interleaved);
    }

    void onEvent(Frame frame, std::string_view stage, protocol::View event) override {
        if (!events_) return;
        std::string line;
        protocol::writeEvent(line, event);
        writeEventLine(line, fmt::format(R"("frame":{},"stage":{})", frame, protocol::quote(stage)));
    }

    void onRefusal(const replay::Problem& refusal, std::string_view reply) override {
        eraseProgress();
        printFindings(*arguments_.text("log"), findingsOf({refusal}, format_));
        if (events_)
            writeEventLine(reply, fmt::format(R"("frame":{},"line":{})", refusal.frame, refusal.line));
    }

    void onBlock(const engine::Engine& engine, double shareOfLog) override {
        if (!showsProgress_ || Clock::now() < nextProgress_) return;
        nextProgress_ = Clock::now() + std::chrono::milliseconds{200};
        progressShown_ = true;
        fmt::print(
            stderr, "\r{} rendered{}\x1b[K", cli::durationText(format_.msAt(engine.rendered())),
            shareOfLog > 0 && shareOfLog < 1 ? fmt::format(", {:.0f}% of the log", 100 * shareOfLog) : "");
    }

    void onEnd(const engine::Engine& /*engine*/) override {
        eraseProgress();
        if (wav_) wav_->close();
        if (events_) events_->close();
    }

    void publish() {
        for (cli::Draft& draft : drafts_) draft.publish();
    }

private:
    using Clock = std::chrono::steady_clock;

    void writeEventLine(std::string_view object, std::string_view moreMembers) {
        object.remove_suffix(1);
        events_->write(fmt::format("{},{}}}\n", object, moreMembers));
    }

    void eraseProgress() noexcept {
        if (std::exchange(progressShown_, false)) std::fputs("\r\x1b[K", stderr);
    }

    const cli::Arguments& arguments_;
    replay::Format format_;
    std::list<cli::Draft> drafts_;
    std::optional<replay::WavWriter> wav_;
    std::optional<cli::OutputFile> events_;
    const bool showsProgress_ =
        isatty(STDERR_FILENO) != 0 && (arguments_.text("events") != "-" || isatty(STDOUT_FILENO) == 0);
    Clock::time_point nextProgress_ = Clock::now() + std::chrono::milliseconds{500};
    bool progressShown_ = false;
};

void printOutcome(const cli::Arguments& arguments, const replay::Outcome& outcome, const Result& result) {
    if (arguments.text("events") == "-" || arguments.text("report") == "-") return;
    const auto& format = outcome.format;
    if (arguments.json()) {
        cli::printJson(fmt::format(
            R"({{"ok":{},"frames":{},"rate":{},"channels":{},"failures":{},"notes":{}}})", result.passed(),
            outcome.frames, format.rate, format.channels, jsonOf(result.failures()), jsonOf(result.notes)));
    } else {
        cli::print(fmt::format("rendered {}: {} frames of {} channels at {} Hz",
                               secondsText(format.msAt(outcome.frames)), outcome.frames, format.channels,
                               format.rate));
    }
}

cli::Exit runReplay(const cli::Arguments& arguments, cli::Session& session) {
    const std::filesystem::path log = *arguments.text("log");
    const replay::Overrides overrides = overridesIn(arguments);
    if (arguments.isOn("live")) {
        for (const char* flag : {"wav", "events", "report", "rate", "block", "seed", "speakers", "hrtf"}) {
            if (arguments.has(flag))
                throw cli::Failure{cli::Exit::usage,
                                   fmt::format("--live renders nothing itself, so it takes no --{}", flag)};
        }
        return sendLive(log, overrides, session);
    }
    OutputGuard guard{arguments, {"wav", "events", "report"}, {&log, 1}};
    if (arguments.text("wav") == "-")
        throw cli::Failure{cli::Exit::usage, "--wav needs a file, because a WAV's header is written last"};

    ReplayOutputs outputs{arguments};
    Picture picture;
    std::vector<Listener*> listeners;
    if (arguments.has("report")) listeners.push_back(&picture);
    const replay::Outcome outcome = analyse(log, overrides, listeners, {&outputs, &guard});
    guard.requireNoClash();
    outputs.publish();

    const auto changed = findingsOf(outcome.changedAssets, outcome.format);
    Result result{log,
                  {{"requests", findingsOf(outcome.refusals, outcome.format)}, {"assets", changed}},
                  findingsOf(outcome.notes, outcome.format)};
    printFindings(log, changed);
    printFindings(log, result.notes);
    printOutcome(arguments, outcome, result);
    if (const auto report = arguments.text("report")) {
        for (Verdict& verdict : result.verdicts) abridge(verdict.failures);
        result.picture = picture.html(result.failures());
        cli::writeFile(*report, reportHtml({&result, 1}));
    }
    return result.passed() ? cli::Exit::done : cli::Exit::refused;
}

}  // namespace

cli::Verb replayVerb() {
    return {
        .name = "replay",
        .help = "Render a log, with no daemon or device",
        .example = "replay level1.jsonl --wav level1.wav",
        .positionals =
            {{.name = "log", .value = "LOG", .help = "the log", .offer = cli::Offer::file, .required = true}},
        .flags = withRenderFlags(
            {{"wav", "FILE", "write the sound, as 32-bit floats", cli::Offer::file},
             {"events", "FILE", "write every event and refusal; - for standard output", cli::Offer::file},
             {"report", "FILE", "write a web page that shows and plays the render", cli::Offer::file},
             {"live", "", "send the log to the daemon instead, at its own pace"}}),
        .run = runReplay,
        .startsDaemon = true,
        .details =
            "A refused line is reported and the replay goes on. The status is 1 if a line was refused that "
            "the recording does not show as refused, or if an asset has changed since the recording."};
}

}  // namespace cued::logs
