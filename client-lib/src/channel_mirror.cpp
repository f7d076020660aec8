#include "client-lib/src/channel_mirror.hpp"

#include <algorithm>

#include "protocol/overlay.hpp"

namespace cued::detail {

const ChannelMirror::Channel& ChannelMirror::operator[](std::string_view name) const {
    static const Channel untouched;
    const auto found = channels_.find(name);
    return found == channels_.end() ? untouched : found->second;
}

std::vector<std::string> ChannelMirror::ordered(bool reportedOnly) const {
    std::vector<std::string> names;
    for (const auto& [name, channel] : channels_) {
        if (reportedOnly ? channel.exists.reported() : channel.exists.value(calls_)) names.push_back(name);
    }
    std::ranges::sort(names, {}, [this](const std::string& name) { return (*this)[name].rank; });
    return names;
}

std::vector<std::string> ChannelMirror::names() const {
    return ordered(false);
}

Named<ChannelSettings> ChannelMirror::reported() const {
    Named<ChannelSettings> all;
    for (const std::string& name : ordered(true)) all.emplace_back(name, (*this)[name].reported);
    return all;
}

ChannelMirror::Channel& ChannelMirror::predictUse(std::string_view name) {
    const auto found = channels_.find(name);
    if (found != channels_.end() && found->second.exists.value(calls_)) return found->second;
    const std::size_t slash = name.rfind('/');
    if (slash != std::string_view::npos && slash > 0) predictUse(name.substr(0, slash));
    Channel& channel = channels_[std::string{name}];
    channel.exists.predict(true, calls_);
    channel.rank = {true, ++ranks_};
    return channel;
}

void ChannelMirror::predict(std::string_view name, const ChannelSettings& settings) {
    Channel& channel = predictUse(name);
    if (settings.volume) channel.volume.predict(*settings.volume, calls_);
    if (settings.muted) channel.muted.predict(*settings.muted, calls_);
    if (settings.paused) channel.paused.predict(*settings.paused, calls_);
}

void ChannelMirror::predictNone() {
    ++era_;
    for (auto& [name, channel] : channels_) {
        channel.exists.predict(false, calls_);
        channel.volume.predict(1, calls_);
        channel.muted.predict(false, calls_);
        channel.paused.predict(false, calls_);
    }
}

void ChannelMirror::report(std::string_view name, const ChannelSettings& settings) {
    Channel& channel = channels_[std::string{name}];
    if (!channel.exists.reported()) channel.rank = {false, ++ranks_};
    ChannelSettings& all = channel.reported;
    mergeSettings(all, settings);
    channel.exists.report(true);
    channel.volume.report(all.volume.value_or(1));
    channel.muted.report(all.muted.value_or(false));
    channel.paused.report(all.paused.value_or(false));
}

void ChannelMirror::reportNone() {
    ++era_;
    for (auto& [name, channel] : channels_) {
        channel.reported = {};
        channel.exists.report(false);
        channel.volume.report(1);
        channel.muted.report(false);
        channel.paused.report(false);
    }
}

}  // namespace cued::detail
