#pragma once

#include "tools/cli/command_line.hpp"
#include "tools/cli/session.hpp"

namespace cued::cli {

// Runs `action`, and turns whatever it throws into a message and a status.
Exit reportingFailure(bool asJson, const std::function<Exit()>& action);

// `inherited`, with what --socket and --stage say.
Session::Options sessionOptions(const Arguments& arguments, Session::Options inherited = {});

// Also answers --help and --version.
Exit runCommand(const Command& command, Session& session);

}  // namespace cued::cli
