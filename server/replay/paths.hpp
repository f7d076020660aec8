#pragma once

#include <filesystem>

// Where logs and their files are.
namespace cued::replay {

// The real folder that holds a log, or will.
std::filesystem::path folderOf(const std::filesystem::path& log);
// Absolute, with no dots and no last slash.
std::filesystem::path resolve(const std::filesystem::path& folder, const std::filesystem::path& path);
// By any names, and whether or not it exists yet. A device such as /dev/null may be shared, so never counts.
bool sameFile(const std::filesystem::path& one, const std::filesystem::path& other);
// A regular file that is not empty.
bool holdsData(const std::filesystem::path& path);

}  // namespace cued::replay
