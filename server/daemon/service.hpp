#pragma once

#include <string>

#include "server/daemon/event_loop.hpp"
#include "server/dsp/signal.hpp"

namespace cued::daemon {

// What systemd is told. Without systemd, each call does nothing.
class Service {
public:
    Service();

    static void ready();
    static void status(const std::string& text);
    static void stopping();
    // Feeds the watchdog, but only while the mixer advances too.
    void progress(dsp::Frame rendered, Clock::time_point now);

private:
    std::chrono::microseconds feedPeriod_{0};
    Clock::time_point fed_;
    dsp::Frame renderedWhenFed_ = 0;
};

}  // namespace cued::daemon
