#include "tools/cli/completion.hpp"

#include <algorithm>
#include <filesystem>

#include "tools/cli/catalogue.hpp"
#include "tools/cli/output.hpp"
#include "tools/cli/stage_choice.hpp"
#include "tools/cli/values.hpp"

namespace cued::cli {
namespace {

constexpr std::string_view bashScript = R"sh(_cuectl() {
    mapfile -t COMPREPLY < <("${1/#\~\//$HOME/}" completion bash --line="${COMP_LINE:0:COMP_POINT}" 2>/dev/null)
    if [[ ${COMPREPLY[0]-} == */ ]]; then compopt -o nospace; fi
}
complete -F _cuectl cuectl)sh";

constexpr std::string_view zshScript = R"sh(#compdef cuectl
_cuectl() {
    local line="${words[1,CURRENT-1]} ${compstate[quote]}$PREFIX"
    local -a offers=(${(f)"$(${~words[1]} completion zsh --line="$line" 2>/dev/null)"})
    compadd -S '' -- ${(M)offers:#*/}
    compadd -- ${offers:#*/}
}
if [[ $funcstack[1] == _cuectl ]]; then _cuectl; else compdef _cuectl cuectl; fi)sh";

Words filesBeside(const std::string& typed, bool onlyFolders) {
    const std::string folder = typed.substr(0, typed.rfind('/') + 1);
    const bool wantsHidden = typed.substr(folder.size()).starts_with('.');
    Words names;
    std::error_code fault;
    for (const auto& entry :
         std::filesystem::directory_iterator{folder.empty() ? "." : withHome(folder), fault}) {
        const std::string name = entry.path().filename();
        const bool isFolder = entry.is_directory(fault);
        if ((isFolder || !onlyFolders) && (wantsHidden || !name.starts_with('.')))
            names.push_back(folder + name + (isFolder ? "/" : ""));
    }
    return names;
}

// Pressing Tab must not start a daemon, create a stage or hang.
Words liveNames(Offer offer, Session::Options daemon) try {
    daemon.startsDaemon = false;
    daemon.patience = std::chrono::seconds{2};
    Session session{daemon};
    Words names;
    if (offer == Offer::device) {
        names = {"default", "null"};
        for (const auto& device : session.ask<protocol::DeviceList>(protocol::GetDevices{}).devices)
            names.push_back(device.name);
        return names;
    }
    const auto status = session.ask<protocol::Status>(protocol::GetStatus{});
    if (offer == Offer::stage) {
        for (const auto& stage : status.stages) names.push_back(stage.stage);
        return names;
    }
    const auto* stage = findStage(status, chooseStage(status, daemon.stage));
    if (stage == nullptr) return {};
    const auto& state = session.join({.stage = stage->stage}).state;
    return offer == Offer::channel ? session.ask<protocol::ChannelList>(protocol::GetChannels{}).channels
                                   : state.cues;
} catch (const std::runtime_error&) {
    return {};
}

// The word that comes after `start` in each verb's name.
Words verbWordsAfter(const std::string& start) {
    Words words;
    for (const Verb* verb : allVerbs()) {
        if (verb->name.starts_with(start))
            words.emplace_back(split(std::string_view{verb->name}.substr(start.size()), ' ').front());
    }
    return words;
}

Words valuesFor(const Parameter& parameter, const std::string& typed, const Session::Options& daemon) {
    const Offer offer = parameter.offer;
    if (offer == Offer::nothing) return parameter.choices;
    if (offer == Offer::verb) return verbWordsAfter("");
    if (offer == Offer::file || offer == Offer::folder) return filesBeside(typed, offer == Offer::folder);
    Words values = liveNames(offer, daemon);
    if (offer == Offer::cueOrFile) std::ranges::move(filesBeside(typed, false), std::back_inserter(values));
    return values;
}

// Where the cursor is, after the words before it.
struct Cursor {
    const Parameter* flag = nullptr;  // that is waiting for its value
    std::size_t positionals = 0;
};

Cursor walk(const Words& words, const std::vector<Parameter>& flags, Session::Options& daemon) {
    Cursor cursor;
    for (const std::string& word : words) {
        if (const Parameter* flag = std::exchange(cursor.flag, nullptr)) {
            if (flag->name == "socket") daemon.socket = withHome(word);
            if (flag->name == "stage") daemon.stage = word;
        } else if (!looksLikeFlag(word)) {
            ++cursor.positionals;
        } else if (const Parameter* next = flagSpelt(word, flags); next != nullptr && !next->value.empty()) {
            cursor.flag = next;
        }
    }
    return cursor;
}

Words offersAfter(Words words, const std::string& typed, Session::Options daemon) {
    std::string name;
    const Verb* verb = takeVerb(words, name);
    const auto flags = allFlagsOf(verb);
    const Cursor cursor = walk(words, flags, daemon);
    if (cursor.flag != nullptr) return valuesFor(*cursor.flag, typed, daemon);
    if (typed.starts_with('-')) {
        Words spellings;
        for (const Parameter& flag : flags) spellings.push_back("--" + flag.name);
        return spellings;
    }
    if (verb == nullptr) return verbWordsAfter(name.empty() ? "" : name + ' ');
    const auto& places = verb->positionals;
    if (cursor.positionals < places.size()) return valuesFor(places[cursor.positionals], typed, daemon);
    return !places.empty() && places.back().repeats ? valuesFor(places.back(), typed, daemon) : Words{};
}

// Bash inserts an offer as it stands, and outside quotes replaces only what follows the last colon.
std::string forBash(const std::string& candidate, const std::string& typed, bool quoted) {
    return quoted ? candidate : escapedWord(candidate.substr(typed.rfind(':') + 1));
}

Exit serveShell(const Arguments& arguments, Session& session) {
    const std::string shell = *arguments.text("shell");
    if (shell != "bash" && shell != "zsh")
        throw Failure{Exit::usage, "SHELL must be bash or zsh, not " + protocol::quote(shell)};
    if (!arguments.has("line")) {
        for (std::string_view rest = shell == "bash" ? bashScript : zshScript; !rest.empty();) {
            const auto line = rest.substr(0, rest.find('\n'));
            print(line);
            rest.remove_prefix(std::min(line.size() + 1, rest.size()));
        }
        return Exit::done;
    }
    TypedLine line = splitWords(*arguments.text("line"));
    if (line.words.size() <= (line.endsInWord ? 1U : 0U)) return Exit::done;
    line.words.erase(line.words.begin());
    const auto [typed, candidates] = complete(line, session.options());
    for (const std::string& each : candidates)
        print(shell == "bash" ? forBash(each, typed, !line.openQuote.empty()) : each);
    return Exit::done;
}

}  // namespace

Completion complete(TypedLine line, Session::Options daemon) {
    const std::string typed = line.endsInWord ? line.words.back() : "";
    if (line.endsInWord) line.words.pop_back();
    Words offers = offersAfter(std::move(line.words), typed, std::move(daemon));
    std::erase_if(offers, [&](const std::string& offer) {
        return !offer.starts_with(typed) || harmless(offer) != offer;
    });
    std::ranges::sort(offers);
    offers.erase(std::unique(offers.begin(), offers.end()), offers.end());
    return {typed, std::move(offers)};
}

Verb completionVerb() {
    return {.name = "completion",
            .help = "Print a shell's completion script",
            .example = "completion bash",
            .positionals = {{.name = "shell",
                             .value = "SHELL",
                             .help = "the shell",
                             .choices = {"bash", "zsh"},
                             .required = true}},
            .flags = {{"line", "TEXT", "print what could finish this command line, as the script does"}},
            .run = serveShell,
            .details =
                "To use it, put `source <(cuectl completion bash)` in ~/.bashrc, or the same for zsh in "
                "~/.zshrc after compinit."};
}

}  // namespace cued::cli
