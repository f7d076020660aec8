// What a name plays.
#include "server/engine/cues.hpp"
#include "protocol/json.hpp"
#include "protocol/limits.hpp"
#include "protocol/suggest.hpp"
#include "server/engine/describe.hpp"
#include "server/engine/endings.hpp"
#include "server/engine/handlers.hpp"
#include "server/engine/nodes.hpp"
#include "server/engine/settings.hpp"
#include "server/engine/voices.hpp"

namespace cued::engine {
namespace {

// SplitMix64.
std::uint64_t nextRandom(std::uint64_t& state) {
    std::uint64_t z = state += 0x9E3779B97F4A7C15;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9;
    z = (z ^ z >> 27) * 0x94D049BB133111EB;
    return z ^ z >> 31;
}

bool sameSound(const Declaration& a, const Declaration& b) {
    if (a.spec || b.spec) return a.spec == b.spec;
    return std::ranges::equal(a.takes, b.takes, {}, &Take::sound, &Take::sound);
}

CueOptions tweaked(CueOptions options, const protocol::Overrides& tweak) {
    options.gainDb = tweak.gainDb.value_or(options.gainDb);
    options.pitch = tweak.pitch.value_or(options.pitch);
    options.volumeVariation = tweak.volumeVariation.value_or(options.volumeVariation);
    options.pitchVariation = tweak.pitchVariation.value_or(options.pitchVariation);
    options.steal = tweak.steal.value_or(options.steal);
    options.cooldownMs = tweak.cooldownMs.value_or(options.cooldownMs);
    options.priority = tweak.priority.value_or(options.priority);
    overlay(options.maxInstances, tweak.maxInstances);
    options.spatial = overlaid(options.spatial, tweak.spatial);
    return options;
}

void mergeTweak(protocol::Overrides& tweak, const protocol::Overrides& given) {
    using protocol::Overrides;
    const auto takeAll = [&](auto... members) { (overlay(tweak.*members, given.*members), ...); };
    takeAll(&Overrides::gainDb, &Overrides::pitch, &Overrides::volumeVariation, &Overrides::pitchVariation,
            &Overrides::maxInstances, &Overrides::steal, &Overrides::cooldownMs, &Overrides::priority);
    tweak.spatial = overlaid(tweak.spatial, given.spatial);
}

void updateOptions(Core& core, Stage& stage, Cue& cue) {
    const auto tweak = stage.tweaks.find(cue.name());
    const CueOptions options =
        tweak == stage.tweaks.end() ? cue.declared.options : tweaked(cue.declared.options, tweak->second);
    if (std::exchange(cue.options, options) == options) return;
    const mixer::CueRules rules{options.maxInstances.value_or(0), core.frames(options.cooldownMs),
                                static_cast<mixer::Victim>(options.steal)};
    core.mixer.post([live = &cue.live, rules] { live->rules = rules; });
    for (Voice* voice : cue.voices) {
        retune(core, *voice);
        respace(core, *voice);
    }
}

void swapUnderLoops(Core& core, Cue& cue, const Declaration& before) {
    for (Voice* voice : cue.voices) {
        const auto old = std::ranges::find(before.takes, voice->sound, &Take::sound);
        if (!voice->loop || voice->stopping || old == before.takes.end()) continue;
        const auto& takes = cue.declared.takes;
        const auto same = std::ranges::find(takes, old->path, &Take::path);
        swapSound(core, *voice, (same != takes.end() ? *same : takes.front()).sound);
    }
}

void announceCue(Core& core, Stage& stage, Change change, const std::string& name, ClientId by) {
    core.emit(stage, StageChanged{.change = change, .cue = name}, {.except = by});
}

}  // namespace

Cue* findCue(const Stage& stage, const std::string& name) {
    const auto found = stage.names.find(name);
    return found == stage.names.end() ? nullptr : found->second.cue.get();
}

const std::shared_ptr<Cue>& cueNamed(const Stage& stage, const std::string& name) {
    const auto found = stage.names.find(name);
    if (found != stage.names.end() && found->second.cue) return found->second.cue;
    if (found != stage.names.end() && found->second.latestLoad != 0) {
        throw Error{ErrorCode::unknownCue, "cue " + protocol::quote(name) + " is still loading"};
    }
    protocol::Suggestion suggestion{name};
    for (const auto& [other, entry] : stage.names) {
        if (entry.cue) suggestion.consider(other);
    }
    throw Error{ErrorCode::unknownCue, "no cue named " + protocol::quote(name) + suggestion.text()};
}

void makeRoomForNames(Stage& stage, std::size_t count) {
    if (stage.names.size() + count <= limits::cues) return;
    std::erase_if(stage.names,
                  [](const auto& each) { return !each.second.cue && each.second.latestLoad == 0; });
    if (stage.names.size() + count > limits::cues) refuseOverLimit("cues on a stage", limits::cues);
}

Name& nameEntry(Stage& stage, const std::string& name) {
    if (!stage.names.contains(name)) makeRoomForNames(stage, 1);
    return stage.names[name];
}

bool firstDeclaration(Client& client, const std::string& cue) {
    if (client.declared.size() >= 2 * limits::cues) {
        std::erase_if(client.declared,
                      [&](const std::string& name) { return !client.stage->names.contains(name); });
    }
    return client.declared.insert(cue).second;
}

Declaration toneDeclaration(const Core& core, Spec spec, const CueOptions& options) {
    spec.freqTo = spec.freqTo.value_or(spec.freq);
    const dsp::Tone tone{static_cast<dsp::Waveform>(spec.wave), spec.freq, *spec.freqTo, spec.durationMs,
                         spec.gain};
    return {.spec = spec, .takes = {{.sound = dsp::synthesize(tone, core.config.rate)}}, .options = options};
}

void bindCue(Core& core, Stage& stage, const std::string& name, Declaration declaration, Rebind rebind,
             ClientId by) {
    Name& entry = stage.names[name];
    entry.latestLoad = 0;
    entry.loadFault.reset();
    if (!entry.cue) {
        entry.cue = std::make_shared<Cue>();
        entry.cue->live.name = name;
        ++stage.cueCount;
    }
    Cue& cue = *entry.cue;
    const bool same = sameSound(cue.declared, declaration);
    if (same && declaration.spec) declaration.takes = cue.declared.takes;
    const Declaration before = std::exchange(cue.declared, std::move(declaration));
    if (rebind == Rebind::swap) {
        if (!same) swapUnderLoops(core, cue, before);
    } else if (cue.loop != nullptr && (!same || rebind == Rebind::restart)) {
        stopVoice(core, *cue.loop, defaultStopMs);
    }
    updateOptions(core, stage, cue);

    const auto description = describeCue(cue);
    const protocol::Unload unload{name};
    core.host.onLastingChange(stage.name,
                              description ? protocol::View{*description} : protocol::View::of(unload));
    if (description && !same && cue.loop != nullptr) saveLoop(core, *cue.loop);
    if (!same || before.options != cue.declared.options) announceCue(core, stage, Change::declared, name, by);
    refreshNodesOf(core, stage, name);
}

void unbindCue(Core& core, Stage& stage, const std::string& name, ClientId by) {
    const auto entry = stage.names.extract(name);
    if (!entry || !entry.mapped().cue) return;
    const std::shared_ptr<Cue>& cue = entry.mapped().cue;
    --stage.cueCount;
    if (cue->loop != nullptr) stopVoice(core, *cue->loop, defaultStopMs);
    core.mixer.retire(cue);
    core.lasting(stage, protocol::Unload{name});
    announceCue(core, stage, Change::removed, name, by);
    refreshNodesOf(core, stage, name);
}

double draw(const Core& core, std::optional<std::uint64_t>& state, std::string_view name) {
    if (!state) {
        state = core.config.seed;
        for (const unsigned char letter : name) state = nextRandom(*state) ^ letter;
    }
    return static_cast<double>(nextRandom(*state) >> 11) * 0x1p-53;
}

void handle(Call& call, const protocol::Define& op) {
    Stage& stage = call.stage();
    nameEntry(stage, op.cue);
    const Rebind rebind =
        op.keep.value_or(firstDeclaration(call.client, op.cue)) ? Rebind::keepIfSame : Rebind::restart;
    bindCue(call.core, stage, op.cue, toneDeclaration(call.core, op.spec, op.options), rebind,
            call.client.id);
}

void handle(Call& call, const protocol::Unload& op) {
    unbindCue(call.core, call.stage(), op.cue, call.client.id);
}

void handle(Call& call, const protocol::Unregister& op) {
    const Cue* cue = findCue(call.stage(), op.cue);
    if (cue != nullptr && cue->declared.registered())
        unbindCue(call.core, call.stage(), op.cue, call.client.id);
}

void handle(Call& call, const protocol::IsLooping& op) {
    const Cue* cue = findCue(call.stage(), op.cue);
    call.reply(protocol::Looping{cue != nullptr && cue->loop != nullptr});
}

void handle(Call& call, const protocol::Tweak& op) {
    Stage& stage = call.stage();
    const bool adds = op.overrides != protocol::Overrides{};
    if (adds && stage.tweaks.size() >= limits::cues && !stage.tweaks.contains(*op.cue))
        refuseOverLimit("tweaks on a stage", limits::cues);
    std::vector<std::string> touched;
    if (op.cue) {
        touched.push_back(*op.cue);
        if (op.revert) stage.tweaks.erase(*op.cue);
        if (adds) mergeTweak(stage.tweaks[*op.cue], op.overrides);
    } else if (op.revert) {
        for (const auto& [name, tweak] : std::exchange(stage.tweaks, {})) touched.push_back(name);
    }
    if (adds || op.revert) call.core.lasting(stage, op);
    for (const std::string& name : touched) {
        if (Cue* cue = findCue(stage, name)) updateOptions(call.core, stage, *cue);
    }
    if (!call.pending.id.empty()) call.reply(protocol::TweakList{{stage.tweaks.begin(), stage.tweaks.end()}});
}

}  // namespace cued::engine
