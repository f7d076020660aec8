#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace cued {

enum class ErrorCode : std::uint8_t {
    badJson,
    unknownOp,
    badField,
    unknownCue,
    badPath,
    loadFailed,
    conflict,
    limit,
    // The library's own: these two never come from the daemon.
    noDaemon,
    timeout,
};

// A refused request. what() names the cause.
class __attribute__((visibility("default"))) Error : public std::runtime_error {
public:
    Error(ErrorCode code, const std::string& message) : std::runtime_error{message}, code_{code} {}
    ErrorCode code() const noexcept { return code_; }

private:
    ErrorCode code_;
};

}  // namespace cued
