#pragma once

#include "server/engine/core.hpp"

namespace cued::engine {

// What a target names, if it exists. A named channel is made where `create` is set.
struct Aim {
    Voice* voice = nullptr;
    std::shared_ptr<Source> source;
    std::vector<std::shared_ptr<Channel>> channels;

    std::vector<Voice*> voices() const;
};
Aim resolve(Call& call, const Target& target, bool create);
std::shared_ptr<Source> findSource(Call& call, Id number, std::optional<Id> owner);

}  // namespace cued::engine
