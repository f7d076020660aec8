#pragma once

#include <atomic>

#include "server/daemon/event_loop.hpp"

namespace cued::daemon {

// Holds a device that has no clock, such as ALSA's `null`, to real time. It never delays one that has.
class Governor {
public:
    // While no stream runs. `buffer` is what the device may ask for at once.
    void reset(Clock::duration buffer);
    // Audio thread, after each stretch of sound.
    void pace(Clock::duration length);
    // Any thread.
    bool engaged() const { return engaged_; }

private:
    Clock::duration allowance_{};
    Clock::time_point playedBy_;
    std::atomic<bool> engaged_ = false;
};

}  // namespace cued::daemon
