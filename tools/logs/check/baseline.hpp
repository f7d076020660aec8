#pragma once

#include "tools/logs/check/summary.hpp"

// A Summary as a file of JSON lines, which lies beside its log.
namespace cued::logs {

std::filesystem::path baselineOf(const std::filesystem::path& log);

// Both throw std::runtime_error.
void writeBaseline(const std::filesystem::path& path, const Summary& summary);
Summary readBaseline(const std::filesystem::path& path);

}  // namespace cued::logs
