#pragma once

#include "server/engine/core.hpp"

namespace cued::engine {

std::optional<protocol::Message> describeCue(const Cue& cue);
PlayOptions describeVoice(const Core& core, const Voice& voice);
std::vector<protocol::Message> describeStage(const Core& core, const Stage& stage);
std::vector<Entry> describeStageLive(const Core& core, const Stage& stage);

}  // namespace cued::engine
