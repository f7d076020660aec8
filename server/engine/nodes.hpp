#pragma once

#include "server/engine/core.hpp"

namespace cued::engine {

void refreshNodesOf(Core& core, Stage& stage, const std::string& cue);
void refreshNodes(Core& core, Stage& stage);
void removeNodes(Core& core, Stage& stage);

}  // namespace cued::engine
