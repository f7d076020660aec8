#pragma once

#include "server/engine/core.hpp"

namespace cued::engine {

struct FadePlan {
    double to = 0;
    double durationMs = 0;
    std::shared_ptr<const std::vector<float>> curve;
    bool stops = false;
    mixer::Timing timing;
    std::optional<FadeEnded> event;
};
FadeEnded fadeEvent(const Client& client, const Target& target, std::optional<Id> number);
void fadeVoice(Core& core, Voice& voice, const FadePlan& plan);
// For a client that waits on a fade that there is no need to run.
void endFadeAtOnce(Call& call, FadeEnded event, bool completed);
// Its fade no longer decides its volume.
void detachFade(Voice& voice);
void onFadeEnded(Core& core, Fade& fade);

}  // namespace cued::engine
