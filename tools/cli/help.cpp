#include "tools/cli/help.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "tools/cli/catalogue.hpp"
#include "tools/cli/command_line.hpp"
#include "tools/cli/completion.hpp"
#include "tools/cli/output.hpp"
#include "tools/cli/values.hpp"

namespace cued::cli {
namespace {

constexpr std::string_view synopsis = "cuectl [--socket PATH] [--stage NAME] [--json] VERB ...";
constexpr std::string_view overview =
    "With no verb, cuectl is a prompt. The stage is --stage, else $CUED_STAGE, else the only one with a "
    "game, else the only one there is. A TIME is milliseconds, or has a unit: 250ms, 1.5s, 2m. A switch is "
    "turned off as --no-NAME or --NAME false.";
constexpr std::string_view exitStatuses =
    "Exit status: 0 done, 1 refused or an assertion failed, 2 bad usage or unreadable input, 3 no daemon.";

std::string spellingOf(const Parameter& flag) {
    return "--" + flag.name + (flag.value.empty() ? "" : ' ' + flag.value);
}

std::vector<Parameter> flagsToList(const Verb& verb) {
    auto flags = verb.flags;
    std::erase_if(flags, [&](const Parameter& flag) {
        return std::ranges::count(verb.positionals, flag.name, &Parameter::name) > 0;
    });
    return flags;
}

std::string usageOf(const Verb& verb) {
    std::string usage = "cuectl " + verb.name;
    for (const Parameter& each : verb.positionals) {
        const std::string value = each.value + (each.repeats ? "..." : "");
        usage += each.required ? ' ' + value : " [" + value + ']';
    }
    const auto flags = flagsToList(verb);
    for (const Parameter& flag : flags) usage += flag.required ? ' ' + spellingOf(flag) : "";
    return usage + (std::ranges::all_of(flags, &Parameter::required) ? "" : " [FLAGS]");
}

std::string meaningOf(const Parameter& parameter) {
    constexpr std::size_t mostShown = 6;
    auto choices = parameter.choices;
    if (choices.size() > mostShown) {
        choices.resize(mostShown - 1);
        choices.back() = "...";
    }
    return parameter.help + (choices.empty() ? "" : " [" + joined(choices, ", ") + ']');
}

std::string detailsOf(const Verb& verb) {
    return std::string{
        trimmed(verb.details + (verb.startsDaemon ? " Starts a daemon if none is running." : ""))};
}

void printParagraph(std::string_view text) {
    constexpr std::size_t columns = 79;
    print("");
    while (!text.empty()) {
        const std::size_t end = text.size() <= columns ? text.size() : text.rfind(' ', columns);
        print(text.substr(0, end));
        text = trimmed(text.substr(std::min(end, text.size())));
    }
}

void printVerbList(const std::vector<const Verb*>& verbs) {
    for (const Verb* verb : verbs)
        printLine({{fmt::format("  {:<15}", verb->name), Style::accent}, verb->help});
}

void printOverview() {
    printLine({{"Usage: ", Style::bold}, std::string{synopsis}});
    for (const VerbGroup& group : verbGroups()) {
        print("");
        print(group.title, Style::bold);
        for (const Verb& verb : group.verbs) printVerbList({&verb});
    }
    printParagraph(std::string{overview} + " `cuectl VERB --help` explains one verb.");
    printParagraph(exitStatuses);
}

std::string roffText(std::string_view text) {
    std::string escaped = "\\&";
    for (const char letter : text) {
        escaped += letter == '\\'   ? "\\e"
                   : letter == '-'  ? "\\-"
                   : letter == '\'' ? "\\(aq"
                                    : std::string{letter};
    }
    return escaped;
}

void printRoff(std::string_view macro, std::string_view text) {
    print(macro);
    print(roffText(text));
}

void printRoffEntry(std::string_view term, const Parameter& parameter) {
    print(".TP");
    printRoff(".B", term);
    print(roffText(meaningOf(parameter)));
}

void printRoffVerb(const Verb& verb) {
    printRoff(".SS", usageOf(verb));
    print(roffText(verb.help + ". " + detailsOf(verb)));
    for (const Parameter& each : verb.positionals) printRoffEntry(each.value, each);
    for (const Parameter& flag : flagsToList(verb)) printRoffEntry(spellingOf(flag), flag);
    printRoff(".PP", "Example: cuectl " + verb.example);
}

void printManual() {
    print(".TH CUECTL 1 \"\" \"cued " CUED_VERSION "\"");
    print(".SH NAME");
    print("cuectl \\- control the cued game-audio daemon");
    printRoff(".SH SYNOPSIS", synopsis);
    printRoff(".SH DESCRIPTION", overview);
    printRoff(".PP", exitStatuses);
    for (const Parameter& flag : globalFlags()) printRoffEntry(spellingOf(flag), flag);
    for (const VerbGroup& group : verbGroups()) {
        printRoff(".SH", group.title);
        for (const Verb& verb : group.verbs) printRoffVerb(verb);
    }
}

Exit explain(const Arguments& arguments, Session& /*session*/) {
    const auto words = arguments.all("verb");
    const std::string name = joined({words.begin(), words.end()}, " ");
    if (arguments.isOn("man")) {
        printManual();
    } else if (name.empty() || findVerb(name) != nullptr) {
        printHelp(findVerb(name));
    } else if (!familyOf(name).empty()) {
        printVerbList(familyOf(name));
    } else {
        refuseVerb(name);
    }
    return Exit::done;
}

}  // namespace

void printHelp(const Verb* verb) {
    if (verb == nullptr) return printOverview();
    printLine({{"Usage: ", Style::bold}, usageOf(*verb)});
    printParagraph(trimmed(verb->help + ". " + detailsOf(*verb)));
    print("");
    Table table;
    for (const Parameter& each : verb->positionals)
        table.add({{"  " + each.value, Style::accent}, meaningOf(each)});
    for (const Parameter& flag : flagsToList(*verb))
        table.add({{"  " + spellingOf(flag), Style::accent}, meaningOf(flag)});
    for (const Parameter& flag : globalFlags())
        table.add({{"  " + spellingOf(flag), Style::dim}, {flag.help, Style::dim}});
    table.print();
    print("");
    printLine({{"Example: ", Style::bold}, "cuectl " + verb->example});
}

std::vector<Verb> helpVerbs() {
    return {{.name = "help",
             .help = "Explain a verb, or list them all",
             .example = "help play",
             .positionals = {{.name = "verb",
                              .value = "VERB",
                              .help = "the verb to explain",
                              .offer = Offer::verb,
                              .repeats = true}},
             .flags = {{"man", "", "print the manual page, in roff"}},
             .run = explain},
            completionVerb(),
            demoVerb()};
}

}  // namespace cued::cli
