#pragma once

#include <cstdio>
#include <exception>

namespace cued::detail {

// A synchronous client throws if the daemon is stuck, though the call is queued all the same.
template <class Call>
void fromDestructor(Call call) noexcept {
    try {
        call();
    } catch (const std::exception& error) {
        std::fprintf(stderr, "cued: %s\n", error.what());
    }
}

}  // namespace cued::detail
