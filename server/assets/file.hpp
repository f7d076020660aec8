#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "server/assets/budget.hpp"

namespace cued::assets {

// All of a regular file that is no larger than the budget's limit. Throws LoadError.
std::string readFile(const std::filesystem::path& path, const Budget& budget);

// 128-bit XXH3, in hexadecimal.
std::string hashBytes(std::string_view bytes);

}  // namespace cued::assets
