#include "tools/cli/catalogue.hpp"

#include "protocol/wire.hpp"
#include "tools/cli/op_verb.hpp"
#include "tools/cli/values.hpp"

namespace cued::cli {
namespace {

std::vector<VerbGroup> declaredGroups() {
    return {
        {"Cues", cueVerbs()},
        {"Voices and channels", voiceVerbs()},
        {"The stage", stageVerbs()},
        {"Large worlds", worldVerbs()},
        {"Sound design", designVerbs()},
        {"Logs", logVerbs()},
        {"The daemon", daemonVerbs()},
        {"The wire", streamVerbs()},
        {"Finding your way", helpVerbs()},
    };
}

const Verb* findAmong(const std::vector<VerbGroup>& groups, std::string_view name) {
    for (const VerbGroup& group : groups) {
        for (const Verb& verb : group.verbs) {
            if (verb.name == name) return &verb;
        }
    }
    return nullptr;
}

// A new op has a verb before anyone writes one for it.
std::vector<VerbGroup> withRemainingOps(std::vector<VerbGroup> groups) {
    VerbGroup rest{"Other requests"};
    for (const protocol::Shape* op : protocol::allOps()) {
        const std::string name = kebabCase(op->name);
        if (findAmong(groups, name) == nullptr)
            rest.verbs.push_back(opVerb({.op = op->name, .example = name}));
    }
    if (!rest.verbs.empty()) groups.push_back(std::move(rest));
    return groups;
}

}  // namespace

const std::vector<VerbGroup>& verbGroups() {
    static const auto groups = withRemainingOps(declaredGroups());
    return groups;
}

std::vector<const Verb*> allVerbs() {
    std::vector<const Verb*> verbs;
    for (const VerbGroup& group : verbGroups()) {
        for (const Verb& verb : group.verbs) verbs.push_back(&verb);
    }
    return verbs;
}

const Verb* findVerb(std::string_view name) {
    return findAmong(verbGroups(), kebabCase(name));
}

std::vector<const Verb*> familyOf(std::string_view word) {
    auto verbs = allVerbs();
    std::erase_if(verbs, [start = std::string{word} + ' '](const Verb* verb) {
        return !verb->name.starts_with(start);
    });
    return verbs;
}

const std::vector<Parameter>& globalFlags() {
    static const std::vector<Parameter> flags{
        {"socket", "PATH", "the daemon's socket ($CUED_SOCKET)", Offer::file},
        {"stage", "NAME", "the stage, or the start of its name ($CUED_STAGE)", Offer::stage},
        {"json", "", "print JSON, for scripts"},
        {"help", "", "explain, with an example"},
        {"version", "", "print the version"},
    };
    return flags;
}

std::vector<Parameter> allFlagsOf(const Verb* verb) {
    std::vector<Parameter> flags = globalFlags();
    if (verb != nullptr) flags.insert(flags.begin(), verb->flags.begin(), verb->flags.end());
    return flags;
}

}  // namespace cued::cli
