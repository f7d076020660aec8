#include "server/daemon/service.hpp"

#include <systemd/sd-daemon.h>

#include <algorithm>

namespace cued::daemon {

Service::Service() {
    std::uint64_t microseconds = 0;
    if (sd_watchdog_enabled(0, &microseconds) > 0) feedPeriod_ = std::chrono::microseconds{microseconds / 4};
}

void Service::ready() {
    sd_notify(0, "READY=1");
}

void Service::status(const std::string& text) {
    sd_notify(0, ("STATUS=" + text.substr(0, text.find('\n'))).c_str());
}

void Service::stopping() {
    sd_notify(0, "STOPPING=1");
}

void Service::progress(dsp::Frame rendered, Clock::time_point now) {
    if (feedPeriod_.count() == 0 || now - fed_ < feedPeriod_ || rendered == renderedWhenFed_) return;
    fed_ = now;
    renderedWhenFed_ = rendered;
    sd_notify(0, "WATCHDOG=1");
}

}  // namespace cued::daemon
