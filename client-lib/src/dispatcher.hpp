#pragma once

#include <atomic>
#include <deque>
#include <map>
#include <mutex>

#include <cued/basics.hpp>

#include "protocol/shape.hpp"

namespace cued::detail {

using Callback = std::function<void(const void*)>;

// A game's callback. It is never run or destroyed under one of the library's locks.
class Handler {
public:
    explicit Handler(Callback callback) : callback_{std::make_shared<Callback>(std::move(callback))} {}
    void call(const void* argument) const;
    void cancel() noexcept;
    bool active() const { return current() != nullptr; }

private:
    std::shared_ptr<Callback> current() const;

    mutable std::mutex mutex_;
    std::shared_ptr<Callback> callback_;
};

using Handlers = std::vector<std::shared_ptr<Handler>>;

// Adds one, and now and then forgets those that were cancelled.
void enlist(Handlers& handlers, std::shared_ptr<Handler> handler);

// Queues what the game should hear of, until it polls. Any thread.
class Dispatcher {
public:
    // Topics beside the events' names. Their arguments are a std::string and an Error.
    static constexpr std::string_view anyEvent = "*";
    static constexpr std::string_view errors = "error";

    Subscription subscribe(std::string_view topic, Callback callback);
    bool wants(std::string_view event) const;

    void publish(const protocol::Message& event);
    void report(const Error& error);
    // For handlers that run once. These are never dropped.
    void notify(Handlers handlers, const std::shared_ptr<const void>& argument = {});

    void poll();
    // Lets go of every handler, and prints the errors that none has seen.
    void close();

private:
    struct Delivery {
        std::string_view topic;
        std::shared_ptr<const void> argument;
        std::shared_ptr<Handler> only;
    };

    struct Topic {
        Handlers handlers;
        mutable std::shared_ptr<const Handlers> copy;  // for a poll to run through, while more are added
    };

    std::shared_ptr<const Handlers> handlersOf(std::string_view topic) const;
    bool hasHandler(std::string_view topic) const;
    void enqueue(Delivery delivery);
    std::size_t queued();
    std::optional<Delivery> dequeue();

    mutable std::mutex mutex_;
    std::map<std::string, Topic, std::less<>> topics_;
    std::deque<Delivery> queue_;
    std::int64_t missed_ = 0;
    std::atomic<bool> idle_{true};
};

}  // namespace cued::detail
