// A stage's state, as the requests that would rebuild it.
#include "server/engine/describe.hpp"
#include "protocol/limits.hpp"
#include "server/engine/cues.hpp"
#include "server/engine/inputs.hpp"
#include "server/engine/loads.hpp"
#include "server/engine/settings.hpp"
#include "server/engine/voices.hpp"

namespace cued::engine {
namespace {

using protocol::Message;

// No connection is given this number.
constexpr ClientId describer = (ClientId{1} << 53) - 1;

std::vector<const Cue*> sortedCues(const Stage& stage) {
    std::vector<const Cue*> cues;
    for (const auto& [name, entry] : stage.names) {
        if (entry.cue) cues.push_back(entry.cue.get());
    }
    std::ranges::sort(cues, {}, &Cue::name);
    return cues;
}

void describeRegistered(const Cue& cue, std::vector<Message>& out) {
    constexpr std::size_t partBytes = limits::lineBytes / 2;
    const assets::Memory& memory = cue.declared.takes.front().memory;
    for (std::size_t at = 0; at < memory.bytes->size(); at += partBytes) {
        protocol::Register part{.cue = cue.name(),
                                .data = {memory.bytes->substr(at, partBytes)},
                                .more = at + partBytes < memory.bytes->size(),
                                .options = cue.declared.options};
        if (memory.rate != 0) {
            part.rate = memory.rate;
            part.channels = memory.channels;
        }
        out.push_back(Message::of(std::move(part)));
    }
}

void describeFlags(const Voice& voice, const Target& target, std::vector<Message>& out) {
    const Asked& asked = voice.asked;
    if (!asked.paused && !asked.muted && !asked.suspended) return;
    out.push_back(Message::of(
        protocol::Set{target, {.paused = asked.paused, .muted = asked.muted, .suspended = asked.suspended}}));
}

PlayOptions describeVoice(const Core& core, const Voice& voice) {
    const Asked& asked = voice.asked;
    const auto given = [](const Vec3& vector) { return vector != Vec3{} ? Point{vector} : Point{}; };
    const dsp::Playhead playhead{*voice.sound, true,
                                 std::max<Frame>(0, voice.offset + framesPlayed(core, voice))};
    PlayOptions options{.at = asked.positioned ? Point{asked.at} : Point{},
                        .channel = voice.channel->name,
                        .volume = asked.volume,
                        .speed = asked.speed,
                        .pan = asked.pan,
                        .offsetMs = std::fmod(core.milliseconds(playhead.position()), limits::durationMs),
                        .spatial = *asked.spatial,
                        .facing = given(asked.bearing().facing),
                        .velocity = given(asked.bearing().velocity),
                        .virtualize = asked.virtualize,
                        .lowpassHz = asked.lowpassHz,
                        .occlusion = asked.occlusion,
                        .reverb = asked.reverb};
    if (!voice.started && voice.start > core.seen)
        options.delayMs =
            std::min(core.milliseconds(static_cast<double>(voice.start - core.seen)), limits::durationMs);
    return options;
}

void describeLoop(const Core& core, const Voice& loop, std::vector<Message>& out) {
    PlayOptions options = describeVoice(core, loop);
    // A source goes with its connection, so the loop takes over what it was getting from it.
    if (loop.source) {
        *options.volume *= *loop.source->settings.volume;
        options.spatial = overlaid(loop.source->spatial, options.spatial);
    }
    out.push_back(Message::of(protocol::Loop{loop.cue->name(), std::move(options)}));
    describeFlags(loop, {.cue = loop.cue->name()}, out);
}

void describeNode(const Node& node, std::vector<Message>& out) {
    out.push_back(Message::of(node.declared));
    if (node.audible) out.push_back(Message::of(protocol::SetAudible{node.declared.node, node.audible}));
    Spent spent{node.declared.node};
    for (std::int64_t index = 0; const Node::Row& row : node.rows) {
        if (row.inRange && !row.due && (row.voice == nullptr || !row.voice->loop))
            spent.rows.push_back(index);
        ++index;
    }
    if (!spent.rows.empty()) out.push_back(Message::of(std::move(spent)));
}

// The declarations that are still being decoded.
std::vector<Message> describeLoads(const Core& core, const Stage& stage) {
    std::vector<Message> out;
    for (const auto& [number, load] : core.loads) {
        if (load.stage != &stage) continue;
        if (load.bank) out.push_back(Message::of(protocol::Configure{load.bank->bank.settings}));
        for (const Load::Item& item : load.items) {
            const auto entry = stage.names.find(item.cue);
            if (entry == stage.names.end() || entry->second.latestLoad != number) continue;
            const Cue cue{.live = {.name = item.cue}, .declared = item.declaration};
            if (const auto declaration = describeCue(cue)) {
                out.push_back(*declaration);
            } else {
                describeRegistered(cue, out);
            }
        }
    }
    return out;
}

std::vector<Message> describeShared(const Core& core, const Stage& stage, bool withRegistered) {
    std::vector<Message> out;
    const auto add = [&](auto op) { out.push_back(Message::of(std::move(op))); };
    if (!stage.gateOpen || stage.lingerMs)
        add(Restore{.locked = !stage.gateOpen, .lingerMs = stage.lingerMs});
    add(protocol::Configure{settingsOf(stage)});
    if (stage.muted) add(protocol::SetMuted{true});
    if (stage.listener != Listener{}) add(protocol::SetListener{stage.listener});
    for (const auto& [name, weight] : stage.snapshotWeights) add(protocol::Snapshot{name, weight, 0});
    for (const auto& [name, tweak] : stage.tweaks) add(protocol::Tweak{.cue = name, .overrides = tweak});
    for (const Cue* cue : sortedCues(stage)) {
        if (const auto declaration = describeCue(*cue)) {
            out.push_back(*declaration);
        } else if (withRegistered) {
            describeRegistered(*cue, out);
        } else {
            continue;
        }
        if (cue->loop != nullptr) describeLoop(core, *cue->loop, out);
    }
    // Apart, as the two need not have the same length.
    if (stage.slice.tolerance) add(protocol::SetSlice{{.tolerance = stage.slice.tolerance}});
    if (stage.slice.display || stage.slice.at)
        add(protocol::SetSlice{{.display = stage.slice.display, .at = stage.slice.at}});
    for (const auto& [name, anchor] : stage.anchors) add(anchor);
    for (const auto& [name, node] : stage.nodes) describeNode(*node, out);
    return out;
}

std::vector<Message> describeClient(const Core& core, const Stage& stage, const Client& client) {
    std::vector<Message> out;
    const auto add = [&](auto op) { out.push_back(Message::of(std::move(op))); };
    protocol::Hello hello = client.hello;
    hello.stage = stage.name;
    hello.assetRoot = rootOf(core, client, {});
    add(hello);
    for (const auto& [number, source] : client.sources) {
        const ChannelSettings& own = source->settings;
        add(protocol::SetSource{.source = number,
                                .options = {source->at, own.volume, source->spatial, source->channel,
                                            source->facing, source->velocity}});
        const Changes changes{.speed = own.speed,
                              .pan = own.pan,
                              .paused = own.paused,
                              .muted = own.muted,
                              .lowpassHz = own.lowpassHz,
                              .occlusion = source->occlusion,
                              .reverb = own.reverb};
        if (changes != Changes{.paused = false, .muted = false})
            add(protocol::Set{{.source = number}, changes});
    }
    const auto playOf = [&](const Voice& voice) {
        protocol::Play play{.cue = voice.cue->name(), .options = describeVoice(core, voice)};
        play.options.loop = true;
        if (voice.source && client.sources.contains(voice.source->number)) {
            play.options.source = voice.source->number;
            play.options.at = {};
        }
        return play;
    };
    const auto restorable = [&](const Voice& voice) {
        return voice.loop && !voice.stopping && findCue(stage, voice.cue->name()) != nullptr;
    };
    for (const auto& [number, share] : client.shares) {
        if (restorable(*share.voice)) add(protocol::Acquire{number, share.fadeOutMs, playOf(*share.voice)});
    }
    for (const auto& [number, voice] : client.handles) {
        if (!restorable(*voice)) continue;
        protocol::Play play = playOf(*voice);
        play.voice = number;
        play.once = voice->shared != nullptr;
        add(std::move(play));
        describeFlags(*voice, {.voice = number}, out);
    }
    return out;
}

}  // namespace

std::optional<Message> describeCue(const Cue& cue) {
    const Declaration& declared = cue.declared;
    if (declared.registered()) return std::nullopt;
    const Take& first = declared.takes.front();
    if (!declared.bank && declared.spec)
        return Message::of(protocol::Define{cue.name(), *declared.spec, true, declared.options});
    if (!declared.bank && declared.takes.size() == 1) {
        return Message::of(protocol::Load{cue.name(), first.path, first.root, true, declared.options});
    }
    protocol::BankCue entry{.spec = declared.spec, .options = declared.options};
    protocol::ApplyBank part{.name = declared.bank, .partial = true};
    if (!declared.spec) {
        for (const Take& take : declared.takes) entry.files.push_back(take.path);
        part.root = first.root;
    }
    part.bank.cues.emplace_back(cue.name(), std::move(entry));
    return Message::of(std::move(part));
}

void saveLoop(Core& core, const Voice& loop) {
    std::vector<Message> requests;
    describeLoop(core, loop, requests);
    for (const Message& request : requests) core.host.onLastingChange(loop.stage->name, request);
}

std::vector<Message> describeStage(const Core& core, const Stage& stage) {
    return describeShared(core, stage, false);
}

std::vector<Entry> describeStageLive(const Core& core, const Stage& stage) {
    std::vector<Entry> entries;
    const auto add = [&](ClientId client, const Message& input) {
        entries.push_back({.client = client, .stage = stage.name, .input = input});
    };
    if (core.outputOpened) add(0, Message::of(OutputOpened{}));
    add(describer,
        Message::of(protocol::Hello{.stage = stage.name, .locked = !stage.gateOpen, .tool = true}));
    add(describer, Message::of(Restore{.clockMs = core.clockMs(stage, core.seen)}));
    add(describer, Message::of(protocol::Tick{stage.t, stage.timeScale}));
    if (!stage.focused) add(describer, Message::of(protocol::Focus{false}));
    for (const Message& input : describeShared(core, stage, true)) add(describer, input);
    for (const Client* client : stage.clients) {
        for (const Message& input : describeClient(core, stage, *client)) add(client->id, input);
    }
    for (const Message& input : describeLoads(core, stage)) add(describer, input);
    add(describer, Message::of(Restore{.nextSerial = stage.nextSerial}));
    return entries;
}

}  // namespace cued::engine
