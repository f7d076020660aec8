#pragma once

#include "tools/cli/verb.hpp"

// Every verb that cuectl has.
namespace cued::cli {

struct VerbGroup {
    std::string title;
    std::vector<Verb> verbs;
};

const std::vector<VerbGroup>& verbGroups();
std::vector<const Verb*> allVerbs();
// An op's own spelling, setMuted, finds its verb too.
const Verb* findVerb(std::string_view name);
// The verbs whose first word is `word`: "bank" has "bank load" and "bank check".
std::vector<const Verb*> familyOf(std::string_view word);

// The flags that every verb takes.
const std::vector<Parameter>& globalFlags();
// A verb's own flags, and those.
std::vector<Parameter> allFlagsOf(const Verb* verb);

std::vector<Verb> cueVerbs();
std::vector<Verb> voiceVerbs();
std::vector<Verb> stageVerbs();
std::vector<Verb> worldVerbs();
std::vector<Verb> daemonVerbs();
std::vector<Verb> streamVerbs();
std::vector<Verb> helpVerbs();
Verb demoVerb();

}  // namespace cued::cli
