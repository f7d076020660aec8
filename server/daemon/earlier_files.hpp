#pragma once

#include <filesystem>

// A capture or a recording never destroys a file. One of its own kind, such as that of the run that crashed,
// is renamed from NAME.EXT to the first free NAME.1.EXT, NAME.2.EXT and so on. Each function throws
// std::runtime_error for a file of any other kind.
namespace cued::daemon {

void makeRoomForCapture(const std::filesystem::path& path);
void makeRoomForRecording(const std::filesystem::path& path);

}  // namespace cued::daemon
