#include "tools/cli/command_line.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "protocol/json.hpp"
#include "protocol/suggest.hpp"
#include "tools/cli/catalogue.hpp"
#include "tools/cli/values.hpp"

namespace cued::cli {
namespace {

[[noreturn]] void refuseUsage(const std::string& fault, const Verb* verb) {
    throw Failure{Exit::usage,
                  fault + "; see cuectl " + (verb != nullptr ? verb->name + ' ' : "") + "--help"};
}

// The first word from `at` on that is neither a global flag nor the value of one.
Words::iterator nextBareWord(Words::iterator at, Words::iterator end) {
    for (; at != end && looksLikeFlag(*at); ++at) {
        const Parameter* flag = flagSpelt(*at, globalFlags());
        if (flag != nullptr && !flag->value.empty() && at + 1 != end) ++at;
    }
    return at;
}

// `--paused false` means --paused=false.
void joinSwitchValues(Words& words, const std::vector<Parameter>& flags) {
    for (auto word = words.begin(); word != words.end() && word + 1 != words.end() && *word != "--"; ++word) {
        const Parameter* flag = flagSpelt(*word, flags);
        if (flag == nullptr || !flag->value.empty() || (word[1] != "true" && word[1] != "false")) continue;
        *word += '=' + word[1];
        words.erase(word + 1);
    }
}

// Returns the words that no flag took.
Words parseFlags(Words words, Command& command, const std::vector<Parameter>& flags) {
    CLI::App app;
    app.set_help_flag();
    app.allow_extras();
    std::vector<CLI::Option*> options;
    for (const Parameter& flag : flags) {
        const std::string name = (flag.name == "help" ? "-h,--" : "--") + flag.name;
        CLI::Option* option =
            flag.value.empty() ? app.add_flag(name + ",!--no-" + flag.name) : app.add_option(name);
        options.push_back(option->take_all());
    }
    std::ranges::reverse(words);
    try {
        app.parse(words);
    } catch (const CLI::ArgumentMismatch& error) {
        const std::string_view fault = error.what();
        refuseUsage(std::string{fault.substr(0, fault.find(':'))} + " needs a value", command.verb);
    }
    for (std::size_t i = 0; i < flags.size(); ++i) {
        for (const std::string& value : options[i]->results()) command.arguments.add(flags[i].name, value);
    }
    return app.remaining();
}

[[noreturn]] void refuseFlag(const std::string& word, const Verb* verb, const std::vector<Parameter>& flags) {
    const std::string typed = word.substr(0, word.find('='));
    const std::string fault = "there is no flag " + protocol::quote(typed);
    protocol::Suggestion suggestion{typed};
    for (const Parameter& flag : flags) {
        const std::string name = "--" + flag.name;
        if (name.starts_with(typed + '-'))
            throw Failure{Exit::usage, fault + "; did you mean " + protocol::quote(name) + '?'};
        suggestion.consider(name);
    }
    if (suggestion.text().empty()) refuseUsage(fault, verb);
    throw Failure{Exit::usage, fault + suggestion.text()};
}

void takePositionals(const Words& words, Command& command, const std::vector<Parameter>& flags) {
    auto waiting =
        command.verb != nullptr ? std::span{command.verb->positionals} : std::span<const Parameter>{};
    bool flagsEnded = false;
    for (const std::string& word : words) {
        if (word == "--" && !std::exchange(flagsEnded, true)) continue;
        if (!flagsEnded && looksLikeFlag(word)) refuseFlag(word, command.verb, flags);
        while (!waiting.empty() && !waiting.front().repeats && command.arguments.has(waiting.front().name))
            waiting = waiting.subspan(1);
        if (waiting.empty()) refuseUsage(protocol::quote(word) + " is one argument too many", command.verb);
        command.arguments.add(waiting.front().name, word);
    }
}

void checkPresence(const Command& command) {
    for (const Parameter& each : command.verb->positionals) {
        if (each.required && !command.arguments.has(each.name))
            refuseUsage(each.value + " is missing", command.verb);
    }
    for (const Parameter& each : command.verb->flags) {
        if (each.required && !command.arguments.has(each.name))
            refuseUsage("--" + each.name + " is missing", command.verb);
    }
}

}  // namespace

bool looksLikeFlag(std::string_view word) {
    return word.size() > 1 && word[0] == '-' && word[1] != '.' && (word[1] < '0' || word[1] > '9');
}

const Parameter* flagSpelt(std::string_view word, const std::vector<Parameter>& flags) {
    if (!word.starts_with("--")) return nullptr;
    const auto found = std::ranges::find(flags, word.substr(2), &Parameter::name);
    return found == flags.end() ? nullptr : &*found;
}

const Verb* takeVerb(Words& words, std::string& name) {
    auto word = nextBareWord(words.begin(), words.end());
    if (word == words.end()) return nullptr;
    name = *word;
    word = words.erase(word);
    word = nextBareWord(word, words.end());
    if (word != words.end() &&
        (findVerb(name + ' ' + *word) != nullptr || (findVerb(name) == nullptr && !familyOf(name).empty()))) {
        name += ' ' + *word;
        words.erase(word);
    }
    return findVerb(name);
}

void refuseVerb(const std::string& name) {
    Words family;
    for (const Verb* verb : familyOf(name)) family.push_back(protocol::quote(verb->name));
    if (!family.empty()) refuseUsage("say " + joined(family, " or "), nullptr);
    protocol::Suggestion suggestion{name};
    for (const Verb* verb : allVerbs()) {
        suggestion.consider(verb->name);
        suggestion.consider(verb->name.substr(0, verb->name.find(' ')));
    }
    const std::string fault = "there is no verb " + protocol::quote(name);
    if (suggestion.text().empty()) refuseUsage(fault, nullptr);
    throw Failure{Exit::usage, fault + suggestion.text()};
}

Command parseCommand(Words words) {
    std::string name;
    Command command{takeVerb(words, name)};
    if (command.verb == nullptr && !familyOf(name).empty() && std::ranges::count(words, "--help") > 0) {
        return parseCommand({"help", name});
    }
    if (command.verb == nullptr && !name.empty()) refuseVerb(name);
    const auto flags = allFlagsOf(command.verb);
    joinSwitchValues(words, flags);
    takePositionals(parseFlags(std::move(words), command, flags), command, flags);
    if (command.verb != nullptr && !command.arguments.has("help") && !command.arguments.has("version"))
        checkPresence(command);
    return command;
}

}  // namespace cued::cli
