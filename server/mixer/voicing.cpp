// One block of a stage: which voices are worth mixing, and at what gain.
#include <array>
#include <cmath>

#include "server/mixer/stage.hpp"

namespace cued::mixer {
namespace {

// A mixed voice keeps its place in the budget until another is 2 dB louder.
constexpr float incumbentsEdge = 1.26F;

float peakOf(const dsp::Signal& signal, int frames) {
    std::array<float, 8> lanes{};
    for (int channel = 0; channel < signal.channels; ++channel) {
        const float* samples = signal.planes[channel];
        for (const float* end = samples + frames; samples < end; samples += lanes.size()) {
            for (std::size_t i = 0; i < lanes.size(); ++i)
                lanes[i] = std::max(lanes[i], std::abs(samples[i]));
        }
    }
    return *std::ranges::max_element(lanes);
}

// Measures a sound's attack, and after that only now and then.
void keepStory(Voice& voice, const dsp::Signal& signal, int frames, const Level& level) {
    constexpr std::uint32_t attackBlocks = 16;
    constexpr std::uint32_t every = 16;
    const std::uint32_t age = voice.blocksMixed++;
    if (age >= attackBlocks && age % every != 0) return;
    Story& story = voice.story;
    story.recentPeak = peakOf(signal, frames);
    if (const float peak = story.recentPeak * std::max(level.from, level.to); peak > story.peak) {
        story.peak = peak;
        story.duckGain = voice.channel->duckGain();
    }
}

// A crowd's voices do not fit in the cache, so each is fetched this many turns before it is needed.
constexpr std::size_t voicesAhead = 6;

void prefetch(const Voice& voice) {
    constexpr std::size_t cacheLine = 64;
#pragma GCC unroll 8
    for (std::size_t at = 0; at < offsetof(Voice, owner) + cacheLine - 1; at += cacheLine)
        __builtin_prefetch(reinterpret_cast<const std::byte*>(&voice) + at);
}

void prefetchForMixing(const Voice& voice) {
    if (voice.strip == nullptr) return;
    __builtin_prefetch(voice.strip);
    voice.playhead.prefetch(voice.speed.target());
}

bool contends(const Voice& voice) {
    return voice.wanted && voice.positioned() && !voice.tuning.paused;
}

void markHeard(Bus* bus, Frame block) {
    for (; bus != nullptr && !bus->muted; bus = bus->parent) bus->lastHeard = block;
}

}  // namespace

bool Stage::render() {
    const float reverbLevel =
        reverbOpen_ && !rules_.muted && rules_.masterVolume > 0 ? rules_.reverbVolume : 0;
    if (!reverberating()) reverbGain_.snap(reverbLevel);
    ringOutStrips();
    stepBuses();
    wakeSleepers();

    // Stealing can rouse a voice, so the list may grow during this walk.
    auto& awake = lists_.awake;
    std::size_t contenders = 0;
    for (std::size_t i = 0; i < awake.size(); ++i) {
        if (i + voicesAhead < awake.size()) prefetch(*awake[i + voicesAhead]);
        contenders += consider(*awake[i]) ? 1 : 0;
    }
    if (contenders > rules_.voiceBudget) enforceBudget();
    if (!ducks_.empty()) {
        for (const Voice* voice : awake) {
            const bool muted = voice->tuning.muted || (voice->source != nullptr && voice->source->muted);
            if (voice->wanted && !voice->tuning.paused && !muted) markHeard(voice->channel, block_.start);
        }
        stepDucks();
    }

    audible_ = 0;
    std::size_t kept = 0;
    for (std::size_t i = 0; i < awake.size(); ++i) {
        Voice& voice = *awake[i];
        if (i + voicesAhead < awake.size()) prefetch(*awake[i + voicesAhead]);
        if (i + 2 < awake.size()) prefetchForMixing(*awake[i + 2]);
        if (voice.phase == Phase::playing) play(voice);
        if (voice.phase == Phase::ended) releaseStrip(voice);
        voice.awake = voice.phase != Phase::ended && (voice.wanted || !trySleep(voice));
        if (voice.awake) awake[kept++] = &voice;
        if (voice.awake && voice.wanted) ++audible_;
    }
    awake.resize(kept);

    const Level wet = reverbGain_.follow(reverbLevel, block_.frames, block_.smoothFrames);
    if (reverberating()) block_.renderer.addReverb(*reverb_, {wet.from, wet.to, 0, block_.frames});
    wasReverberating_.store(reverberating(), std::memory_order_relaxed);

    if (!closing_ || voices_ > 0 || ringingStrips_ != nullptr || reverberating()) return true;
    block_.notices.report(goneNotice_, {.subject = owner_, .frame = block_.start, .news = News::stageGone});
    return false;
}

// True if the voice wants a place in the budget.
bool Stage::consider(Voice& voice) {
    voice.wanted = false;
    if (voice.phase == Phase::waiting) {
        if (voice.tuning.paused && voice.holdsDelay) {
            voice.start += block_.frames;
        } else if (voice.start < block_.end()) {
            admit(voice);
        } else if (voice.streamed) {
            voice.playhead.request();
        }
    }
    if (voice.phase == Phase::ended) return false;

    const auto [level, stopped] = voice.volume.step(block_, rules_.timeScale);
    voice.volumeStep = level;
    if (stopped) stopUnasked(voice, 0, Ending::stopped);
    if (voice.endsWith != nullptr &&
        (voice.endsWith->volume.fade() == nullptr || !voice.endsWith->volume.fade()->stops)) {
        stopUnasked(voice, block_.smoothFrames, Ending::stopped);
    }
    if (voice.phase != Phase::playing) return false;

    const float sourceGain = voice.source != nullptr ? voice.source->volume.value() : 1;
    voice.loudness =
        level.to * voice.tuning.trim * heard(voice).gain * voice.channel->audibility() * sourceGain;
    voice.wanted = !voice.heldSuspended && voice.loudness >= (voice.isVirtual ? audibleGain : inaudibleGain);
    // A paused voice stays as it was, virtual or not, until it plays again.
    if (voice.tuning.paused && voice.isVirtual) voice.wanted = false;
    return contends(voice);
}

void Stage::enforceBudget() {
    auto& contenders = lists_.contenders;
    for (Voice* voice : lists_.awake) {
        if (!contends(*voice)) continue;
        const bool incumbent = !voice->isVirtual && !voice->fresh;
        contenders.push_back(
            {voice->tuning.priority, voice->loudness * (incumbent ? incumbentsEdge : 1), voice});
    }
    const auto firstLoser = contenders.begin() + static_cast<std::ptrdiff_t>(rules_.voiceBudget);
    std::ranges::nth_element(contenders, firstLoser, [](const Contender& a, const Contender& b) {
        if (a.priority != b.priority) return a.priority > b.priority;
        return a.loudness != b.loudness ? a.loudness > b.loudness : a.voice->serial < b.voice->serial;
    });
    for (auto loser = firstLoser; loser != contenders.end(); ++loser) loser->voice->wanted = false;
    contenders.clear();
}

void Stage::setVirtual(Voice& voice, bool isVirtual) {
    voice.isVirtual = isVirtual;
    voice.virtualSince = block_.start;
    if (!isVirtual) resume(voice);
}

void Stage::play(Voice& voice) {
    if (voice.isVirtual == voice.wanted) setVirtual(voice, !voice.wanted);
    if (voice.fresh) {
        voice.story.silence = silence(voice);
        // It has not begun, so it will begin whole: at its first sample, and at its full level.
        if (voice.tuning.paused && voice.ending == Ending::none) return;
    }
    if (voice.nextSound != nullptr && voice.gain.silent()) takeNextSound(voice);

    const int first = static_cast<int>(std::max<Frame>(0, voice.start - block_.start));
    const float shift = voice.isVirtual ? 1 : voice.heard.doppler;
    const float speed = std::clamp(voice.tuning.speed * shift, dsp::minSpeed, dsp::maxSpeed);
    if (speed != voice.speed.target()) voice.speed.aim(speed, voice.fresh ? 0 : block_.smoothFrames);
    const Level pace = voice.speed.step(first, block_.frames);
    const dsp::Stride stride{first, block_.frames, pace.from, pace.to};

    const Level life = voice.life.step(first, block_.frames);
    const Level level = life * stepGain(voice, first);
    voice.fresh = false;

    const bool sounding = level.from > 0 || level.to > 0;
    const Frame left = voice.loop ? 0 : voice.playhead.framesLeft(pace.to);
    const bool coasting = voice.coastingBlocks > 0;
    if (coasting) --voice.coastingBlocks;
    if (sounding || coasting || !voice.tuning.paused) {
        if (voice.framesPerBeat > 0) announceBeats(voice, stride);
        if (sounding) {
            mix(voice, stride, level);
        } else {
            voice.playhead.skip(stride);
        }
    }
    if (!sounding) releaseStrip(voice);

    if (voice.ending != Ending::none && voice.life.target() == 0 && voice.life.left() == 0) {
        end(voice, voice.ending, block_.start + life.settled);
    } else if (voice.playhead.finished()) {
        end(voice, voice.ending != Ending::none ? voice.ending : Ending::finished,
            std::min(block_.start + first + left, block_.end()));
    }
}

// Everything but the voice's life. Leaves it holding a strip if the result is not silence.
Level Stage::stepGain(Voice& voice, int first) {
    // A fade that reaches silence in this block is followed to its end, though the voice is now virtual.
    const bool fadingAway = voice.loudness == 0 && voice.gain.heard() > 0;
    const bool open = (voice.wanted || fadingAway) && !voice.heldSuspended && !voice.tuning.paused &&
                      !voice.tuning.muted && !rules_.muted && voice.nextSound == nullptr;
    Level exact = 0;
    if (open) {
        exact = voice.volumeStep * voice.channel->level(block_) *
                (voice.heard.gain * voice.tuning.trim * rules_.masterVolume);
        if (voice.source != nullptr) exact = exact * voice.source->level(block_);
    }
    const float before = voice.gain.heard();
    if (starved(voice, before > 0 || exact.from > 0 || exact.to > 0)) {
        voice.gain.snap(0);
        return {before, 0, block_.frames};
    }
    if (voice.fresh) voice.gain.snap(exact.from);
    Level level = voice.gain.follow(exact, block_.frames, block_.smoothFrames);
    if (level.settled <= first) level.settled = block_.frames;
    return level;
}

// True if the voice cannot go on being mixed: its stream is behind, or every strip is taken.
bool Stage::starved(Voice& voice, bool audible) {
    if (voice.streamed && voice.sleep != Sleep::suspended) {
        const bool forced = std::exchange(voice.forcedLate, false);
        if ((!voice.playhead.request() || forced) && audible) {
            block_.notices.mention({.subject = voice.owner, .frame = block_.start, .news = News::late});
            return true;
        }
    }
    if (!audible || voice.strip != nullptr) return false;
    if (freeStrips_ == nullptr) return true;
    voice.strip = std::exchange(freeStrips_, freeStrips_->next);
    voice.strip->strip.reset();
    voice.mixedAt = -1;
    return false;
}

void Stage::mix(Voice& voice, const dsp::Stride& stride, const Level& level) {
    const dsp::Route route = voice.emitter.spatial.route;
    const int begin = std::max(stride.first, level.begin);
    dsp::Voicing voicing{.gain = {level.from, level.to, begin, std::max(level.settled, begin + 1)},
                         .route = route,
                         .direction = voice.heard.direction,
                         .pan = route == dsp::Route::direct ? voice.tuning.pan : voice.heard.planarPan};
    if (voice.tuning.lowpassHz > 0 || voice.cutoff.left() > 0) {
        const float cutoff = voice.cutoff.step(0, block_.frames).to;
        if (cutoff < openCutoff) voicing.lowpassHz = std::exp2(cutoff);
    }
    if (ears_.air.absorption > 0 && voice.heard.distance > 0) {
        const float airHz = airCutoffHz(ears_.air, voice.heard.distance);
        if (airHz < (voicing.lowpassHz > 0 ? voicing.lowpassHz : std::exp2(openCutoff)))
            voicing.lowpassHz = airHz;
    }
    if (reverb_ != nullptr) {
        voicing.reverb = reverb_;
        voicing.send = voice.send.step(0, block_.frames).to;
    }
    const dsp::Signal signal = voice.playhead.read(stride, voice.mono, block_.scratch);
    block_.renderer.mix(voice.strip->strip, signal, voicing);
    voice.mixedAt = block_.start;
    keepStory(voice, signal, block_.frames, level);
    if (block_.tap != nullptr) block_.tap->voice(name_, voice.cue->name, signal, voicing);
}

void Stage::announceBeats(Voice& voice, const dsp::Stride& stride) const {
    if (voice.ending != Ending::none) return;
    const double here = voice.playhead.travelled();
    const double speed = (stride.speedFrom + stride.speedTo) / 2.0;
    for (;; ++voice.nextBeat) {
        const Frame wait =
            std::max<Frame>(0, std::llround((voice.nextBeat * voice.framesPerBeat - here) / speed));
        if (stride.first + wait >= stride.block ||
            (!voice.loop && wait >= voice.playhead.framesLeft(stride.speedTo)))
            return;
        block_.notices.mention({.subject = voice.owner,
                                .frame = block_.start + stride.first + wait,
                                .count = voice.nextBeat,
                                .news = News::beat});
    }
}

void Stage::takeNextSound(Voice& voice) const {
    const dsp::Sound& sound = *std::exchange(voice.nextSound, nullptr);
    voice.playhead = dsp::Playhead{sound, voice.loop, std::llround(voice.playhead.position())};
    voice.streamed = sound.streamed();
    if (voice.framesPerBeat > 0)
        voice.nextBeat =
            static_cast<std::uint32_t>(std::ceil(voice.playhead.travelled() / voice.framesPerBeat));
    block_.notices.mention({.subject = voice.owner,
                            .frame = block_.start,
                            .count = std::exchange(voice.swapsAsked, 0),
                            .news = News::swapped});
}

// A strip that was mixed in this block rings on from the next; one that was not has a block to make up now.
void Stage::releaseStrip(Voice& voice) {
    StripSlot* slot = std::exchange(voice.strip, nullptr);
    if (slot == nullptr) return;
    const bool rings =
        voice.mixedAt == block_.start || (voice.mixedAt >= 0 && block_.renderer.ringOut(slot->strip));
    slot->next = std::exchange(rings ? ringingStrips_ : freeStrips_, slot);
}

void Stage::ringOutStrips() {
    for (StripSlot** link = &ringingStrips_; *link != nullptr;) {
        StripSlot* slot = *link;
        if (block_.renderer.ringOut(slot->strip)) {
            link = &slot->next;
        } else {
            *link = std::exchange(slot->next, freeStrips_);
            freeStrips_ = slot;
        }
    }
}

}  // namespace cued::mixer
