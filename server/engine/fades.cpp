#include "server/engine/fades.hpp"
#include "server/engine/channels.hpp"
#include "server/engine/controls.hpp"
#include "server/engine/easing.hpp"
#include "server/engine/endings.hpp"
#include "server/engine/handlers.hpp"
#include "server/engine/settings.hpp"

namespace cued::engine {
namespace {

Fade& makeFade(Core& core, Stage& stage, const FadePlan& plan) {
    if (stage.mixerOutOfDate) updateMixer(core, stage);
    auto made = std::make_unique<Fade>();
    Fade& fade = *made;
    fade.curve = plan.curve;
    fade.stage = &stage;
    fade.to = plan.to;
    fade.event = plan.event;
    fade.live = {.owner = &fade,
                 .curve = *plan.curve,
                 .to = static_cast<float>(plan.to),
                 .frames = plan.durationMs * core.config.rate / 1000,
                 .stops = plan.stops};
    core.fades[&fade] = std::move(made);
    return fade;
}

void announceVolume(Core& core, Stage& stage, const Fade& fade, ClientId by) {
    if (fade.channel)
        announceSettings(core, stage,
                         {.channels = {{*fade.channel, {.volume = fade.group->settings.volume}}}}, by);
}

Fade& fadeGroup(Core& core, Stage& stage, const std::shared_ptr<Group>& group, const FadePlan& plan,
                const std::vector<Voice*>& voices) {
    Fade& fade = makeFade(core, stage, plan);
    fade.group = group;
    group->fade = &fade;
    group->settings.volume = plan.to;
    core.mixer.post([live = &stage.live, &fade, bus = &group->live, timing = plan.timing] {
        live->fade(*bus, fade.live, timing);
    });
    for (Voice* voice : voices) {
        if (voice->cue->loop != voice) continue;
        freeName(core, *voice);
        core.mixer.post(
            [live = &stage.live, voice, bus = &group->live] { live->endWithFade(voice->live, *bus); });
    }
    return fade;
}

void noteVolume(Core& core, Voice& voice, double volume) {
    if (std::exchange(voice.asked.volume, volume) != volume && voice.cue->loop == &voice)
        core.lasting(*voice.stage, protocol::Set{{.cue = voice.cue->name()}, {.volume = volume}});
}

void emitFadeEnded(Core& core, Stage& stage, const FadeEnded& event) {
    core.emit(stage, event, {.owner = event.target.owner == event.by ? event.by : 0, .owedTo = event.by});
}

}  // namespace

FadeEnded fadeEvent(const Client& client, const Target& target, std::optional<Id> number) {
    FadeEnded event{.target = target, .fade = number, .by = client.id};
    if (target.voice || target.source) event.target.owner = target.owner.value_or(client.id);
    return event;
}

void endFadeAtOnce(Call& call, FadeEnded event, bool completed) {
    event.completed = completed;
    call.core.afterBlock(
        [&core = call.core, stage = &call.stage(), event](Frame) { emitFadeEnded(core, *stage, event); });
}

void detachFade(Voice& voice) {
    if (voice.fade != nullptr) std::exchange(voice.fade, nullptr)->voice = nullptr;
}

void fadeVoice(Core& core, Voice& voice, const FadePlan& plan) {
    Fade& fade = makeFade(core, *voice.stage, plan);
    if (plan.stops) freeName(core, voice);
    detachFade(voice);
    voice.fade = &fade;
    fade.voice = &voice;
    noteVolume(core, voice, plan.to);
    if (plan.event) tellMirrors(core, voice, {.volume = plan.to}, plan.event->by);
    core.mixer.post([live = &voice.stage->live, &voice, &fade, timing = plan.timing] {
        live->fade(voice.live, fade.live, timing);
    });
}

void onFadeEnded(Core& core, Fade& fade) {
    // Through a float, the target would come back as a slightly different number.
    const double volume = fade.live.completed ? fade.to : fade.live.reached;
    if (Voice* voice = fade.voice) {
        detachFade(*voice);
        noteVolume(core, *voice, volume);
        if (!fade.live.completed) tellMirrors(core, *voice, {.volume = volume}, 0);
    }
    if (fade.group && fade.group->fade == &fade) {
        fade.group->fade = nullptr;
        if (std::exchange(fade.group->settings.volume, volume) != volume)
            announceVolume(core, *fade.stage, fade, 0);
    }
    if (fade.event) {
        fade.event->completed = fade.live.completed;
        fade.event->volume = volume;
        emitFadeEnded(core, *fade.stage, *fade.event);
    }
    core.mixer.retire(std::move(core.fades.extract(&fade).mapped()));
}

void handle(Call& call, const protocol::Fade& op) {
    Core& core = call.core;
    Stage& stage = call.stage();
    const Aim aim = resolve(call, op.target, true);
    FadePlan plan{op.to,   op.durationMs,          curveOf(op.easing),
                  op.stop, {.delay = core.offset}, fadeEvent(call.client, op.target, op.fade)};
    if (aim.voice != nullptr) {
        fadeVoice(core, *aim.voice, plan);
    } else if (aim.source) {
        fadeGroup(core, stage, aim.source, plan, op.stop ? aim.source->voices : std::vector<Voice*>{});
    } else if (aim.channels.empty() && op.fade) {
        endFadeAtOnce(call, *plan.event, false);
    }
    for (const auto& channel : aim.channels) {
        const bool changes = channel->settings.volume != op.to;
        Fade& fade =
            fadeGroup(core, stage, channel, plan, op.stop ? voicesOn(*channel) : std::vector<Voice*>{});
        fade.channel = channel->name;
        if (changes) announceVolume(core, stage, fade, call.client.id);
        plan.event.reset();
    }
}

void handle(Call& call, const protocol::CancelFade& op) {
    Core& core = call.core;
    const Aim aim = resolve(call, op.target, false);
    const auto cancel = [&](mixer::Fader& fader) {
        core.mixer.post([&core, &fader] { fader.cancel(core.mixer.block()); });
    };
    if (aim.voice != nullptr) cancel(aim.voice->live.volume);
    if (aim.source) cancel(aim.source->live.volume);
    for (const auto& channel : aim.channels) cancel(channel->live.volume);
}

}  // namespace cued::engine
