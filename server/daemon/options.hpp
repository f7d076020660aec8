#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <string>
#include <variant>

#include "server/dsp/voicing.hpp"

namespace cued::daemon {

inline constexpr int failedStatus = 1;
inline constexpr int usageStatus = 2;

// An empty path was not given.
struct Options {
    std::filesystem::path socket;
    std::string output = "default";
    int rate = 48000;
    int block = dsp::maxBlock;
    int latencyMs = 30;
    dsp::Layout speakers = dsp::Layout::headphones;
    bool jack = false;
    std::filesystem::path assetRoot = ".";
    std::filesystem::path hrtf;
    std::uint64_t seed = 0;
    std::filesystem::path record;
    std::filesystem::path capture;
    std::filesystem::path stateDir;
    std::optional<std::chrono::milliseconds> exitWhenIdle;
    bool isPrivate = false;
};

// The options, with absolute paths; or the status to exit with, once help or a fault has been printed.
std::variant<Options, int> parseOptions(int argc, const char* const* argv);

}  // namespace cued::daemon
