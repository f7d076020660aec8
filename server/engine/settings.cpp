// A stage's settings and its listener.
#include <array>

#include "protocol/json.hpp"
#include "protocol/limits.hpp"
#include "protocol/listener.hpp"
#include "server/engine/channels.hpp"
#include "server/engine/handlers.hpp"
#include "server/engine/settings.hpp"
#include "server/engine/voices.hpp"

namespace cued::engine {
namespace {

// In ReverbPreset's order.
constexpr std::array<dsp::Room, 5> rooms{
    {{600, 0.5F, 8}, {2200, 0.4F, 25}, {5000, 0.2F, 45}, {1800, 0.1F, 0}, {1000, 0.8F, 70}}};

dsp::Room roomOf(const ReverbSettings& settings) {
    const dsp::Room& preset = rooms.at(static_cast<std::size_t>(settings.preset));
    return {static_cast<float>(settings.decayMs.value_or(preset.decayMs)),
            static_cast<float>(settings.damping.value_or(preset.damping)),
            static_cast<float>(settings.predelayMs.value_or(preset.predelayMs))};
}

void morphReverb(Core& core, Stage& stage, const dsp::Room& room, double morphMs) {
    const int frames = static_cast<int>(core.frames(morphMs));
    core.mixer.post([reverb = stage.reverb.get(), room, frames] { reverb->morphTo(room, frames); });
}

mixer::Orientation orientationOf(const Listener& listener) {
    const protocol::ListenerAxes axes = protocol::axesOf(listener);
    return {narrow(axes.right), narrow(axes.up), narrow(axes.back)};
}

void setListener(Core& core, Stage& stage, const Listener& listener) {
    const mixer::Orientation orientation = orientationOf(listener);
    const Vec3 at = listener.at.over({});
    stage.listener = listener;
    core.mixer.post([live = &stage.live, orientation] { live->changeEars().orientation = orientation; });
    core.mixer.post([live = &stage.live, at, velocity = narrow(listener.velocity.over({}))] {
        mixer::Ears& ears = live->changeEars();
        ears.at = {at.x, at.y, at.z};
        ears.velocity = velocity;
    });
}

void sendAir(Core& core, Stage& stage) {
    const Settings& settings = stage.settings;
    const mixer::Air air{static_cast<float>(*settings.dopplerFactor),
                         static_cast<float>(std::max(*settings.speedOfSound, 1e-9)),
                         static_cast<float>(*settings.airAbsorption)};
    core.mixer.post([live = &stage.live, air] { live->changeEars().air = air; });
}

void sendDucks(Core& core, Stage& stage, ClientId by) {
    auto ducks = std::make_shared<std::vector<mixer::Duck>>();
    for (const Duck& duck : *stage.settings.ducking) {
        const auto rate = [&](double ms) {
            return static_cast<float>(duck.depthDb /
                                      static_cast<double>(std::max<Frame>(1, core.frames(ms))));
        };
        ducks->push_back({.channel = &makeChannel(core, stage, duck.channel, by)->live,
                          .by = &makeChannel(core, stage, duck.by, by)->live,
                          .depthDb = static_cast<float>(duck.depthDb),
                          .attackDbPerFrame = rate(duck.attackMs),
                          .releaseDbPerFrame = rate(duck.releaseMs)});
    }
    core.mixer.post([live = &stage.live, rules = std::span{*ducks}] { live->setDucks(rules); });
    core.mixer.retire(std::exchange(stage.ducks, std::move(ducks)));
}

}  // namespace

Settings defaultSettings() {
    return {.masterVolume = 1,
            .spatial = {Panning::hrtf, DistanceModel::inverse, 1, 10'000, 1, std::nullopt, false},
            .autoMuteOnBlur = true,
            .voiceBudget = 1024,
            .loopVirtualizationDelayMs = 500,
            .ducking = std::vector<Duck>{},
            .reverb = ReverbSettings{},
            .dopplerFactor = 1,
            .speedOfSound = 343,
            .airAbsorption = 0};
}

Settings settingsOf(const Stage& stage) {
    Settings settings = stage.settings;
    for (const auto& channel : stage.channels)
        settings.channels.emplace_back(channel->name, channel->settings);
    return settings;
}

void checkSpatial(const Spatial& whole) {
    if (*whole.maxDistance >= *whole.refDistance) return;
    throw Error{ErrorCode::badField, "field \"spatial\" would have a \"maxDistance\" of " +
                                         protocol::numberText(*whole.maxDistance) +
                                         ", under its \"refDistance\" of " +
                                         protocol::numberText(*whole.refDistance)};
}

void checkSettings(const Stage& stage, const Settings& given) {
    checkSpatial(overlaid(stage.settings.spatial, given.spatial));
    std::vector<std::string_view> names;
    for (const auto& [name, settings] : given.channels) names.emplace_back(name);
    if (given.ducking) {
        for (const Duck& duck : *given.ducking) names.insert(names.end(), {duck.channel, duck.by});
    }
    if (!given.snapshots.empty()) {
        auto snapshots = stage.settings.snapshots;
        overlay(snapshots, given.snapshots);
        if (snapshots.size() > limits::snapshots) refuseOverLimit("snapshots on a stage", limits::snapshots);
    }
    for (const auto& [snapshot, channels] : given.snapshots) {
        for (const auto& [name, settings] : channels) names.emplace_back(name);
    }
    checkChannels(stage, names);
}

void applySettings(Core& core, Stage& stage, const Settings& given, ClientId by) {
    for (const auto& [name, settings] : given.channels)
        setChannel(core, stage, *makeChannel(core, stage, name, by), settings, by);
    const Settings changed = mergeSettings(stage.settings, given);
    if (changed.masterVolume || changed.voiceBudget || changed.loopVirtualizationDelayMs || changed.reverb) {
        sendRules(core, stage);
        supplyStrips(core, stage);
    }
    if (changed.reverb && stage.reverbTuned)
        morphReverb(core, stage, roomOf(*changed.reverb), changed.reverb->morphMs);
    if (changed.dopplerFactor || changed.speedOfSound || changed.airAbsorption) sendAir(core, stage);
    if (changed.autoMuteOnBlur) retuneAll(core, stage);
    if (changed.ducking) sendDucks(core, stage, by);
    if (changed.spatial != Spatial{}) {
        for (const auto& voice : stage.voices) respace(core, *voice);
    }
    for (const auto& [snapshot, channels] : changed.snapshots) {
        for (const auto& [name, settings] : channels) makeChannel(core, stage, name, by);
    }
    if (!changed.snapshots.empty()) blendSnapshots(core, stage, 0);
    if (changed != Settings{}) announceSettings(core, stage, changed, by);
}

void announceSettings(Core& core, Stage& stage, const Settings& changed, ClientId by) {
    core.lasting(stage, protocol::Configure{changed});
    core.emit(stage, StageChanged{.change = Change::settings, .settings = changed}, {.except = by});
}

void resetSettings(Core& core, Stage& stage) {
    const bool sounding = !stage.voices.empty();
    stage.settings = defaultSettings();
    stage.snapshotWeights.clear();
    stage.slice = {};
    stage.anchors.clear();
    stage.focused = true;
    stage.timeScale = 1;
    sendDucks(core, stage, 0);
    for (auto& channel : std::exchange(stage.channels, {})) dropGroup(core, stage, std::move(channel));
    stage.channelIndex.clear();
    if (stage.reverb) morphReverb(core, stage, {.decayMs = 100}, 0);
    core.mixer.post([live = &stage.live] { live->closeReverb(); });
    stage.reverbTuned = false;
    // What is fading out must not swell or move as it goes, so the mixer hears of these when it needs to.
    stage.mixerOutOfDate = sounding;
    stage.listener = {};
    if (!sounding) updateMixer(core, stage);
}

void updateMixer(Core& core, Stage& stage) {
    stage.mixerOutOfDate = false;
    sendRules(core, stage);
    sendAir(core, stage);
    setListener(core, stage, stage.listener);
}

void sendRules(Core& core, Stage& stage) {
    const Settings& settings = stage.settings;
    const std::optional<double> delayMs = *settings.loopVirtualizationDelayMs;
    const mixer::StageRules rules{.timeScale = stage.timeScale,
                                  .voiceBudget = static_cast<std::size_t>(*settings.voiceBudget),
                                  .suspendAfter = delayMs ? core.frames(*delayMs) : -1,
                                  .masterVolume = static_cast<float>(*settings.masterVolume),
                                  .reverbVolume = static_cast<float>(settings.reverb->volume),
                                  .muted = stage.muted};
    core.mixer.post([live = &stage.live, rules] { live->setRules(rules); });
}

void needReverb(Core& core, Stage& stage) {
    if (std::exchange(stage.reverbTuned, true)) return;
    const dsp::Room room = roomOf(*stage.settings.reverb);
    if (stage.reverb) {
        morphReverb(core, stage, room, 0);
    } else {
        stage.reverb = std::make_unique<dsp::Reverb>(core.config.rate, core.config.block, room);
    }
    core.mixer.post([live = &stage.live, reverb = stage.reverb.get()] { live->openReverb(*reverb); });
}

void handle(Call& call, const protocol::Configure& op) {
    Stage& stage = call.stage();
    checkSettings(stage, op.settings);
    applySettings(call.core, stage, op.settings, call.client.id);
    if (!call.pending.id.empty()) call.reply(settingsOf(stage));
}

void handle(Call& call, const protocol::SetListener& op) {
    Stage& stage = call.stage();
    setListener(call.core, stage, protocol::updated(stage.listener, op.listener));
    call.core.lasting(stage, op);
}

}  // namespace cued::engine
