#include "server/daemon/state/saved_state.hpp"

#include <sys/stat.h>

#include <algorithm>

#include "protocol/design_ops.hpp"
#include "protocol/json.hpp"
#include "protocol/requests.hpp"
#include "server/daemon/banks/banks.hpp"
#include "server/daemon/log.hpp"
#include "server/daemon/system_error.hpp"

namespace cued::daemon {
namespace {

constexpr std::string_view stageExtension = ".stage";
constexpr std::size_t weightBeforeRewrite = std::size_t{512} << 10;
constexpr std::size_t loadWeight = std::size_t{32} << 10;
constexpr std::chrono::seconds saveRetry{1};
constexpr std::chrono::seconds betweenChecks{1};

// A cleaner of /tmp may take it at any time.
bool deleted(const link::Descriptor& file) {
    struct stat status{};
    return fstat(file.get(), &status) != 0 || status.st_nlink == 0;
}

std::size_t appendWeighed(std::string& lines, protocol::View request, std::string_view line = {}) {
    const std::size_t before = lines.size();
    if (line.empty()) {
        appendRequestLine(lines, request);
    } else {
        lines.append(line).push_back('\n');
    }
    const bool decodes =
        request.as<protocol::Load>() != nullptr || request.as<protocol::ApplyBank>() != nullptr;
    return lines.size() - before + (decodes ? loadWeight : 0);
}

}  // namespace

SavedState::SavedState(const engine::Engine& engine, const Banks& banks, std::filesystem::path folder)
    : engine_{engine}, banks_{banks}, folder_{std::move(folder)} {}

// Beside a socket in a shared folder, another user could have made it first.
void SavedState::prepareFolder() const {
    std::filesystem::create_directories(folder_.parent_path());
    struct stat status{};
    if ((mkdir(folder_.c_str(), S_IRWXU) != 0 && errno != EEXIST) || lstat(folder_.c_str(), &status) != 0) {
        throwCannot("create", folder_);
    }
    if (status.st_uid != geteuid()) throw std::runtime_error(folder_.string() + " belongs to another user");
}

std::vector<SavedStage> SavedState::read() {
    std::vector<SavedStage> stages;
    try {
        if (!std::filesystem::exists(folder_)) return stages;
        prepareFolder();
        std::vector<std::filesystem::path> paths{std::filesystem::directory_iterator{folder_}, {}};
        std::ranges::sort(paths);
        for (const auto& path : paths) {
            if (path.extension() != stageExtension) continue;
            if (auto saved = readStageFile(path)) stages.push_back(std::move(*saved));
        }
    } catch (const std::runtime_error& error) {
        logWarning(std::string{"cannot restore the saved state: "} + error.what());
    }
    for (const SavedStage& saved : stages) changing(saved.stage);
    return stages;
}

SavedState::Journal& SavedState::changing(std::string_view stage) {
    changed_ = true;
    auto found = journals_.find(stage);
    if (found == journals_.end())
        found = journals_.emplace(stage, Journal{stageFilePath(folder_, stage, stageExtension)}).first;
    return found->second;
}

void SavedState::onChange(std::string_view stage, protocol::View change, std::string_view line) {
    Journal& journal = changing(stage);
    if (journal.file) journal.appendedWeight += appendWeighed(journal.unsaved, change, line);
}

void SavedState::onStageRemoved(std::string_view stage) {
    unlink(stageFilePath(folder_, stage, stageExtension).c_str());
    journals_.erase(std::string{stage});
}

void SavedState::save() {
    const auto now = Clock::now();
    const bool checksAll = now >= checkAt_;
    if (!std::exchange(changed_, false) && !checksAll) return;
    if (checksAll) checkAt_ = now + betweenChecks;
    const bool mayRewrite = now >= retryAt_;
    for (auto& [stage, journal] : journals_) {
        if (journal.file && (checksAll || !journal.unsaved.empty()) && deleted(journal.file))
            journal.file = {};
        try {
            if (journal.file || mayRewrite) save(stage, journal);
        } catch (const std::runtime_error& error) {
            logWarning("stage " + protocol::quote(stage) + " would not survive a crash: " + error.what());
            journal.file = {};
            retryAt_ = now + saveRetry;
        }
        journal.unsaved.clear();
        changed_ = changed_ || !journal.file;
    }
}

void SavedState::save(const std::string& stage, Journal& journal) {
    if (journal.file && journal.appendedWeight < weightBeforeRewrite + journal.describedWeight) {
        return appendToStageFile(journal.file, journal.path, journal.unsaved);
    }
    std::string lines;
    journal.describedWeight = journal.appendedWeight = 0;
    for (const protocol::Message& request : engine_.describe(stage))
        journal.describedWeight += appendWeighed(lines, request);
    for (const protocol::Message& bank : banks_.describe(stage)) appendRequestLine(lines, bank);
    prepareFolder();
    journal.file = writeStageFile(journal.path, stage, lines);
}

void SavedState::keepOnly(const std::vector<std::string>& stages) {
    save();
    for (const auto& [stage, journal] : journals_) {
        if (std::ranges::find(stages, stage) == stages.end()) unlink(journal.path.c_str());
    }
    journals_.clear();
    rmdir(folder_.c_str());
}

}  // namespace cued::daemon
