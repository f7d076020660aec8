#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <mutex>

namespace cued::assets {

// Finds what is still held by someone. Two threads may both make a value; the first to finish is kept.
template <typename Key, typename Value>
class Shelf {
public:
    template <typename Make>
    std::shared_ptr<Value> obtain(const Key& key, Make make) {
        std::unique_lock lock(mutex_);
        if (auto held = values_[key].lock()) return held;
        if (values_.size() > tidyAbove_) {
            std::erase_if(values_, [](const auto& entry) { return entry.second.expired(); });
            tidyAbove_ = 2 * values_.size();
        }
        lock.unlock();
        std::shared_ptr<Value> made = make();
        lock.lock();
        auto& slot = values_[key];
        if (auto held = slot.lock()) return held;
        slot = made;
        return made;
    }

private:
    std::mutex mutex_;
    std::map<Key, std::weak_ptr<Value>> values_;
    std::size_t tidyAbove_ = 0;
};

}  // namespace cued::assets
