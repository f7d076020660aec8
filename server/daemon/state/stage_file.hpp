#pragma once

#include <filesystem>

#include "client-lib/link/descriptor.hpp"
#include "protocol/shape.hpp"

// A stage on disk: a line with the format's version and the stage's name, then a request a line.
namespace cued::daemon {

struct SavedStage {
    std::string stage;
    std::vector<protocol::Message> requests;
};

// Any stage's name gives a file's name that is short and harmless.
std::filesystem::path stageFilePath(const std::filesystem::path& folder, std::string_view stage,
                                    std::string_view extension);

void appendRequestLine(std::string& lines, protocol::View request);

// All that can be read of it. A damaged file is renamed, with a warning.
std::optional<SavedStage> readStageFile(const std::filesystem::path& path);

// Replaces the file in one step, and returns it open at its end. Both throw std::system_error.
link::Descriptor writeStageFile(const std::filesystem::path& path, std::string_view stage,
                                std::string_view lines);
void appendToStageFile(const link::Descriptor& file, const std::filesystem::path& path,
                       std::string_view lines);

}  // namespace cued::daemon
