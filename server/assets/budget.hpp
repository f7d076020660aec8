#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <string>
#include <utility>

#include "server/assets/error.hpp"

namespace cued::assets {

// The memory that a library's sounds hold.
struct Budget {
    const std::size_t maxBytes;
    std::atomic<std::size_t> heldBytes = 0;

    LimitError refusal(std::size_t bytes) const {
        return LimitError{"it needs " + std::to_string(bytes) + " bytes, and sounds already hold " +
                          std::to_string(heldBytes) + " of the limit of " + std::to_string(maxBytes)};
    }
};

// Counts against a budget for as long as it lives.
class Charge {
public:
    // Throws LimitError, and so comes before the allocation that it stands for.
    Charge(std::shared_ptr<Budget> budget, std::size_t bytes) : budget_(std::move(budget)), bytes_(bytes) {
        std::size_t held = budget_->heldBytes;
        do {
            if (held + bytes > budget_->maxBytes) throw budget_->refusal(bytes);
        } while (!budget_->heldBytes.compare_exchange_weak(held, held + bytes));
    }
    Charge(Charge&&) noexcept = default;
    ~Charge() {
        if (budget_) budget_->heldBytes -= bytes_;
    }

    // Never refused: a stream that is playing must not starve because the library has filled up.
    void resize(std::size_t bytes) noexcept { budget_->heldBytes += bytes - std::exchange(bytes_, bytes); }

private:
    std::shared_ptr<Budget> budget_;
    std::size_t bytes_;
};

// Shares `value`, and keeps the charge until its last holder has gone.
template <typename Value>
std::shared_ptr<const Value> shareCharged(Value value, Charge charge) {
    const auto both = std::make_shared<std::pair<Value, Charge>>(std::move(value), std::move(charge));
    return {both, &both->first};
}

}  // namespace cued::assets
