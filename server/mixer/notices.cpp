#include "server/mixer/notices.hpp"

#include <algorithm>
#include <functional>

namespace cued::mixer {

void Notices::report(Notice& slot, const Notice& notice) noexcept {
    slot = notice;
    slot.next = newest_;
    newest_ = &slot;
    if (oldest_ == nullptr) oldest_ = &slot;
}

void Notices::mention(const Notice& notice) noexcept {
    if (sparesUsed_ - sparesTaken_.load(std::memory_order_acquire) < spareCount) {
        report(spares_[sparesUsed_++ % spareCount], notice);
    }
}

bool Notices::publish() noexcept {
    if (newest_ == nullptr) return false;
    oldest_->next = published_.load(std::memory_order_relaxed);
    while (!published_.compare_exchange_weak(oldest_->next, newest_, std::memory_order_release,
                                             std::memory_order_relaxed)) {
    }
    newest_ = oldest_ = nullptr;
    return true;
}

void Notices::take(std::deque<Notice>& into) {
    const auto before = std::ssize(into);
    std::size_t spares = 0;
    for (const Notice* notice = published_.exchange(nullptr, std::memory_order_acquire); notice != nullptr;
         notice = notice->next) {
        into.push_back(*notice);
        if (std::less_equal<>{}(&spares_.front(), notice) && std::less_equal<>{}(notice, &spares_.back()))
            ++spares;
    }
    std::reverse(into.begin() + before, into.end());
    sparesTaken_.fetch_add(spares, std::memory_order_release);
}

}  // namespace cued::mixer
