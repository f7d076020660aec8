#include "server/daemon/output/governor.hpp"

#include <algorithm>
#include <thread>

namespace cued::daemon {

void Governor::reset(Clock::duration buffer) {
    allowance_ = 2 * buffer + std::chrono::milliseconds{100};
    playedBy_ = {};
    engaged_ = false;
}

void Governor::pace(Clock::duration length) {
    const auto now = Clock::now();
    if (engaged_) {
        playedBy_ = std::max(playedBy_, now - allowance_) + length;
        std::this_thread::sleep_until(playedBy_);
        return;
    }
    // Reckoned at double speed, so that a crystal that runs a little fast never adds up to the allowance.
    playedBy_ = std::max(playedBy_, now) + length / 2;
    if (playedBy_ - now < allowance_) return;
    playedBy_ = now;
    engaged_ = true;
}

}  // namespace cued::daemon
