#include "server/daemon/loader.hpp"

#include <algorithm>
#include <thread>

namespace cued::daemon {

Loader::Loader(EventLoop& loop, assets::Library& library, OnDone onDone)
    : loop_{loop},
      library_{library},
      onDone_{std::move(onDone)},
      threads_{std::clamp(std::thread::hardware_concurrency(), 2U, 8U)},
      workers_{threads_} {}

void Loader::add(engine::ClientId client, const engine::LoadJob& job) {
    waiting_[client].push_back(job);
    startNext();
}

void Loader::startNext() {
    if (running_ == threads_ || waiting_.empty()) return;
    auto next = waiting_.upper_bound(lastServed_);
    if (next == waiting_.end()) next = waiting_.begin();
    lastServed_ = next->first;
    ++running_;
    workers_.post([this, job = std::move(next->second.front())] {
        loop_.post([this, load = job.load, result = engine::runLoad(library_, job)] {
            --running_;
            startNext();
            onDone_(load, result);
        });
    });
    next->second.pop_front();
    if (next->second.empty()) waiting_.erase(next);
}

}  // namespace cued::daemon
