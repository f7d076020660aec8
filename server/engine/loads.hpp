#pragma once

#include "server/engine/core.hpp"

namespace cued::engine {

std::filesystem::path rootOf(const Core& core, const Client& client, const std::optional<std::string>& root);
std::string urlOf(const Take& take);
void completeLoad(Core& core, std::int64_t number, const LoadResult& result);

}  // namespace cued::engine
