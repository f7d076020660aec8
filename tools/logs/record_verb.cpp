#include <algorithm>
#include <cmath>

#include "protocol/limits.hpp"
#include "tools/cli/interrupt.hpp"
#include "tools/cli/output.hpp"
#include "tools/cli/session.hpp"
#include "tools/logs/verbs.hpp"

namespace cued::logs {
namespace {

void awaitEndOfRecording(cli::Session& session, const std::string& path, std::optional<double> durationMs) {
    using Clock = cli::Session::Clock;
    const auto deadline = durationMs
                              ? Clock::now() + std::chrono::microseconds{std::llround(*durationMs * 1000)}
                              : Clock::time_point::max();
    while (!cli::interrupted() && Clock::now() < deadline) {
        session.nextEvent(std::min(deadline, Clock::now() + std::chrono::milliseconds{250}));
        if (std::ranges::count(session.ask<protocol::Status>(protocol::GetStatus{}).recordings, path) == 0) {
            throw cli::Failure{cli::Exit::refused,
                               "the recording " + protocol::quote(path) +
                                   " was stopped, by another client or because it could not be written"};
        }
    }
}

cli::Exit runRecord(const cli::Arguments& arguments, cli::Session& session) {
    const auto log = arguments.text("log");
    const auto durationMs = arguments.durationMs("duration");
    if (arguments.isOn("stop") == log.has_value())
        throw cli::Failure{cli::Exit::usage, "give either a log to write, or --stop"};
    if (durationMs && (!log || arguments.isOn("detach")))
        throw cli::Failure{cli::Exit::usage, "--duration goes with neither --detach nor --stop"};
    if (durationMs && (*durationMs < 0 || *durationMs > limits::durationMs))
        throw cli::Failure{cli::Exit::usage, "--duration must be from 0 to 1e10 ms"};
    if (!log) {
        session.tell(protocol::Record{});
        return cli::Exit::done;
    }
    const std::string path = std::filesystem::absolute(*log);
    const cli::InterruptScope endsTidily;
    session.tell(protocol::Record{path});
    const std::string& stage = session.welcome().stage;
    if (arguments.json()) {
        cli::printJson("{\"stage\":" + protocol::quote(stage) + ",\"log\":" + protocol::quote(path) + '}');
    } else {
        cli::print("recording the stage " + protocol::quote(stage) + " to " + *log +
                   (arguments.isOn("detach") ? "; `cuectl record --stop` ends it" : "; Ctrl-C ends it"));
    }
    if (arguments.isOn("detach")) return cli::Exit::done;
    awaitEndOfRecording(session, path, durationMs);
    session.tell(protocol::Record{});
    return cli::Exit::done;
}

}  // namespace

cli::Verb recordVerb() {
    return {.name = "record",
            .help = "Record a stage to a log, from its present state",
            .example = "record level1.jsonl --duration 30s",
            .positionals = {{"log", "LOG", "the file to write", cli::Offer::file}},
            .flags = {{"duration", "TIME", "stop after this long, instead of at Ctrl-C"},
                      {"detach", "", "return at once, and leave the daemon recording"},
                      {"stop", "", "end the stage's recording"}},
            .run = runRecord,
            .details =
                "The log opens with the stage's settings, cues, loops and sources. For a replay that is "
                "exact to the bit, record from the daemon's start with `cued --record`."};
}

}  // namespace cued::logs
