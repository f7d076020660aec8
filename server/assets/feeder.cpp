#include "server/assets/feeder.hpp"

#include <chrono>

namespace cued::assets {
namespace {

// The audio thread makes no system call, so it cannot wake this one.
constexpr std::chrono::milliseconds busyPause{4};
constexpr std::chrono::milliseconds idlePause{16};

// Blocks come in bursts from some devices, so a few quiet passes do not mean that playing has stopped.
constexpr int quietPassesBeforeIdle = 50;

}  // namespace

void Feeder::add(const std::shared_ptr<Stream>& stream) {
    const std::scoped_lock lock(mutex_);
    streams_.push_back(stream);
    if (!thread_.joinable()) thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
    added_.notify_one();
}

void Feeder::run(const std::stop_token& stop) {
    std::vector<std::weak_ptr<Stream>> pass;
    int quietPasses = 0;
    while (!stop.stop_requested()) {
        {
            std::unique_lock lock(mutex_);
            std::erase_if(streams_, [](const auto& stream) { return stream.expired(); });
            pass.clear();
            if (!added_.wait(lock, stop, [&] { return !streams_.empty(); })) return;
            pass = streams_;
        }
        quietPasses = std::min(quietPasses + 1, quietPassesBeforeIdle);
        for (const auto& weak : pass) {
            if (const auto stream = weak.lock(); stream && stream->tend()) quietPasses = 0;
        }
        std::this_thread::sleep_for(quietPasses < quietPassesBeforeIdle ? busyPause : idlePause);
    }
}

}  // namespace cued::assets
