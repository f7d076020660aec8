#pragma once

#include <filesystem>

#include "protocol/daemon_ops.hpp"

// The daemon's part of `loadBank`, for logs that are written by hand. A recording holds its result.
namespace cued::replay {

// `op` has an absolute root, if it has one.
std::filesystem::path bankFileOf(const protocol::LoadBank& op, const std::filesystem::path& clientRoot);
// An ApplyBank, or an Invalid.
protocol::Message readBankRequest(const protocol::LoadBank& op, const std::filesystem::path& clientRoot);

}  // namespace cued::replay
