#pragma once

#include "protocol/daemon_ops.hpp"

namespace cued::cli {

// The stage that `wanted`, or else $CUED_STAGE, names or begins the name of; a new one if there is none such.
// With neither, the obvious one. Throws a Failure that lists the candidates when there are several.
std::string chooseStage(const protocol::Status& status, std::optional<std::string> wanted);

const protocol::StageStatus* findStage(const protocol::Status& status, std::string_view name);

}  // namespace cued::cli
