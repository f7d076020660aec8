#pragma once

#include <condition_variable>
#include <mutex>

#include <cued/basics.hpp>

#include "client-lib/src/clock.hpp"
#include "protocol/json.hpp"

namespace cued::detail {

// What a future waits for: settled once by the library's thread, read by any.
class Outcome {
public:
    using Value = std::shared_ptr<const void>;
    using Reader = Value (*)(protocol::Json reply);

    Outcome(std::weak_ptr<Session> session, Duration timeout, Reader reader = nullptr)
        : session_{std::move(session)}, timeout_{timeout}, reader_{reader} {}
    Outcome(const Outcome&) = delete;
    Outcome& operator=(const Outcome&) = delete;
    // Reports a failure that nobody collected.
    ~Outcome();

    void answer(protocol::Json reply) { succeed(reader_ != nullptr ? reader_(reply) : nullptr); }
    void succeed(Value value = {});
    void fail(const Error& fault);
    // Its failure is not worth reporting.
    void dismiss();
    // Fails, unreported, because its client has gone.
    void orphan();

    bool ready() const;
    bool waitFor(Duration timeout);
    const void* get();

private:
    std::weak_ptr<Session> session_;
    Duration timeout_;
    Reader reader_;

    mutable std::mutex mutex_;
    std::condition_variable settled_;
    bool ready_ = false;
    bool collected_ = false;
    Value value_;
    std::optional<Error> fault_;
};

}  // namespace cued::detail
