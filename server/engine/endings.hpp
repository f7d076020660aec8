#pragma once

#include "server/engine/core.hpp"

namespace cued::engine {

inline constexpr double defaultStopMs = 20;

// `by` is the client whose request named the voice, if one did.
void stopVoice(Core& core, Voice& voice, double fadeMs, ClientId by = 0);
void markStopping(Core& core, Voice& voice, ClientId by);
void freeName(Core& core, Voice& voice);
void announceStart(Core& core, Voice& voice);
void tellMirrors(Core& core, Voice& voice, const Changes& changes, ClientId by);
void onVoiceNotice(Core& core, Voice& voice, const mixer::Notice& notice);

}  // namespace cued::engine
