#include "tools/cli/stage_choice.hpp"

#include <algorithm>
#include <cstdlib>

#include "protocol/json.hpp"
#include "tools/cli/values.hpp"
#include "tools/cli/verb.hpp"

namespace cued::cli {
namespace {

template <class Test>
std::vector<std::string> stagesWhere(const protocol::Status& status, Test test) {
    std::vector<std::string> names;
    for (const auto& stage : status.stages) {
        if (test(stage)) names.push_back(stage.stage);
    }
    return names;
}

std::string onlyStageOf(std::vector<std::string> names, std::string otherwise) {
    if (names.size() <= 1) return names.empty() ? std::move(otherwise) : std::move(names.front());
    for (std::string& name : names) name = protocol::quote(name);
    throw Failure{Exit::usage, "which stage? Give --stage with one of " + joined(names, ", ")};
}

}  // namespace

const protocol::StageStatus* findStage(const protocol::Status& status, std::string_view name) {
    const auto found = std::ranges::find(status.stages, name, &protocol::StageStatus::stage);
    return found == status.stages.end() ? nullptr : &*found;
}

std::string chooseStage(const protocol::Status& status, std::optional<std::string> wanted) {
    const char* inherited = std::getenv("CUED_STAGE");
    if (!wanted && inherited != nullptr && *inherited != '\0') wanted = inherited;
    if (wanted) {
        if (wanted->empty() || !protocol::isUtf8(*wanted)) refuseValue(*wanted, "stage", "a name");
        if (findStage(status, *wanted) != nullptr) return *wanted;
        return onlyStageOf(
            stagesWhere(status, [&](const auto& stage) { return stage.stage.starts_with(*wanted); }),
            *wanted);
    }
    const auto withGame = stagesWhere(status, [](const auto& stage) {
        return std::ranges::any_of(stage.clients, &protocol::ClientStatus::game);
    });
    if (withGame.size() == 1) return withGame.front();
    // A tool that only looked may have left an empty stage behind.
    const auto inUse = stagesWhere(
        status, [](const auto& stage) { return stage.cues + stage.voices > 0 || !stage.clients.empty(); });
    return onlyStageOf(inUse.empty() ? stagesWhere(status, [](const auto&) { return true; }) : inUse,
                       "default");
}

}  // namespace cued::cli
