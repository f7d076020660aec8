#pragma once

#include "server/engine/core.hpp"

namespace cued::engine {

void releaseShare(Core& core, Client& client, Id request, std::optional<double> fadeOutMs);

}  // namespace cued::engine
