// Whether a voice may start: its cue's cooldown and instance limit, decided at the frame where it would.
#include <cmath>

#include "server/mixer/stage.hpp"

namespace cued::mixer {

void Stage::admit(Voice& voice) {
    if (voice.limited) {
        if (const Ending refusal = makeRoom(voice); refusal != Ending::none) {
            end(voice, refusal, voice.start);
            return;
        }
        Cue& cue = *voice.cue;
        cue.lastStart = voice.start;
        ++cue.instances;
        voice.counted = true;
        voice.older = std::exchange(cue.newest, &voice);
        (voice.older != nullptr ? voice.older->newer : cue.oldest) = &voice;
    }
    --waiting_;
    voice.phase = Phase::playing;
    if (voice.framesPerBeat > 0) {
        voice.nextBeat =
            static_cast<std::uint32_t>(std::ceil(voice.playhead.travelled() / voice.framesPerBeat));
    }
    block_.notices.report(voice.startedNotice,
                          {.subject = voice.owner, .frame = voice.start, .news = News::started});
}

Ending Stage::makeRoom(Voice& newcomer) {
    Cue& cue = *newcomer.cue;
    if (cue.lastStart >= 0 && std::abs(newcomer.start - cue.lastStart) < cue.rules.cooldown)
        return Ending::cooldown;

    const auto finishesFirst = [&](Voice& voice) {
        rouse(voice);
        return !voice.loop && !voice.tuning.paused &&
               std::max(voice.start, block_.start) + voice.playhead.framesLeft(voice.speed.value()) <=
                   newcomer.start;
    };
    const auto level = [&](Voice& voice) { return voice.volume.value() * heard(voice).gain; };
    const Frame stealFrames = block_.rate / 50;

    while (cue.rules.maxInstances > 0 && cue.instances >= cue.rules.maxInstances) {
        if (finishesFirst(*cue.oldest)) {
            uncount(*cue.oldest);
            continue;
        }
        if (cue.rules.victim == Victim::none) return Ending::limit;
        Voice* victim = cue.rules.victim == Victim::oldest ? cue.oldest : quietestOf(cue);
        if (cue.rules.victim == Victim::quietest && level(newcomer) < level(*victim)) return Ending::limit;
        uncount(*victim);
        stopUnasked(*victim, stealFrames, Ending::stolen);
    }
    return Ending::none;
}

Voice* Stage::quietestOf(const Cue& cue) const {
    Voice* quietest = cue.oldest;
    float least = quietest->volume.value() * heard(*quietest).gain;
    for (Voice* voice = quietest->newer; voice != nullptr; voice = voice->newer) {
        if (const float level = voice->volume.value() * heard(*voice).gain; level < least) {
            least = level;
            quietest = voice;
        }
    }
    return quietest;
}

void Stage::uncount(Voice& voice) {
    if (!std::exchange(voice.counted, false)) return;
    Cue& cue = *voice.cue;
    --cue.instances;
    (voice.older != nullptr ? voice.older->newer : cue.oldest) = voice.newer;
    (voice.newer != nullptr ? voice.newer->older : cue.newest) = voice.older;
}

}  // namespace cued::mixer
