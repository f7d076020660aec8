// What the control thread can ask of a stage's voices.
#include "server/mixer/stage.hpp"

#include <cmath>

namespace cued::mixer {
namespace {

// Writes to all of it now, so that the audio thread meets no page fault.
template <class T>
void makeRoomIn(std::vector<T>& list, std::size_t capacity) {
    list.resize(capacity);
    list.clear();
}

template <class T>
void moveInto(std::vector<T>& list, std::vector<T>& larger) {
    larger.assign(list.begin(), list.end());
    list.swap(larger);
}

void moveInto(Sleepers& list, Sleepers& larger) {
    for (std::size_t i = 0; i < list.size(); ++i) larger.push(list[i]);
    std::swap(list, larger);
}

}  // namespace

VoiceLists::VoiceLists(std::size_t capacity) : sleeperRoom(capacity) {
    makeRoomIn(awake, capacity);
    makeRoomIn(contenders, capacity);
}

void Stage::growInto(VoiceLists& lists) {
    moveInto(lists_.awake, lists.awake);
    moveInto(lists_.dozing, lists.dozing);
    moveInto(lists_.suspended, lists.suspended);
    lists_.sleeperRoom.swap(lists.sleeperRoom);
    moveInto(lists_.contenders, lists.contenders);
}

void Stage::addStrips(std::span<StripSlot> slots) {
    for (StripSlot& slot : slots) slot.next = std::exchange(freeStrips_, &slot);
}

Ears& Stage::changeEars() {
    if (++view_ == 0) view_ = 1;
    return ears_;
}

Frame Stage::startFrame(const Timing& timing) {
    const Frame earliest = std::max(block_.start + timing.delay, timing.when);
    Voice* leader = timing.leader;
    if (leader == nullptr || leader->phase == Phase::ended || leader->framesPerBeat == 0) return earliest;
    rouse(*leader);
    const Frame known = std::max(block_.start, leader->start);
    const double speed = leader->speed.target();
    const double unit = leader->framesPerBeat * timing.beats;
    const double here = leader->playhead.travelled();
    // Half a frame of slack, so that a request made on the beat does not wait for the next one.
    const double soonest = here + (static_cast<double>(std::max<Frame>(0, earliest - known)) - 0.5) * speed;
    return std::max<Frame>(earliest, known + std::llround((std::ceil(soonest / unit) * unit - here) / speed));
}

void Stage::start(Voice& voice, const Timing& timing) {
    ++voices_;
    ++waiting_;
    voice.start = startFrame(timing);
    if (voice.ending != Ending::none) {
        end(voice, voice.ending, block_.start);
        return;
    }
    rouse(voice);
    if (voice.start < block_.end()) admit(voice);
}

void Stage::stop(Voice& voice, Frame fadeFrames, Ending ending) {
    if (voice.phase == Phase::ended) return;
    rouse(voice);
    if (voice.ending == Ending::none) voice.ending = ending;
    uncount(voice);
    const bool still = voice.tuning.paused || voice.heldSuspended || voice.sleep == Sleep::suspended;
    // A voice stolen before its first sample was never there to fade.
    const bool unheard = voice.phase == Phase::waiting || (voice.fresh && ending == Ending::stolen);
    if (unheard || (still && voice.gain.heard() == 0)) {
        end(voice, voice.ending, block_.start);
        return;
    }
    const Frame frames = still ? block_.quickestFrames : std::max<Frame>(fadeFrames, block_.quickestFrames);
    if (voice.life.target() != 0 || frames < voice.life.left()) voice.life.aim(0, frames);
}

void Stage::stopUnasked(Voice& voice, Frame fadeFrames, Ending ending) {
    if (voice.ending != Ending::none) return;
    block_.notices.mention({.subject = voice.owner, .frame = block_.start, .news = News::stopping});
    stop(voice, fadeFrames, ending);
}

void Stage::end(Voice& voice, Ending ending, Frame lastFrame) {
    if (voice.phase == Phase::waiting) --waiting_;
    --voices_;
    voice.phase = Phase::ended;
    voice.ending = ending;
    voice.volume.cancel(block_);
    uncount(voice);
    leaveSleep(voice);
    const Frame frame = std::clamp(lastFrame, block_.start, block_.end() - 1);
    const int tail = voice.strip != nullptr ? block_.renderer.tailFrames(voice.emitter.spatial.route) : 0;
    block_.notices.report(voice.endedNotice, {.subject = voice.owner,
                                              .frame = frame,
                                              .count = static_cast<std::uint32_t>(lastFrame - frame + tail),
                                              .news = News::ended});
}

void Stage::tune(Voice& voice, const Tuning& tuning, Frame blendFrames) {
    if (voice.phase == Phase::ended) return;
    rouse(voice);
    if (tuning.paused && !voice.tuning.paused && !voice.fresh)
        voice.coastingBlocks =
            static_cast<std::uint16_t>((block_.smoothFrames + block_.frames - 1) / block_.frames);
    voice.tune(tuning, blendFrames);
}

void Stage::setVolume(Voice& voice, float volume) {
    if (voice.phase == Phase::ended) return;
    rouse(voice);
    voice.volume.set(volume, block_);
}

void Stage::fade(Voice& voice, Fade& fade, const Timing& timing) {
    voice.volume.begin(fade, startFrame(timing), block_);
    if (voice.phase == Phase::ended) voice.volume.cancel(block_);
    rouse(voice);
}

void Stage::endWithFade(Voice& voice, const Bus& bus) {
    rouse(voice);
    voice.endsWith = &bus;
}

void Stage::holdSuspended(Voice& voice, bool held) {
    if (voice.phase == Phase::ended || !voice.loop) return;
    rouse(voice);
    voice.heldSuspended = held;
    if (!held) resume(voice);
}

void Stage::swapSound(Voice& voice, const dsp::Sound& sound) {
    if (voice.phase == Phase::ended) return;
    rouse(voice);
    voice.nextSound = &sound;
    ++voice.swapsAsked;
    if (voice.fresh) takeNextSound(voice);
}

void Stage::place(std::span<const Placing> placings) {
    for (const auto& [voice, at] : placings) changeEmitter(*voice).at = at;
}

const Heard& Stage::heard(Voice& voice) const {
    if (voice.heardFor != view_ && voice.positioned() && voice.phase != Phase::ended) {
        voice.heard = hear(ears_, voice.emitter);
        voice.heardFor = view_;
    }
    return voice.heard;
}

double Stage::positionAfterBlock(const Voice& voice) const {
    dsp::Playhead playhead = voice.playhead;
    if (!voice.awake && voice.phase == Phase::playing && !voice.tuning.paused) {
        playhead.skip(block_.end() - voice.playedTo, voice.speed.value());
    }
    return playhead.position();
}

Silence Stage::silence(const Voice& voice) const {
    if (voice.phase == Phase::waiting) return Silence::waiting;
    if (voice.tuning.paused) return Silence::paused;
    const bool busMuted = voice.channel->silenced() || (voice.source != nullptr && voice.source->muted);
    if (rules_.muted || voice.tuning.muted || busMuted) return Silence::muted;
    if (voice.heldSuspended) return Silence::suspended;
    if (!voice.isVirtual)
        return rules_.masterVolume * voice.channel->level(block_).to > 0 ? Silence::none : Silence::silenced;
    if (voice.loudness >= audibleGain) return Silence::overBudget;
    // Whichever takes more away.
    return voice.heard.gain * voice.heard.gain <= voice.loudness ? Silence::tooFar : Silence::silenced;
}

}  // namespace cued::mixer
