#pragma once

#include "server/engine/core.hpp"

namespace cued::engine {

void closeClient(Core& core, ClientId id);
void openOutput(Core& core);
void expireStage(Core& core, Stage& stage);

}  // namespace cued::engine
