#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "server/assets/stream.hpp"

namespace cued::assets {

// The thread that keeps streams decoded ahead. It starts with the first stream, and sleeps when there is
// none.
class Feeder {
public:
    void add(const std::shared_ptr<Stream>& stream);

private:
    void run(const std::stop_token& stop);

    std::mutex mutex_;
    std::condition_variable_any added_;
    std::vector<std::weak_ptr<Stream>> streams_;
    std::jthread thread_;
};

}  // namespace cued::assets
