#pragma once

#include <filesystem>

namespace cued::cli {

struct SceneOptions {
    std::filesystem::path socket;
    std::filesystem::path theme;
    double durationMs = 0;
    bool repeats = false;
    bool json = false;
};

// A small game on the stage "demo", written with libcued. It ends early once interrupted().
void playScene(const SceneOptions& options);

}  // namespace cued::cli
