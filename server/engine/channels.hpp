#pragma once

#include "server/engine/core.hpp"

namespace cued::engine {

std::shared_ptr<Channel> findChannel(const Stage& stage, const std::string& name);
// Throws if making these would pass a limit.
void checkChannels(const Stage& stage, std::span<const std::string_view> names);
std::shared_ptr<Channel> makeChannel(Core& core, Stage& stage, const std::string& name, ClientId by);
std::vector<Voice*> voicesOn(const Channel& channel);
// Returns the fields that changed. The caller retunes the voices if `tuningChanged` says so.
ChannelSettings setGroup(Core& core, Group& group, const ChannelSettings& given);
bool tuningChanged(const ChannelSettings& changed);
void setChannel(Core& core, Stage& stage, Channel& channel, const ChannelSettings& given, ClientId by);
void blendSnapshots(Core& core, Stage& stage, double durationMs);
void dropGroup(Core& core, Stage& stage, std::shared_ptr<Group> group);

}  // namespace cued::engine
