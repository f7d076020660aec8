#include "client-lib/src/outcome.hpp"

#include "client-lib/src/session.hpp"

namespace cued::detail {

Outcome::~Outcome() {
    if (!fault_ || collected_) return;
    if (const auto session = session_.lock()) session->dispatcher.report(*fault_);
}

void Outcome::succeed(Value value) {
    {
        const std::lock_guard guard{mutex_};
        if (std::exchange(ready_, true)) return;
        value_ = std::move(value);
    }
    settled_.notify_all();
}

void Outcome::fail(const Error& fault) {
    {
        const std::lock_guard guard{mutex_};
        if (std::exchange(ready_, true)) return;
        fault_ = fault;
    }
    settled_.notify_all();
}

void Outcome::dismiss() {
    const std::lock_guard guard{mutex_};
    collected_ = true;
}

void Outcome::orphan() {
    dismiss();
    fail({ErrorCode::noDaemon, "the client has gone"});
}

bool Outcome::ready() const {
    const std::lock_guard guard{mutex_};
    return ready_;
}

bool Outcome::waitFor(Duration timeout) {
    if (ready()) return true;
    // An open frame would hold back the very request that is awaited.
    if (const auto session = session_.lock()) session->flush();
    std::unique_lock guard{mutex_};
    return settled_.wait_until(guard, deadlineAfter(timeout), [this] { return ready_; });
}

const void* Outcome::get() {
    if (!waitFor(timeout_)) throw silenceFor(timeout_);
    dismiss();
    if (fault_) throw Error{*fault_};
    return value_.get();
}

}  // namespace cued::detail

namespace cued {

bool Pending::ready() const {
    return !outcome_ || outcome_->ready();
}

bool Pending::waitFor(Duration timeout) const {
    return !outcome_ || outcome_->waitFor(timeout);
}

const void* Pending::value() const {
    return outcome_ ? outcome_->get() : nullptr;
}

}  // namespace cued
