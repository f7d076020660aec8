#pragma once

#include "tools/cli/verb.hpp"

namespace cued::cli {

// The list of verbs, if `verb` is null.
void printHelp(const Verb* verb);

}  // namespace cued::cli
