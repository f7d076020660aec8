#pragma once

#include <deque>
#include <map>

#include "server/daemon/event_loop.hpp"
#include "server/engine/host.hpp"

namespace cued::daemon {

// Decodes on worker threads. Clients take turns, so one's thousand loads don't hold up another's one.
class Loader {
public:
    using OnDone = std::function<void(std::int64_t load, const engine::LoadResult& result)>;

    // `onDone` is called on the control thread.
    Loader(EventLoop& loop, assets::Library& library, OnDone onDone);

    void add(engine::ClientId client, const engine::LoadJob& job);
    bool busy() const { return running_ > 0; }

private:
    void startNext();

    EventLoop& loop_;
    assets::Library& library_;
    OnDone onDone_;
    const std::size_t threads_;
    std::map<engine::ClientId, std::deque<engine::LoadJob>> waiting_;
    engine::ClientId lastServed_ = 0;
    std::size_t running_ = 0;
    Workers workers_;
};

}  // namespace cued::daemon
