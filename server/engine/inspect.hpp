#pragma once

#include "server/engine/core.hpp"

namespace cued::engine {

void rememberPlay(const Core& core, const Stage& stage, Name& entry, Voice* voice);
void rememberEnding(Stage& stage, const Voice& voice);

}  // namespace cued::engine
