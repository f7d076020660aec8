#pragma once

#include <chrono>
#include <functional>
#include <memory>

// The daemon's use of Asio, which is too slow to compile in every file that needs it.
namespace cued::daemon {

using Clock = std::chrono::steady_clock;
using Task = std::function<void()>;

// The control thread is the one that calls run().
class EventLoop {
public:
    EventLoop();
    ~EventLoop();

    // Until stop(), SIGTERM or SIGINT.
    void run();
    void stop();
    // Any thread but the audio thread.
    void post(Task task);

private:
    friend class Timer;
    friend class Watch;
    struct State;
    std::unique_ptr<State> state_;
};

class Timer {
public:
    explicit Timer(EventLoop& loop);
    ~Timer();

    // Replaces the task that was waiting, unless that one is already due.
    void after(Clock::duration delay, Task task);

private:
    struct State;
    std::unique_ptr<State> state_;
};

// Waits on a descriptor that it does not own. Each task runs once; one that was already due still runs after
// the watch has gone.
class Watch {
public:
    Watch(EventLoop& loop, int descriptor);
    ~Watch();

    void whenReadable(Task task);
    void whenWritable(Task task);

private:
    struct State;
    std::unique_ptr<State> state_;
};

// Threads for work that blocks. Destruction waits for the tasks that have begun, and drops the rest.
class Workers {
public:
    explicit Workers(std::size_t threads);
    ~Workers();

    void post(Task task);

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace cued::daemon
