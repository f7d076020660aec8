#pragma once

#include "server/engine/core.hpp"

namespace cued::engine {

std::optional<protocol::Message> describeCue(const Cue& cue);
// Adds a named loop, as it is now, to what survives a crash.
void saveLoop(Core& core, const Voice& loop);
std::vector<protocol::Message> describeStage(const Core& core, const Stage& stage);
std::vector<Entry> describeStageLive(const Core& core, const Stage& stage);

}  // namespace cued::engine
