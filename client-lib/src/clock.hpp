#pragma once

#include <algorithm>

#include <cued/basics.hpp>

namespace cued::detail {

using Clock = std::chrono::steady_clock;

inline double steadyMs() {
    return Duration{Clock::now().time_since_epoch()}.count();
}

// Saturates, so that a caller may pass any length of time.
inline Clock::time_point deadlineAfter(Duration timeout) {
    constexpr Duration forever = std::chrono::years{10};
    return Clock::now() +
           std::chrono::ceil<Clock::duration>(std::min(std::max(Duration{}, timeout), forever));
}

}  // namespace cued::detail
