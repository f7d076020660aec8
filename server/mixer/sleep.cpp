// Voices that cannot be heard leave the per-block work, and catch up in one step when they are roused.
#include <cmath>
#include <limits>

#include "server/mixer/stage.hpp"

namespace cued::mixer {
namespace {

constexpr Frame never = std::numeric_limits<Frame>::max();
constexpr float outOfReach = -1;

// A whole map's loops fall due for suspension together, and no one block should pay for them all.
constexpr int suspensionsPerBlock = 512;

Vector narrowed(const Position& at) {
    return between({}, at);
}

bool inReach(const Sleeper& sleeper, const Vector& ears) {
    const Vector offset{sleeper.at.x - ears.x, sleeper.at.y - ears.y, sleeper.at.z - ears.z};
    return dot(offset, offset) <= sleeper.reachSquared;
}

// Errs on the far side, by more than narrowing the two positions can lose.
float reachSquaredOf(const Voice& voice) {
    const Vector at = narrowed(voice.emitter.at);
    const float rounding = (std::abs(at.x) + std::abs(at.y) + std::abs(at.z)) * 0x1p-21F;
    const float distance = reach(voice.emitter.spatial, audibleGain / voice.tuning.trim) * 1.001F + rounding;
    return distance * distance;
}

bool busy(const Voice& voice) {
    return voice.strip != nullptr || voice.volume.fade() != nullptr || voice.life.left() > 0 ||
           voice.speed.left() > 0 || voice.coastingBlocks > 0 || voice.framesPerBeat > 0 ||
           voice.nextSound != nullptr || voice.endsWith != nullptr;
}

}  // namespace

void Stage::setRules(const StageRules& rules) {
    const bool delayChanged = rules.suspendAfter != rules_.suspendAfter;
    rules_ = rules;
    while (delayChanged && !lists_.dozing.empty()) rouse(*lists_.dozing.back().voice);
}

void Stage::rouse(Voice& voice) {
    if (voice.awake || voice.phase == Phase::ended) return;
    if (voice.phase == Phase::playing && !voice.tuning.paused)
        voice.playhead.skip(block_.start - voice.playedTo, voice.speed.value());
    // A suspended voice keeps its place in that list until it really resumes.
    if (voice.sleep == Sleep::dozing) leaveSleep(voice);
    voice.awake = true;
    lists_.awake.push_back(&voice);
}

void Stage::leaveSleep(Voice& voice) {
    if (voice.sleep == Sleep::none) return;
    auto& list = voice.sleep == Sleep::dozing ? lists_.dozing : lists_.suspended;
    list[voice.sleepIndex] = list.back();
    list[voice.sleepIndex].voice->sleepIndex = voice.sleepIndex;
    list.pop();
    voice.sleep = Sleep::none;
}

void Stage::resume(Voice& voice) {
    if (voice.sleep != Sleep::suspended) return;
    leaveSleep(voice);
    voice.virtualSince = block_.start;
    block_.notices.mention({.subject = voice.owner, .frame = block_.start, .news = News::resumed});
}

// Both lists are walked from the back, because leaving one moves its last entry forward.
void Stage::wakeSleepers() {
    const Vector ears = narrowed(ears_.at);
    int allowance = suspensionsPerBlock;
    for (std::size_t i = lists_.dozing.size(); i-- > 0;) {
        const Sleeper& sleeper = lists_.dozing[i];
        const bool due = sleeper.wake < block_.end() && (!sleeper.wakeCanWait || allowance-- > 0);
        if (due || inReach(sleeper, ears)) rouse(*sleeper.voice);
    }

    if (block_.start >= nextLap_) {
        const Frame blocks = std::max(1, block_.rate / 20 / block_.frames);
        nextLap_ = block_.start + blocks * block_.frames;
        lapCursor_ = lists_.suspended.size();
        lapStep_ = lapCursor_ / blocks + 1;
    }
    lapCursor_ = std::min(lapCursor_, lists_.suspended.size());
    for (std::size_t left = std::min(lapStep_, lapCursor_); left > 0; --left) {
        const Sleeper& sleeper = lists_.suspended[--lapCursor_];
        if (inReach(sleeper, ears)) rouse(*sleeper.voice);
    }
}

// At the end of a voice's block. True if it needs no attention in the next.
bool Stage::trySleep(Voice& voice) {
    const auto enter = [&](Sleep sleep, Sleepers& list, const Sleeper& sleeper) {
        voice.sleep = sleep;
        voice.sleepIndex = static_cast<std::uint32_t>(list.size());
        list.push(sleeper);
    };
    voice.playedTo = block_.end();
    if (voice.phase == Phase::waiting) {
        if (voice.tuning.paused || voice.streamed || voice.volume.fade() != nullptr ||
            voice.endsWith != nullptr)
            return false;
        enter(Sleep::dozing, lists_.dozing,
              {.reachSquared = outOfReach, .wake = voice.start, .voice = &voice});
        return true;
    }
    if (!voice.isVirtual || voice.strip != nullptr) return false;

    const bool suspendable = voice.suspendable && rules_.suspendAfter >= 0 && voice.ending == Ending::none;
    Sleeper sleeper{.at = narrowed(voice.emitter.at),
                    .reachSquared = voice.heldSuspended ? outOfReach : reachSquaredOf(voice),
                    .wake = suspendable ? voice.virtualSince + rules_.suspendAfter : never,
                    .voice = &voice,
                    .wakeCanWait = voice.loop};
    if (voice.sleep != Sleep::suspended && (voice.heldSuspended || sleeper.wake < block_.end())) {
        enter(Sleep::suspended, lists_.suspended, sleeper);
        block_.notices.mention({.subject = voice.owner, .frame = block_.start, .news = News::suspended});
    }
    if (busy(voice)) return false;
    voice.cutoff.finish();
    voice.send.finish();
    if (voice.sleep == Sleep::suspended) {
        lists_.suspended[voice.sleepIndex] = sleeper;
        return true;
    }
    // Until it is suspended a stream keeps its audio ready, and a voice in reach must answer within a block.
    if (voice.streamed || inReach(sleeper, narrowed(ears_.at))) return false;
    if (!voice.loop && !voice.tuning.paused)
        sleeper.wake = block_.end() + voice.playhead.framesLeft(voice.speed.value()) - 1;
    enter(Sleep::dozing, lists_.dozing, sleeper);
    return true;
}

}  // namespace cued::mixer
