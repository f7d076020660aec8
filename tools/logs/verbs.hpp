#pragma once

#include "server/replay/player.hpp"
#include "tools/cli/verb.hpp"

namespace cued::logs {

cli::Verb recordVerb();
cli::Verb replayVerb();
cli::Verb testVerb();
cli::Verb diffVerb();
cli::Verb bundleVerb();

// `replay --live`.
cli::Exit sendLive(const std::filesystem::path& log, const replay::Overrides& overrides,
                   cli::Session& session);

}  // namespace cued::logs
