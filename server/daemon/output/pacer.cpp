#include "server/daemon/output/pacer.hpp"

#include <algorithm>

namespace cued::daemon {
namespace {

// Further behind than this, the process was stopped or is overloaded, and the time is given up.
constexpr std::chrono::milliseconds longestCatchUp{1500};

}  // namespace

Pacer::Pacer(Pump& pump, int block)
    : pump_{pump}, block_{block}, discarded_(static_cast<std::size_t>(block) * pump.channels()) {}

void Pacer::restart(Clock::time_point origin) {
    origin_ = origin;
    originFrame_ = pump_.framesPulled();
}

void Pacer::takeOver(Clock::duration lead) {
    pump_.appoint(Driver::timer);
    const Clock::time_point last = pump_.lastPull();
    restart(std::clamp(due(), last, last + lead));
    driving_ = true;
    setDozing(dozing_);
}

void Pacer::handOver(Driver driver) {
    pump_.appoint(driver);
    driving_ = false;
    thread_ = {};
}

void Pacer::setDozing(bool dozing) {
    dozing_ = dozing;
    if (!driving_ || thread_.joinable() != dozing) return;
    if (dozing) {
        thread_ = {};
        return;
    }
    thread_ = std::jthread{[this](const std::stop_token& stop) {
        for (std::this_thread::sleep_until(due()); !stop.stop_requested();
             std::this_thread::sleep_until(due()))
            step();
    }};
}

void Pacer::catchUp() {
    if (!driving_ || !dozing_) return;
    for (const auto now = Clock::now(); due() <= now;) step();
}

void Pacer::step() {
    const auto start = Clock::now();
    if (start - due() > longestCatchUp) restart(start);
    pump_.pull(Driver::timer, discarded_);
    if (Clock::now() - start > pump_.timeOf(block_)) pump_.countUnderrun();
}

}  // namespace cued::daemon
