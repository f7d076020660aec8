#pragma once

#include "server/replay/player.hpp"
#include "tools/cli/verb.hpp"

// The flags of the verbs that render a log.
namespace cued::logs {

cli::Parameter assetRootFlag();
// `own`, then the flags that overridesIn() reads.
std::vector<cli::Parameter> withRenderFlags(std::vector<cli::Parameter> own);
replay::Overrides overridesIn(const cli::Arguments& arguments);

}  // namespace cued::logs
