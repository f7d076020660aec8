#include "server/daemon/event_loop.hpp"

#include <asio/io_context.hpp>
#include <asio/posix/stream_descriptor.hpp>
#include <asio/post.hpp>
#include <asio/signal_set.hpp>
#include <asio/steady_timer.hpp>
#include <asio/thread_pool.hpp>

namespace cued::daemon {
namespace {

using Executor = asio::io_context::executor_type;

auto unlessCancelled(Task task) {
    return [task = std::move(task)](const std::error_code& error) {
        if (error != asio::error::operation_aborted) task();
    };
}

}  // namespace

struct EventLoop::State {
    asio::io_context context{1};
    asio::basic_signal_set<Executor> signals{context, SIGTERM, SIGINT};
};

EventLoop::EventLoop() : state_{std::make_unique<State>()} {
    // Unless nohup has asked that it be ignored.
    if (std::signal(SIGHUP, SIG_IGN) != SIG_IGN) state_->signals.add(SIGHUP);
    state_->signals.async_wait([this](const std::error_code&, int) { stop(); });
}

EventLoop::~EventLoop() = default;

void EventLoop::run() {
    state_->context.run();
}

void EventLoop::stop() {
    state_->context.stop();
}

void EventLoop::post(Task task) {
    asio::post(state_->context, std::move(task));
}

struct Timer::State {
    asio::basic_waitable_timer<Clock, asio::wait_traits<Clock>, Executor> timer;
};

Timer::Timer(EventLoop& loop) : state_{new State{decltype(State::timer){loop.state_->context}}} {}

Timer::~Timer() = default;

void Timer::after(Clock::duration delay, Task task) {
    state_->timer.expires_after(delay);
    state_->timer.async_wait(unlessCancelled(std::move(task)));
}

struct Watch::State {
    asio::posix::basic_stream_descriptor<Executor> descriptor;
};

Watch::Watch(EventLoop& loop, int descriptor) : state_{new State{{loop.state_->context, descriptor}}} {}

Watch::~Watch() {
    state_->descriptor.release();
}

void Watch::whenReadable(Task task) {
    state_->descriptor.async_wait(asio::posix::descriptor_base::wait_read, unlessCancelled(std::move(task)));
}

void Watch::whenWritable(Task task) {
    state_->descriptor.async_wait(asio::posix::descriptor_base::wait_write, unlessCancelled(std::move(task)));
}

struct Workers::State {
    explicit State(std::size_t threads) : pool{threads} {}
    asio::thread_pool pool;
};

Workers::Workers(std::size_t threads) : state_{std::make_unique<State>(threads)} {}

Workers::~Workers() = default;

void Workers::post(Task task) {
    asio::post(state_->pool, std::move(task));
}

}  // namespace cued::daemon
