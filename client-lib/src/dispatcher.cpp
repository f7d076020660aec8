#include "client-lib/src/dispatcher.hpp"

#include <algorithm>
#include <cstdio>

#include "protocol/wire.hpp"

namespace cued {

void Subscription::cancel() noexcept {
    if (const auto handler = std::move(handler_)) handler->cancel();
}

}  // namespace cued

namespace cued::detail {
namespace {

// A game that never polls keeps no more than this.
constexpr std::size_t queuedEvents = 65'536;

void printError(const Error& error) {
    std::fprintf(stderr, "cued: %s\n", error.what());
}

}  // namespace

std::shared_ptr<Callback> Handler::current() const {
    const std::lock_guard guard{mutex_};
    return callback_;
}

void Handler::call(const void* argument) const {
    if (const auto callback = current()) (*callback)(argument);
}

void Handler::cancel() noexcept {
    std::shared_ptr<Callback> released;
    const std::lock_guard guard{mutex_};
    released.swap(callback_);
}

void enlist(Handlers& handlers, std::shared_ptr<Handler> handler) {
    if (handlers.size() == handlers.capacity()) {
        std::erase_if(handlers, [](const auto& each) { return !each->active(); });
        handlers.reserve(2 * handlers.size());
    }
    handlers.push_back(std::move(handler));
}

Subscription Dispatcher::subscribe(std::string_view topic, Callback callback) {
    auto handler = std::make_shared<Handler>(std::move(callback));
    const std::lock_guard guard{mutex_};
    Topic& entry = topics_[std::string{topic}];
    enlist(entry.handlers, handler);
    entry.copy.reset();
    return Subscription{std::move(handler)};
}

std::shared_ptr<const Handlers> Dispatcher::handlersOf(std::string_view topic) const {
    const std::lock_guard guard{mutex_};
    const auto found = topics_.find(topic);
    if (found == topics_.end()) return nullptr;
    const Topic& entry = found->second;
    if (!entry.copy) entry.copy = std::make_shared<const Handlers>(entry.handlers);
    return entry.copy;
}

bool Dispatcher::hasHandler(std::string_view topic) const {
    const auto handlers = handlersOf(topic);
    return handlers && std::ranges::any_of(*handlers, &Handler::active);
}

bool Dispatcher::wants(std::string_view event) const {
    return hasHandler(event) || hasHandler(anyEvent);
}

void Dispatcher::publish(const protocol::Message& event) {
    if (hasHandler(event.shape->name)) {
        enqueue({event.shape->name, {std::make_shared<protocol::Message>(event), event.data}});
    }
    if (hasHandler(anyEvent)) {
        auto line = std::make_shared<std::string>();
        protocol::writeEvent(*line, event);
        enqueue({anyEvent, std::move(line)});
    }
}

void Dispatcher::report(const Error& error) {
    if (hasHandler(errors)) {
        enqueue({errors, std::make_shared<Error>(error)});
    } else {
        printError(error);
    }
}

void Dispatcher::notify(Handlers handlers, const std::shared_ptr<const void>& argument) {
    for (auto& handler : handlers) enqueue({{}, argument, std::move(handler)});
}

void Dispatcher::enqueue(Delivery delivery) {
    const std::lock_guard guard{mutex_};
    if (delivery.only || queue_.size() < queuedEvents) {
        queue_.push_back(std::move(delivery));
    } else {
        ++missed_;
    }
    idle_.store(false, std::memory_order_release);
}

std::size_t Dispatcher::queued() {
    const std::lock_guard guard{mutex_};
    return queue_.size();
}

std::optional<Dispatcher::Delivery> Dispatcher::dequeue() {
    std::unique_lock guard{mutex_};
    if (queue_.empty()) return std::nullopt;
    Delivery delivery = std::move(queue_.front());
    queue_.pop_front();
    idle_.store(queue_.empty(), std::memory_order_release);
    if (missed_ > 0 && queue_.size() < queuedEvents / 2) {
        const EventsMissed missed{std::exchange(missed_, 0)};
        guard.unlock();
        publish(protocol::Message::of(missed));
    }
    return delivery;
}

void Dispatcher::poll() {
    if (idle_.load(std::memory_order_acquire)) return;
    // No more than are here now, so that a flood cannot hold the frame.
    for (std::size_t left = queued(); left > 0; --left) {
        const auto delivery = dequeue();
        if (!delivery) return;
        if (delivery->only) {
            delivery->only->call(delivery->argument.get());
            delivery->only->cancel();
        } else if (const auto handlers = handlersOf(delivery->topic)) {
            for (const auto& handler : *handlers) handler->call(delivery->argument.get());
        }
    }
}

void Dispatcher::close() {
    std::unique_lock guard{mutex_};
    const auto topics = std::exchange(topics_, {});
    const auto queue = std::exchange(queue_, {});
    guard.unlock();
    for (const Delivery& delivery : queue) {
        if (delivery.topic == errors) printError(*static_cast<const Error*>(delivery.argument.get()));
    }
}

}  // namespace cued::detail
