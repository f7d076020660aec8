#include "client-lib/link/socket_path.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <string>
#include <system_error>

#include <cued/error.hpp>

namespace cued::link {
namespace {

std::filesystem::path pathFromEnvironment(const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr ? value : "";
}

void requireOwn(const std::filesystem::path& path, const struct stat& status) {
    if (status.st_uid == ::geteuid()) return;
    throw Error{ErrorCode::conflict,
                path.string() + " belongs to another user (uid " + std::to_string(status.st_uid) + ")"};
}

void requirePrivateFolder(const std::filesystem::path& folder) {
    struct stat status{};
    if (::lstat(folder.c_str(), &status) != 0) return;
    requireOwn(folder, status);
    if (!S_ISDIR(status.st_mode)) throw Error{ErrorCode::conflict, folder.string() + " is not a real folder"};
    if ((status.st_mode & (S_IWGRP | S_IWOTH)) != 0) {
        throw Error{ErrorCode::conflict,
                    "other users can write to " + folder.string() + "; give it mode 0700"};
    }
}

}  // namespace

std::filesystem::path defaultFolder() {
    const auto runtime = pathFromEnvironment("XDG_RUNTIME_DIR");
    if (runtime.empty()) return "/tmp/cued-" + std::to_string(::geteuid());
    return (runtime / "cued").lexically_normal();
}

std::filesystem::path defaultSocketPath() {
    const auto chosen = pathFromEnvironment("CUED_SOCKET");
    return chosen.empty() ? defaultFolder() / "socket" : chosen;
}

void checkOwnership(const std::filesystem::path& socket) {
    const auto folder = socket.lexically_normal().parent_path();
    if (folder == defaultFolder()) requirePrivateFolder(folder);
    struct stat status{};
    if (::stat(socket.c_str(), &status) == 0) requireOwn(socket, status);
}

void prepareFolder(const std::filesystem::path& socket) {
    const auto folder = socket.parent_path();
    if (!folder.empty() && ::mkdir(folder.c_str(), S_IRWXU) != 0 && errno != EEXIST) {
        const std::string cause = std::generic_category().message(errno);
        throw Error{ErrorCode::badPath, "cannot create " + folder.string() + ": " + cause};
    }
    checkOwnership(socket);
}

}  // namespace cued::link
