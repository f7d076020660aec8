#pragma once

#include <string_view>

// Channels nest by their names: "world/enemies" is within "world".
namespace cued::protocol {

inline constexpr std::string_view defaultChannel = "sfx";

// Whether `channel` is `parent`, or nested in it.
inline bool isWithin(std::string_view channel, std::string_view parent) {
    return channel.starts_with(parent) && (channel.size() == parent.size() || channel[parent.size()] == '/');
}

inline bool eitherWithinOther(std::string_view a, std::string_view b) {
    return isWithin(a, b) || isWithin(b, a);
}

}  // namespace cued::protocol
