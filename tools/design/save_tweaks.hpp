#pragma once

#include "protocol/design_ops.hpp"

namespace cued::design {

// Writes the tweaks into a bank, which is created if need be. A cue that the bank lacks is added as `stage`
// has it. The file is replaced in one step or not at all. Throws cli::Failure.
void saveTweaks(const std::string& bank, const Named<protocol::Overrides>& tweaks,
                const protocol::CueList& stage);

}  // namespace cued::design
