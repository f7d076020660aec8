#include <fmt/core.h>

#include <cmath>

#include "protocol/design_ops.hpp"
#include "tools/cli/output.hpp"
#include "tools/cli/session.hpp"
#include "tools/design/verbs.hpp"
#include "tools/design/wording.hpp"

namespace cued::design {
namespace {

using protocol::Outcome;
using protocol::PlayRecord;

std::string_view reasonFor(Outcome outcome) {
    switch (outcome) {
        case Outcome::heard:
            return "";
        case Outcome::waiting:
            return "it is waiting for its start time";
        case Outcome::notLoaded:
            return "the cue was not loaded";
        case Outcome::locked:
            return "the stage was locked, or had no output";
        case Outcome::muted:
            return "it was muted";
        case Outcome::paused:
            return "it was paused";
        case Outcome::cooldown:
            return "the cue was cooling down (cooldownMs)";
        case Outcome::limit:
            return "too many were playing (maxInstances)";
        case Outcome::stolen:
            return "it was stolen by a newer play (maxInstances)";
        case Outcome::stopped:
            return "it was stopped";
        case Outcome::tooFar:
            return "it was too far away";
        case Outcome::overBudget:
            return "louder or higher-priority voices filled the budget (voiceBudget)";
        case Outcome::ducked:
            return "it was ducked";
        case Outcome::silenced:
            return "its volume, its channel's or the master's was near 0";
        case Outcome::suspended:
            return "it was suspended";
    }
    return "";
}

cli::Text verdictOn(const PlayRecord& play) {
    constexpr double silenceDb = -60;
    const std::string reason{reasonFor(play.outcome)};
    const std::string heard = fmt::format("heard at {} dB", std::lround(play.levelDb.value_or(silenceDb)));
    if (play.outcome == Outcome::heard) return {heard, cli::Style::good};
    if (play.levelDb > silenceDb) return {heard + ", but " + reason, cli::Style::warning};
    return {"not heard: " + reason, cli::Style::bad};
}

std::string circumstancesOf(const PlayRecord& play) {
    std::string text;
    const auto add = [&](const std::string& part) { text += (text.empty() ? "" : ", ") + part; };
    if (play.channel) add("on " + *play.channel);
    if (play.distance) add(cli::shortNumber(*play.distance) + " away");
    if (const long ducked = std::abs(std::lround(play.duckedDb.value_or(0))); ducked != 0)
        add(fmt::format("ducked by {} dB", ducked));
    if (play.playing) add("still playing");
    return text;
}

void printStanding(const std::string& cue, const protocol::Explanation& why, cli::Session& session) {
    if (why.loading) {
        cli::print(cue + " is still loading", cli::Style::warning);
    } else if (!why.declared) {
        const auto cues = session.ask<protocol::State>(protocol::GetState{}).cues;
        cli::print("not loaded: " + noCueNamed(cue, cues), cli::Style::bad);
    }
    if (why.loadFault) {
        cli::print(fmt::format("its last load failed{}: {}",
                               why.declared ? ", so it keeps its old sound" : "", *why.loadFault),
                   cli::Style::bad);
    }
    const auto list = session.ask<protocol::TweakList>(protocol::Tweak{});
    if (const auto* tweak = findNamed(list.tweaks, cue))
        cli::print("tweaked: " + fieldsText(protocol::View::of(*tweak)));
    if (why.declared && why.plays.empty()) cli::print(cue + " is ready, but nothing has played it");
}

// A record holds a play's loudest moment, which says little about a loop that began long ago.
void addPresent(cli::Table& table, const std::string& cue, cli::Session& session) {
    const auto meters = session.ask<protocol::Meters>(protocol::GetMeters{});
    for (const protocol::VoiceMeter& voice : meters.voices) {
        if (voice.cue != cue || !voice.loop) continue;
        PlayRecord now{.channel = voice.channel};
        if (const auto* channel = findNamed(meters.channels, voice.channel)) now.duckedDb = channel->duckedDb;
        return table.add({"now",
                          fmt::format("looping at {} dB", std::lround(voice.levelDb)),
                          {circumstancesOf(now), cli::Style::dim}});
    }
}

cli::Exit runWhy(const cli::Arguments& arguments, cli::Session& session) {
    const std::string cue = *arguments.text("cue");
    const auto why = session.ask<protocol::Explanation>(protocol::Why{cue});
    if (arguments.json()) {
        cli::printJson(protocol::View::of(why));
        return cli::Exit::done;
    }
    printStanding(cue, why, session);
    cli::Table table;
    for (const PlayRecord& play : why.plays) {
        table.add({cli::durationText(std::round(std::max(0.0, why.clockMs - play.clockMs))) + " ago",
                   verdictOn(play),
                   {circumstancesOf(play), cli::Style::dim}});
    }
    addPresent(table, cue, session);
    table.print();
    return cli::Exit::done;
}

}  // namespace

cli::Verb whyVerb() {
    return {.name = "why",
            .help = "Explain a cue's last plays: how loud each was, or why it was not heard",
            .example = "why coin",
            .positionals = {{.name = "cue",
                             .value = "CUE",
                             .help = "the cue's name",
                             .offer = cli::Offer::cue,
                             .required = true}},
            .run = runWhy};
}

}  // namespace cued::design
