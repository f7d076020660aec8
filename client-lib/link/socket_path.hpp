#pragma once

#include <filesystem>

// Where the socket is, and whether it can be trusted. Failures are thrown as cued::Error.
namespace cued::link {

// $XDG_RUNTIME_DIR/cued, else /tmp/cued-$UID.
std::filesystem::path defaultFolder();

// $CUED_SOCKET, else "socket" in the default folder.
std::filesystem::path defaultSocketPath();

// Refuses (`conflict`) a socket that another user owns, and one in the default folder if that folder is
// another user's, a link, or open to others' writes. What does not exist yet passes.
void checkOwnership(const std::filesystem::path& socket);

// Creates the socket's folder with mode 0700 if it is missing, then checks the ownership.
void prepareFolder(const std::filesystem::path& socket);

}  // namespace cued::link
