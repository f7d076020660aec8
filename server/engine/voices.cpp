// Making a voice, and keeping the mixer's copy in step with all that bears on it.
#include <numbers>

#include "protocol/channel_names.hpp"
#include "protocol/limits.hpp"
#include "protocol/listener.hpp"
#include "server/engine/channels.hpp"
#include "server/engine/cues.hpp"
#include "server/engine/inspect.hpp"
#include "server/engine/settings.hpp"
#include "server/engine/voices.hpp"

namespace cued::engine {
namespace {

// A wall takes the treble first, and then some level.
constexpr double occludedHz = 600;
constexpr double occludedDb = -12;

Spatial spatialOf(const Stage& stage, const Cue& cue, const Source* source, const Spatial& asked) {
    Spatial spatial = overlaid(stage.settings.spatial, cue.options.spatial);
    if (source != nullptr) spatial = overlaid(spatial, source->spatial);
    spatial = overlaid(spatial, asked);
    const auto tweak = stage.tweaks.find(cue.name());
    return tweak == stage.tweaks.end() ? spatial : overlaid(spatial, tweak->second.spatial);
}

mixer::Spatial mixerSpatial(const Voice& voice) {
    if (!voice.asked.positioned) return {};
    constexpr std::array routes{dsp::Route::hrtf, dsp::Route::equalPower, dsp::Route::planar};
    const Spatial spatial = spatialOf(*voice.stage, *voice.cue, voice.source.get(), *voice.asked.spatial);
    const Cone cone = spatial.cone.value_or(Cone{.outerGain = 1});
    const auto halfAngle = [](double degrees) {
        return static_cast<float>(degrees * std::numbers::pi / 360);
    };
    const double ref = std::max(*spatial.refDistance, 1e-9);
    return {.refDistance = static_cast<float>(ref),
            .maxDistance = static_cast<float>(std::max(*spatial.maxDistance, ref)),
            .rolloff = static_cast<float>(*spatial.rolloff),
            .innerHalfAngle = halfAngle(cone.innerDeg),
            .outerHalfAngle = halfAngle(cone.outerDeg),
            .outerGain = static_cast<float>(cone.outerGain),
            .falloff = static_cast<mixer::Falloff>(*spatial.model),
            .route = routes.at(static_cast<std::size_t>(*spatial.panning)),
            .cull = *spatial.cull};
}

mixer::Tuning tuningOf(const Voice& voice) {
    const Stage& stage = *voice.stage;
    const Asked& asked = voice.asked;
    const CueOptions& options = voice.cue->options;
    double speed = asked.speed * std::exp2((options.pitch + asked.pitchShift) / 12);
    double pan = asked.pan;
    double lowpassHz = asked.lowpassHz;
    double send = asked.reverb;
    bool paused = asked.paused || !stage.unlocked || (!stage.focused && *stage.settings.autoMuteOnBlur);
    const auto combine = [&](const ChannelSettings& group) {
        speed *= group.speed.value_or(1);
        pan += group.pan.value_or(0);
        lowpassHz = lowerCutoff(lowpassHz, group.lowpassHz.value_or(0));
        send = std::max(send, group.reverb.value_or(0));
        paused = paused || *group.paused;
    };
    for (const Channel* channel = voice.channel.get(); channel != nullptr; channel = channel->parent.get()) {
        combine(channel->settings);
        combine({.paused = channel->snapshot.paused,
                 .lowpassHz = channel->snapshot.lowpassHz,
                 .reverb = channel->snapshot.reverb});
    }
    double occlusion = asked.occlusion;
    if (voice.source) {
        combine(voice.source->settings);
        occlusion = std::max(occlusion, voice.source->occlusion.value_or(0));
    }
    if (occlusion > 0) lowpassHz = lowerCutoff(lowpassHz, 24'000 * std::pow(occludedHz / 24'000, occlusion));
    const double trimDb = options.gainDb + occlusion * occludedDb;
    return {.speed = static_cast<float>(std::clamp(speed, limits::slowest, limits::fastest)),
            .pan = static_cast<float>(std::clamp(pan, -1.0, 1.0)),
            .trim = trimDb == 0 ? 1 : static_cast<float>(std::pow(10, trimDb / 20)),
            .lowpassHz = lowpassHz > 0 ? static_cast<float>(std::max(lowpassHz, 1.0)) : 0,
            .send = static_cast<float>(send),
            .priority = static_cast<std::int32_t>(options.priority),
            .paused = paused,
            .muted = asked.muted};
}

void growLists(Core& core, Stage& stage) {
    if (stage.voices.size() <= stage.voiceCapacity) return;
    stage.voiceCapacity = stage.voices.size() + stage.voices.size() / 8 + 32;
    auto lists = std::make_shared<mixer::VoiceLists>(stage.voiceCapacity);
    core.mixer.post([live = &stage.live, larger = lists.get()] { live->growInto(*larger); });
    core.mixer.retire(std::move(lists));
}

template <class Entry>
void enrol(std::vector<Entry>& list, Entry entry, std::uint32_t& index) {
    index = static_cast<std::uint32_t>(list.size());
    list.push_back(std::move(entry));
}

void countIfDirect(Voice& voice) {
    voice.countedDirect = !voice.asked.positioned;
    voice.stage->directVoices += voice.countedDirect ? 1 : 0;
}

const Take& pickTake(const Core& core, Name& entry, Cue& cue) {
    const auto& takes = cue.declared.takes;
    if (takes.size() == 1) return takes.front();
    const bool avoid = cue.lastTake < takes.size();
    auto index = static_cast<std::size_t>(draw(core, entry.random, cue.name()) *
                                          static_cast<double>(takes.size() - (avoid ? 1 : 0)));
    if (avoid && index >= cue.lastTake) ++index;
    return takes[cue.lastTake = index];
}

void setBearing(Asked& asked, const Point& facing, const Point& velocity) {
    if (!facing && !velocity) return;
    if (!asked.givenBearing) asked.givenBearing = std::make_unique<Asked::Bearing>();
    Asked::Bearing& bearing = *asked.givenBearing;
    bearing = {facing.over(bearing.facing), velocity.over(bearing.velocity)};
}

Asked askedFor(const Core& core, Stage& stage, Name& entry, const Launch& launch) {
    const PlayOptions& options = launch.options;
    const Cue& cue = *launch.cue;
    const Source* source = launch.source.get();
    if (*stage.lastSpatial != options.spatial)
        stage.lastSpatial = std::make_shared<const Spatial>(options.spatial);
    Asked asked{.spatial = stage.lastSpatial,
                .at = source != nullptr ? source->at : options.at.over({}),

                .volume = options.volume.value_or(cue.options.volume),
                .speed = options.speed,
                .pan = static_cast<float>(options.pan),
                .lowpassHz = static_cast<float>(options.lowpassHz),
                .occlusion = static_cast<float>(options.occlusion),
                .reverb = static_cast<float>(options.reverb),
                .positioned = source != nullptr || static_cast<bool>(options.at),
                .virtualize = options.virtualize};
    if (source != nullptr) setBearing(asked, source->facing, source->velocity);
    setBearing(asked, options.facing, options.velocity);
    if (cue.options.volumeVariation > 0)
        asked.volume *= 1 - draw(core, entry.random, cue.name()) * cue.options.volumeVariation;
    if (cue.options.pitchVariation > 0)
        asked.pitchShift =
            static_cast<float>((2 * draw(core, entry.random, cue.name()) - 1) * cue.options.pitchVariation);
    return asked;
}

// The mixer has not seen it yet, so it is still ours to write.
void prepareLive(const Core& core, Voice& voice, const Launch& launch) {
    const dsp::Sound& sound = *voice.sound;
    const Asked& asked = voice.asked;
    mixer::Voice& live = voice.live;
    live.owner = &voice;
    live.serial = voice.stage->nextSerial++;
    live.cue = &voice.cue->live;
    live.channel = &voice.channel->live;
    live.source = voice.source ? &voice.source->live : nullptr;
    live.playhead = dsp::Playhead{sound, voice.loop, voice.offset};
    live.streamed = sound.streamed();
    live.loop = voice.loop;
    live.suspendable = voice.loop && asked.virtualize;
    live.limited = launch.limited;
    live.holdsDelay = launch.options.delayMs.has_value();
    live.mono = asked.positioned;
    live.ending = launch.skip;
    live.emitter = {{asked.at.x, asked.at.y, asked.at.z},
                    narrow(protocol::unit(asked.bearing().facing)),
                    narrow(asked.bearing().velocity),
                    mixerSpatial(voice)};
    live.volume.preset(launch.fromSilence ? 0 : static_cast<float>(asked.volume));
    live.tune(voice.tuning, 0);
    if (const auto bpm = voice.cue->options.bpm) live.framesPerBeat = core.config.rate * 60.0 / *bpm;

    // A tone begun partway has no zero crossing to start on.
    const Frame leastFade = voice.offset > 0 && voice.cue->declared.spec ? core.frames(2) : 0;
    if (const Frame fadeIn = std::max(core.frames(launch.options.fadeInMs), leastFade); fadeIn > 0) {
        live.life = mixer::Glide{0};
        live.life.aim(1, std::max(fadeIn, core.frames(2)));
    }
}

}  // namespace

mixer::Vector narrow(const Vec3& vector) {
    return {static_cast<float>(vector.x), static_cast<float>(vector.y), static_cast<float>(vector.z)};
}

std::string channelFor(const Cue& cue, const std::optional<std::string>& asked,
                       const std::optional<std::string>& fallback) {
    return asked      ? *asked
           : fallback ? *fallback
                      : cue.options.channel.value_or(std::string{protocol::defaultChannel});
}

void checkRoomFor(const Stage& stage, const Launch& launch) {
    if (stage.voices.size() >= limits::voices) refuseOverLimit("voices on a stage", limits::voices);
    if (!stage.channelIndex.contains(launch.channel))
        checkChannels(stage, std::array{std::string_view{launch.channel}});
}

void checkLaunch(const Stage& stage, const Launch& launch) {
    checkRoomFor(stage, launch);
    const Spatial& asked = launch.options.spatial;
    if (asked.refDistance || asked.maxDistance)
        checkSpatial(spatialOf(stage, *launch.cue, launch.source.get(), asked));
}

Voice& launch(Core& core, Stage& stage, const Launch& launch) {
    if (stage.mixerOutOfDate) updateMixer(core, stage);
    Name& entry = stage.names.at(launch.cue->name());
    auto made = std::make_unique<Voice>();
    Voice& voice = *made;
    voice.stage = &stage;
    voice.cue = launch.cue;
    voice.channel = makeChannel(core, stage, launch.channel, launch.by);
    voice.source = launch.source;
    voice.sound = pickTake(core, entry, *launch.cue).sound;
    voice.asked = askedFor(core, stage, entry, launch);
    voice.firstVolume = voice.asked.volume;
    voice.tuning = tuningOf(voice);

    voice.start = std::max(core.seen + launch.timing.delay, launch.timing.when);
    voice.delayed = voice.start > core.seen;
    voice.offset = core.frames(launch.options.offsetMs);
    voice.loop = launch.loop;
    voice.stopping = launch.skip != mixer::Ending::none;
    prepareLive(core, voice, launch);

    enrol(voice.cue->voices, &voice, voice.cueIndex);
    enrol(voice.channel->voices, &voice, voice.channelIndex);
    if (voice.source) enrol(voice.source->voices, &voice, voice.sourceIndex);
    enrol(stage.voices, std::move(made), voice.stageIndex);
    countIfDirect(voice);
    growLists(core, stage);
    supplyStrips(core, stage);
    if (voice.tuning.send > 0) needReverb(core, stage);
    if (voice.cue->options.bpm && !voice.stopping) stage.tempoVoices[voice.live.serial] = &voice;
    rememberPlay(core, stage, entry, &voice);
    core.mixer.post(
        [live = &stage.live, &voice, timing = launch.timing] { live->start(voice.live, timing); });
    return voice;
}

void supplyStrips(Core& core, Stage& stage) {
    // Twice the most that can be mixed, as voices that are leaving the mix overlap those that join it.
    const std::size_t mixable = std::min(
        stage.voices.size(), static_cast<std::size_t>(*stage.settings.voiceBudget) + stage.directVoices);
    const std::size_t needed = 2 * std::min(mixable, 2 * limits::voiceBudget);
    if (needed <= stage.stripCount) return;
    auto& slots = stage.strips.emplace_back(needed - stage.stripCount + 32);
    stage.stripCount += slots.size();
    core.mixer.post([live = &stage.live, more = std::span{slots}] { live->addStrips(more); });
}

Frame framesPlayed(const Core& core, const Voice& voice) {
    const auto elapsed = static_cast<double>(std::max<Frame>(0, core.seen - voice.start));
    return voice.tuning.paused ? 0 : std::llround(elapsed * voice.tuning.speed);
}

void retune(Core& core, Voice& voice, double blendMs) {
    const mixer::Tuning tuning = tuningOf(voice);
    if (tuning == voice.tuning) return;
    voice.offset += framesPlayed(core, voice);
    voice.tuning = tuning;
    voice.offset -= framesPlayed(core, voice);
    if (tuning.send > 0) needReverb(core, *voice.stage);
    core.mixer.post([live = &voice.stage->live, &voice, tuning, frames = core.frames(blendMs)] {
        live->tune(voice.live, tuning, frames);
    });
}

void retuneAll(Core& core, Stage& stage) {
    for (const auto& voice : stage.voices) retune(core, *voice);
}

void respace(Core& core, Voice& voice) {
    if (!voice.asked.positioned) return;
    core.mixer.post([live = &voice.stage->live, &voice, spatial = mixerSpatial(voice)] {
        live->changeEmitter(voice.live).spatial = spatial;
    });
}

void moveVoice(Core& core, Voice& voice, const Vec3& at) {
    voice.asked.at = at;
    core.mixer.post(
        [live = &voice.stage->live, &voice, at] { live->changeEmitter(voice.live).at = {at.x, at.y, at.z}; });
    if (!std::exchange(voice.asked.positioned, true)) respace(core, voice);
}

Moves::Moves(Core& core, Stage& stage, std::size_t expected) : core_{core}, stage_{stage} {
    placings_.reserve(expected);
}

void Moves::post() {
    if (placings_.empty()) return;
    auto held = std::make_shared<const std::vector<mixer::Placing>>(std::move(placings_));
    core_.mixer.post([live = &stage_.live, placings = std::span{*held}] { live->place(placings); });
    core_.mixer.retire(std::move(held));
}

void aimVoice(Core& core, Voice& voice, const Point& facing, const Point& velocity) {
    if (!facing && !velocity) return;
    setBearing(voice.asked, facing, velocity);
    const Asked& asked = voice.asked;
    core.mixer.post([live = &voice.stage->live, &voice, way = narrow(protocol::unit(asked.bearing().facing)),
                     speed = narrow(asked.bearing().velocity)] {
        mixer::Emitter& emitter = live->changeEmitter(voice.live);
        emitter.facing = way;
        emitter.velocity = speed;
    });
}

void swapSound(Core& core, Voice& voice, std::shared_ptr<const dsp::Sound> sound) {
    if (sound == voice.sound) return;
    core.mixer.post(
        [live = &voice.stage->live, &voice, next = sound.get()] { live->swapSound(voice.live, *next); });
    voice.stage->swappedOut[&voice].push_back(std::exchange(voice.sound, std::move(sound)));
}

}  // namespace cued::engine
