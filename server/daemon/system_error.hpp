#pragma once

#include <cerrno>
#include <filesystem>
#include <system_error>

namespace cued::daemon {

// Throws errno, as "cannot <verb> <path>: <cause>".
[[noreturn]] inline void throwCannot(const char* verb, const std::filesystem::path& path) {
    const int cause = errno;
    throw std::system_error{cause, std::generic_category(),
                            std::string{"cannot "} + verb + " " + path.string()};
}

}  // namespace cued::daemon
