#pragma once

#include <string>
#include <unordered_map>

namespace cued::detail {

struct NameHash {
    using is_transparent = void;
    std::size_t operator()(std::string_view name) const { return std::hash<std::string_view>{}(name); }
};

// Looks up a string_view without copying it.
template <class T>
using ByName = std::unordered_map<std::string, T, NameHash, std::equal_to<>>;

}  // namespace cued::detail
