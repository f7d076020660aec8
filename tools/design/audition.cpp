#include <fmt/core.h>

#include <cmath>
#include <filesystem>
#include <numbers>

#include "protocol/design_ops.hpp"
#include "tools/cli/interrupt.hpp"
#include "tools/cli/output.hpp"
#include "tools/cli/session.hpp"
#include "tools/design/verbs.hpp"
#include "tools/design/wording.hpp"

namespace cued::design {
namespace {

using Milliseconds = std::chrono::duration<double, std::milli>;

struct Subject {
    protocol::CueSummary cue;
    Spatial stageSpatial;
};

struct Plan {
    bool loops = false;
    std::optional<Milliseconds> turn;  // of the orbit
    double radius = 1;
    std::optional<Milliseconds> length;
};

double positive(std::optional<double> given, double otherwise, std::string_view flag) {
    if (given && *given <= 0) throw cli::Failure{cli::Exit::usage, fmt::format("--{} must be above 0", flag)};
    return given.value_or(otherwise);
}

Plan planFrom(const cli::Arguments& arguments) {
    Plan plan{.loops = arguments.isOn("loop"), .radius = positive(arguments.number("radius"), 1, "radius")};
    if (arguments.isOn("orbit") || arguments.has("turn") || arguments.has("radius"))
        plan.turn = Milliseconds{positive(arguments.durationMs("turn"), 6000, "turn")};
    if (arguments.has("for")) plan.length = Milliseconds{positive(arguments.durationMs("for"), 0, "for")};
    return plan;
}

Subject findSubject(const std::string& name, cli::Session& session) {
    if (std::error_code error; std::filesystem::is_regular_file(name, error))
        return {.cue = {.files = {std::filesystem::canonical(name)}}};
    const auto stage = session.ask<protocol::CueList>(protocol::GetCues{});
    const protocol::CueSummary* cue = findNamed(stage.cues, name);
    if (cue == nullptr)
        throw Error{ErrorCode::unknownCue,
                    "no such file, and " + noCueNamed(name, session.welcome().state.cues)};
    if (!cue->spec && cue->files.empty())
        throw cli::Failure{cli::Exit::refused,
                           protocol::quote(name) + " is only in the game's memory; use `cuectl play`"};
    return {*cue, session.welcome().state.settings.spatial};
}

class Audition {
public:
    Audition(const std::optional<std::string>& socket, const Plan& plan)
        : session_{{.socket = socket, .startsDaemon = true}}, plan_{plan} {
        session_.join({.stage = "audition", .events = {{"voice:ended"}}, .exclusive = true});
    }

    // Each of a cue's files is a take of its own, so that all are heard.
    void declare(const std::string& name, Subject subject) {
        CueOptions& options = subject.cue.options;
        options.cooldownMs = 0;
        session_.tell(protocol::Destroy{});
        session_.tell(protocol::Configure{{.spatial = subject.stageSpatial}});
        if (subject.cue.spec)
            session_.tell(protocol::Define{
                .cue = takes_.emplace_back(name), .spec = *subject.cue.spec, .options = options});
        for (const std::filesystem::path file : subject.cue.files) {
            session_.tell(protocol::Load{.cue = takes_.emplace_back(file),
                                         .path = file.filename(),
                                         .root = file.parent_path(),
                                         .options = options});
        }
    }

    void run(bool quietly) {
        const cli::InterruptScope interruptible;
        start_ = cli::Session::Clock::now();
        for (std::size_t played = 0; played < takes_.size() || wantsMore(); ++played) {
            const std::string& take = takes_[played % takes_.size()];
            if (!quietly && played < takes_.size()) cli::print("playing " + take);
            if (!play(take, static_cast<Id>(played + 1))) break;
        }
        session_.tell(protocol::Destroy{});
        session_.tell(protocol::Sync{});
    }

private:
    static constexpr Id orbiter = 1;

    Milliseconds elapsed() const { return cli::Session::Clock::now() - start_; }
    bool wantsMore() const { return plan_.turn && elapsed() < plan_.length.value_or(*plan_.turn); }

    // From straight ahead, clockwise.
    void orbit() {
        if (!plan_.turn) return;
        const double angle = 2 * std::numbers::pi * (elapsed() / *plan_.turn);
        const Point at{plan_.radius * std::sin(angle), 0, -plan_.radius * std::cos(angle)};
        session_.tell(protocol::SetSource{.source = orbiter, .options = {.at = at}});
    }

    // False if the audition ended first.
    bool play(const std::string& take, Id voice) {
        constexpr std::chrono::milliseconds step{15};
        protocol::Play request{.cue = take, .voice = voice, .options = {.loop = plan_.loops}};
        if (plan_.turn) request.options.source = orbiter;
        orbit();
        session_.tell(request);
        while (!cli::interrupted() && (!plan_.length || elapsed() < *plan_.length)) {
            const auto event = session_.nextEvent(cli::Session::Clock::now() + step);
            const auto* ended = event ? event->message.as<VoiceEnded>() : nullptr;
            if (ended != nullptr && ended->reason == EndReason::skipped)
                throw cli::Failure{cli::Exit::refused,
                                   "nothing was heard; `cuectl status` shows whether there is an output"};
            if (ended != nullptr) return ended->reason == EndReason::finished;
            orbit();
        }
        return false;
    }

    cli::Session session_;
    Plan plan_;
    std::vector<std::string> takes_;
    cli::Session::Clock::time_point start_;
};

cli::Exit runAudition(const cli::Arguments& arguments, cli::Session& session) {
    const std::string name = *arguments.text("sound");
    const Plan plan = planFrom(arguments);
    Subject subject = findSubject(name, session);
    Audition audition{session.options().socket, plan};
    audition.declare(name, std::move(subject));
    audition.run(arguments.json());
    if (arguments.json()) cli::printJson(R"({"ok":true})");
    return cli::Exit::done;
}

}  // namespace

cli::Verb auditionVerb() {
    return {.name = "audition",
            .help = "Hear a file or a cue on a stage of its own",
            .example = "audition step.wav --orbit",
            .positionals = {{.name = "sound",
                             .value = "FILE|CUE",
                             .help = "a sound file, or one of the game's cues",
                             .offer = cli::Offer::cueOrFile,
                             .required = true}},
            .flags = {{.name = "orbit", .help = "circle the head once, repeating a short sound"},
                      {.name = "turn", .value = "TIME", .help = "how long one orbit takes (6s)"},
                      {.name = "radius", .value = "NUMBER", .help = "the orbit's distance (1)"},
                      {.name = "loop", .help = "loop until Ctrl-C"},
                      {.name = "for", .value = "TIME", .help = "stop after this long"}},
            .run = runAudition,
            .details =
                "A cue is heard with its options and tweak, each of its files in turn. The game hears of "
                "none of it, and its mute, ducking and channel volumes do not apply."};
}

}  // namespace cued::design
