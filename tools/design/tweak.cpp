#include <fmt/core.h>

#include <algorithm>

#include "protocol/design_ops.hpp"
#include "tools/cli/output.hpp"
#include "tools/cli/session.hpp"
#include "tools/cli/shape_flags.hpp"
#include "tools/design/save_tweaks.hpp"
#include "tools/design/verbs.hpp"
#include "tools/design/wording.hpp"

namespace cued::design {
namespace {

using protocol::TweakList;

// A tweak may wait for a cue that a later level declares, but a mistyped name should not pass for one.
void refuseUnknownCue(const std::string& cue, cli::Session& session) {
    const auto cues = session.ask<protocol::State>(protocol::GetState{}).cues;
    if (std::ranges::count(cues, cue) != 0) return;
    if (findNamed(session.ask<TweakList>(protocol::Tweak{}).tweaks, cue) != nullptr) return;
    throw Error{ErrorCode::unknownCue,
                noCueNamed(cue, cues) + " (--ahead tweaks a cue before it is declared)"};
}

void printTweaks(const TweakList& list) {
    if (list.tweaks.empty()) return cli::print("no tweaks");
    cli::Table table{{"CUE", "TWEAK"}};
    for (const auto& [cue, overrides] : list.tweaks)
        table.add({cue, fieldsText(protocol::View::of(overrides))});
    table.print();
}

TweakList save(const std::string& bank, protocol::Tweak tweak, const cli::Arguments& arguments,
               cli::Session& session) {
    const bool revertAfter = std::exchange(tweak.revert, false);
    auto all = session.ask<TweakList>(tweak);
    auto chosen = all.tweaks;
    std::erase_if(chosen, [&](const auto& each) { return tweak.cue && each.first != *tweak.cue; });
    if (chosen.empty()) throw cli::Failure{cli::Exit::refused, "there are no tweaks to save"};
    saveTweaks(bank, chosen, session.ask<protocol::CueList>(protocol::GetCues{}));
    if (!arguments.json()) {
        cli::print(fmt::format("saved {} to {}{}", counted(chosen.size(), "tweak"), bank,
                               revertAfter ? "" : "; until you revert them, these still lie over it:"),
                   cli::Style::good);
    }
    return revertAfter ? session.ask<TweakList>(protocol::Tweak{.cue = tweak.cue, .revert = true}) : all;
}

cli::Exit runTweak(const cli::Arguments& arguments, cli::Session& session) {
    const protocol::Tweak tweak{.cue = arguments.text("cue"),
                                .revert = arguments.isOn("revert"),
                                .overrides = cli::readFlags<protocol::Overrides>(arguments)};
    const bool overrides = tweak.overrides != protocol::Overrides{};
    if (arguments.isOn("list") && (overrides || tweak.revert || arguments.has("save")))
        throw cli::Failure{cli::Exit::usage, "--list changes nothing, so it goes with no flag that would"};
    if (!tweak.cue && overrides) throw cli::Failure{cli::Exit::usage, "name the cue to tweak"};
    if (tweak.cue && !arguments.isOn("ahead")) refuseUnknownCue(*tweak.cue, session);
    const auto bank = arguments.text("save");
    const TweakList list = bank ? save(*bank, tweak, arguments, session) : session.ask<TweakList>(tweak);
    if (arguments.json()) {
        cli::printJson(protocol::View::of(list));
    } else {
        printTweaks(list);
    }
    return cli::Exit::done;
}

}  // namespace

cli::Verb tweakVerb() {
    std::vector<cli::Parameter> flags{
        {.name = "list", .help = "only show the stage's tweaks"},
        {.name = "revert",
         .help = "drop the cue's tweak or, with no cue, all of them; with --save, after saving"},
        {.name = "save",
         .value = "BANK",
         .help = "write the cue's tweak, or all, into a bank",
         .offer = cli::Offer::file},
        {.name = "ahead", .help = "accept a cue that the game has not declared yet"},
    };
    std::ranges::move(cli::flagsOf(protocol::shapeOf<protocol::Overrides>()), std::back_inserter(flags));
    return {
        .name = "tweak",
        .help = "Lay options over whatever the game declares",
        .example = "tweak coin --gain-db -3 --pitch +2",
        .positionals = {{.name = "cue", .value = "CUE", .help = "the cue's name", .offer = cli::Offer::cue}},
        .flags = std::move(flags),
        .run = runTweak,
        .details =
            "Each value takes the place of the cue's own, and outlasts the game's next declaration of it. "
            "Saving keeps the bank's comments, order and line endings."};
}

}  // namespace cued::design
