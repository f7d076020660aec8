#pragma once

#include "tools/cli/verb.hpp"

namespace cued::cli {

// Runs verbs a line at a time. On a terminal that is a prompt; otherwise standard input is a script, which
// ends at its first failure. `globals` hold for every line.
Exit runPrompt(const Arguments& globals);

}  // namespace cued::cli
