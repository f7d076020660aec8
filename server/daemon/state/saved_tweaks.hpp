#pragma once

#include <set>

#include "server/daemon/state/stage_file.hpp"
#include "server/engine/engine.hpp"

namespace cued::daemon {

// $XDG_STATE_HOME/cued, else ~/.local/state/cued; empty if neither is known.
std::filesystem::path defaultTweakFolder();

// A designer's unsaved tweaks, which outlive the daemon. They return when their stage is next used.
class SavedTweaks {
public:
    SavedTweaks(const engine::Engine& engine, std::filesystem::path folder);

    // The requests that restore them, only the first time that it is asked about a stage.
    std::vector<protocol::Message> recall(const std::string& stage);

    void onChange(std::string_view stage, protocol::View change);
    void onStageRemoved(std::string_view stage);
    // Before any reply is sent. Not from inside the engine's calls.
    void save();

private:
    void save(const std::string& stage) const;

    const engine::Engine& engine_;
    const std::filesystem::path folder_;
    std::set<std::string> recalled_;
    std::set<std::string> changed_;
};

}  // namespace cued::daemon
