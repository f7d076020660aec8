#pragma once

#include <thread>

#include "server/daemon/output/pump.hpp"

namespace cued::daemon {

// Drives the pump by the clock while no device does. Control thread.
class Pacer {
public:
    Pacer(Pump& pump, int block);

    // Begins by making up the time since the last block, so that loops stay in time across a device's loss.
    // A device puts the clock ahead as it fills its buffer. Up to `lead` of that is given back, by waiting.
    void takeOver(Clock::duration lead = {});
    void handOver(Driver driver);
    bool driving() const { return driving_; }

    // Sound needs a thread that wakes for every block. Silence is cheaper left to an occasional catchUp().
    void setDozing(bool dozing);
    void catchUp();

private:
    Clock::time_point due() const { return origin_ + pump_.timeOf(pump_.framesPulled() - originFrame_); }
    void restart(Clock::time_point origin);
    void step();

    Pump& pump_;
    const int block_;
    bool driving_ = false;
    bool dozing_ = false;

    // The thread's, while there is one.
    std::vector<float> discarded_;
    Clock::time_point origin_;
    dsp::Frame originFrame_ = 0;

    std::jthread thread_;
};

}  // namespace cued::daemon
