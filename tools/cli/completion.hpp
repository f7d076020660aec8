#pragma once

#include "tools/cli/session.hpp"
#include "tools/cli/words.hpp"

// What Tab offers, at the prompt and in a shell.
namespace cued::cli {

struct Completion {
    std::string typed;  // the word so far
    Words candidates;   // sorted, and each starts with it; a folder's ends in a slash
};

// `line` starts after the program's name. Live names come from the daemon, if there is one to ask.
Completion complete(TypedLine line, Session::Options daemon);

Verb completionVerb();

}  // namespace cued::cli
