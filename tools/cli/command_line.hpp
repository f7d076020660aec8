#pragma once

#include "tools/cli/verb.hpp"

namespace cued::cli {

using Words = std::vector<std::string>;

struct Command {
    const Verb* verb = nullptr;  // none if only flags were given
    Arguments arguments;
};

// `words` are what follows the program's name. Throws Failure.
Command parseCommand(Words words);

// Takes the verb's one or two words out of `words`. `name` is what stood there, even if it is no verb.
const Verb* takeVerb(Words& words, std::string& name);
[[noreturn]] void refuseVerb(const std::string& name);

// "-3" and "-" are values.
bool looksLikeFlag(std::string_view word);
const Parameter* flagSpelt(std::string_view word, const std::vector<Parameter>& flags);

}  // namespace cued::cli
