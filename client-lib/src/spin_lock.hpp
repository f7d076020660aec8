#pragma once

#include <atomic>
#include <chrono>
#include <thread>

namespace cued::detail {

// For sections of a few nanoseconds. Unlike a mutex, releasing it is never a system call.
class SpinLock {
public:
    void lock() noexcept {
        while (held_.exchange(true, std::memory_order_acquire)) awaitRelease();
    }
    void unlock() noexcept { held_.store(false, std::memory_order_release); }

private:
    // Sleeps in the end, as the holder may have been preempted by this very thread.
    void awaitRelease() const noexcept {
        constexpr int spins = 50'000;
        for (int spin = 0; held_.load(std::memory_order_relaxed); ++spin) {
            if (spin > spins) std::this_thread::sleep_for(std::chrono::microseconds{20});
        }
    }

    std::atomic<bool> held_{false};
};

}  // namespace cued::detail
