// Channels, which nest by name, and the snapshots that lie over them.
#include "server/engine/channels.hpp"
#include "protocol/json.hpp"
#include "protocol/limits.hpp"
#include "protocol/suggest.hpp"
#include "server/engine/handlers.hpp"
#include "server/engine/settings.hpp"
#include "server/engine/voices.hpp"

namespace cued::engine {
namespace {

// Empty for a channel at the top.
std::string_view parentName(std::string_view name) {
    const auto slash = name.rfind('/');
    return slash == std::string_view::npos ? std::string_view{} : name.substr(0, slash);
}

void gatherVoices(const Channel& channel, std::vector<Voice*>& voices) {
    voices.insert(voices.end(), channel.voices.begin(), channel.voices.end());
    for (const Channel* child : channel.children) gatherVoices(*child, voices);
}

void layOver(SnapshotChannel& blend, const SnapshotChannel& layer, double weight) {
    constexpr double openHz = 24'000;
    blend.volume *= std::lerp(1.0, layer.volume, weight);
    blend.reverb = std::max(blend.reverb, layer.reverb * weight);
    blend.paused = blend.paused || (layer.paused && weight == 1);
    if (layer.lowpassHz > 0)
        blend.lowpassHz = lowerCutoff(blend.lowpassHz, openHz * std::pow(layer.lowpassHz / openHz, weight));
}

}  // namespace

std::shared_ptr<Channel> findChannel(const Stage& stage, const std::string& name) {
    const auto found = stage.channelIndex.find(name);
    return found == stage.channelIndex.end() ? nullptr : stage.channels[found->second];
}

void checkChannels(const Stage& stage, std::span<const std::string_view> names) {
    std::set<std::string_view> missing;
    for (std::string_view name : names) {
        if (std::cmp_greater_equal(std::ranges::count(name, '/'), limits::channelDepth))
            refuseOverLimit("levels of channels", limits::channelDepth);
        for (; !name.empty() && !stage.channelIndex.contains(std::string{name}); name = parentName(name))
            missing.insert(name);
    }
    if (stage.channels.size() + missing.size() > limits::channels)
        refuseOverLimit("channels on a stage", limits::channels);
}

std::shared_ptr<Channel> makeChannel(Core& core, Stage& stage, const std::string& name, ClientId by) {
    if (auto existing = findChannel(stage, name)) return existing;
    auto channel = std::make_shared<Channel>();
    channel->name = name;
    if (const std::string parent{parentName(name)}; !parent.empty()) {
        channel->parent = makeChannel(core, stage, parent, by);
        channel->parent->children.push_back(channel.get());
        channel->live.parent = &channel->parent->live;
    }
    stage.channelIndex[name] = stage.channels.size();
    stage.channels.push_back(channel);
    announceSettings(core, stage, {.channels = {{name, channel->settings}}}, by);
    return channel;
}

std::vector<Voice*> voicesOn(const Channel& channel) {
    std::vector<Voice*> voices;
    gatherVoices(channel, voices);
    return voices;
}

ChannelSettings setGroup(Core& core, Group& group, const ChannelSettings& given) {
    ChannelSettings changed;
    const auto take = [&](auto member) {
        if (given.*member && given.*member != group.settings.*member)
            changed.*member = group.settings.*member = given.*member;
    };
    const auto takeAll = [&](auto... members) { (take(members), ...); };
    takeAll(&ChannelSettings::volume, &ChannelSettings::muted, &ChannelSettings::paused,
            &ChannelSettings::speed, &ChannelSettings::pan, &ChannelSettings::lowpassHz,
            &ChannelSettings::reverb);
    if (given.volume) {
        group.fade = nullptr;
        core.mixer.post([&core, bus = &group.live, volume = static_cast<float>(*given.volume)] {
            bus->volume.set(volume, core.mixer.block());
        });
    }
    if (changed.muted) core.mixer.post([bus = &group.live, muted = *changed.muted] { bus->muted = muted; });
    return changed;
}

bool tuningChanged(const ChannelSettings& changed) {
    return changed.paused || changed.speed || changed.pan || changed.lowpassHz || changed.reverb;
}

void setChannel(Core& core, Stage& stage, Channel& channel, const ChannelSettings& given, ClientId by) {
    const ChannelSettings changed = setGroup(core, channel, given);
    if (tuningChanged(changed)) {
        for (Voice* voice : voicesOn(channel)) retune(core, *voice);
    }
    if (changed != ChannelSettings{})
        announceSettings(core, stage, {.channels = {{channel.name, changed}}}, by);
}

void blendSnapshots(Core& core, Stage& stage, double durationMs) {
    std::vector<SnapshotChannel> blends(stage.channels.size());
    for (const auto& [name, layers] : stage.settings.snapshots) {
        const auto weight = stage.snapshotWeights.find(name);
        if (weight == stage.snapshotWeights.end()) continue;
        for (const auto& [channel, layer] : layers)
            layOver(blends[stage.channelIndex.at(channel)], layer, weight->second);
    }
    std::vector<const Channel*> changed;
    for (std::size_t i = 0; i < blends.size(); ++i) {
        Channel& channel = *stage.channels[i];
        const SnapshotChannel before = std::exchange(channel.snapshot, blends[i]);
        if (before != blends[i]) changed.push_back(&channel);
        if (before.volume == blends[i].volume) continue;
        core.mixer.post([live = &stage.live, bus = &channel.live, gain = static_cast<float>(blends[i].volume),
                         frames = core.frames(durationMs)] { live->blend(*bus, gain, frames); });
    }
    for (const Channel* channel : changed) {
        for (Voice* voice : voicesOn(*channel)) retune(core, *voice, durationMs);
    }
}

void dropGroup(Core& core, Stage& stage, std::shared_ptr<Group> group) {
    group->fade = nullptr;
    core.mixer.post([live = &stage.live, bus = &group->live] { live->forget(*bus); });
    core.mixer.retire(std::move(group));
}

void handle(Call& call, const protocol::GetChannels& /*op*/) {
    protocol::ChannelList list;
    for (const auto& channel : call.stage().channels) list.channels.push_back(channel->name);
    call.reply(list);
}

void handle(Call& call, const protocol::Snapshot& op) {
    Stage& stage = call.stage();
    protocol::Suggestion suggestion{op.snapshot};
    bool known = false;
    for (const auto& [name, channels] : stage.settings.snapshots) {
        known = known || name == op.snapshot;
        suggestion.consider(name);
    }
    if (!known)
        throw Error{ErrorCode::badField, "field \"snapshot\": there is none named " +
                                             protocol::quote(op.snapshot) + suggestion.text()};
    stage.snapshotWeights[op.snapshot] = op.weight;
    if (op.weight == 0) stage.snapshotWeights.erase(op.snapshot);
    blendSnapshots(call.core, stage, op.durationMs);
    call.core.lasting(stage, op);
}

}  // namespace cued::engine
