#pragma once

#include "protocol/overlay.hpp"
#include "server/engine/core.hpp"

namespace cued::engine {

// 0 is no filter.
inline double lowerCutoff(double aHz, double bHz) {
    return aHz == 0 || bHz == 0 ? std::max(aHz, bHz) : std::min(aHz, bHz);
}

Settings defaultSettings();
Settings settingsOf(const Stage& stage);
// Throws if a Spatial that has every field is impossible.
void checkSpatial(const Spatial& whole);
void checkSettings(const Stage& stage, const Settings& given);
void applySettings(Core& core, Stage& stage, const Settings& given, ClientId by);
void announceSettings(Core& core, Stage& stage, const Settings& changed, ClientId by);
void resetSettings(Core& core, Stage& stage);
void updateMixer(Core& core, Stage& stage);
void sendRules(Core& core, Stage& stage);
void needReverb(Core& core, Stage& stage);

}  // namespace cued::engine
