#include "server/daemon/state/saved_tweaks.hpp"

#include "protocol/design_ops.hpp"
#include "protocol/json.hpp"
#include "server/daemon/log.hpp"

namespace cued::daemon {
namespace {

constexpr std::string_view tweakExtension = ".tweaks";

}  // namespace

std::filesystem::path defaultTweakFolder() {
    for (const auto& [variable, below] :
         {std::pair{"XDG_STATE_HOME", "cued"}, {"HOME", ".local/state/cued"}}) {
        const char* folder = std::getenv(variable);
        if (folder != nullptr && folder[0] == '/') return std::filesystem::path{folder} / below;
    }
    return {};
}

SavedTweaks::SavedTweaks(const engine::Engine& engine, std::filesystem::path folder)
    : engine_{engine}, folder_{std::move(folder)} {}

std::vector<protocol::Message> SavedTweaks::recall(const std::string& stage) {
    if (!recalled_.insert(stage).second) return {};
    return readStageFile(stageFilePath(folder_, stage, tweakExtension)).value_or(SavedStage{}).requests;
}

void SavedTweaks::onChange(std::string_view stage, protocol::View change) {
    if (change.as<protocol::Tweak>() != nullptr) changed_.emplace(stage);
}

void SavedTweaks::onStageRemoved(std::string_view stage) {
    recalled_.erase(std::string{stage});
}

void SavedTweaks::save() {
    for (const std::string& stage : changed_) {
        try {
            save(stage);
        } catch (const std::system_error& error) {
            logWarning("the tweaks of stage " + protocol::quote(stage) + " are not saved: " + error.what());
        }
    }
    changed_.clear();
}

void SavedTweaks::save(const std::string& stage) const {
    std::string lines;
    for (const protocol::Message& request : engine_.describe(stage)) {
        if (request.as<protocol::Tweak>() != nullptr) appendRequestLine(lines, request);
    }
    const auto path = stageFilePath(folder_, stage, tweakExtension);
    if (lines.empty()) {
        std::filesystem::remove(path);
    } else {
        std::filesystem::create_directories(folder_);
        writeStageFile(path, stage, lines);
    }
}

}  // namespace cued::daemon
