#include "server/daemon/output/pacer.hpp"

namespace cued::daemon {
namespace {

// Further behind than this, the process was stopped or is overloaded, and the time is given up.
constexpr std::chrono::milliseconds longestCatchUp{1500};

}  // namespace

Pacer::Pacer(Pump& pump, int block)
    : pump_{pump}, block_{block}, discarded_(static_cast<std::size_t>(block) * pump.channels()) {}

void Pacer::takeOver() {
    pump_.appoint(Driver::timer);
    origin_ = pump_.lastPull();
    frames_ = 0;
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
    if (start - due() > longestCatchUp) {
        origin_ = start;
        frames_ = 0;
    }
    pump_.pull(Driver::timer, discarded_);
    frames_ += block_;
    if (Clock::now() - start > pump_.timeOf(block_)) pump_.countUnderrun();
}

}  // namespace cued::daemon
