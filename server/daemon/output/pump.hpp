#pragma once

#include <atomic>
#include <vector>

#include "server/daemon/event_loop.hpp"
#include "server/engine/engine.hpp"

namespace cued::daemon {

class Capture;

enum class Driver : std::uint8_t { nobody, timer, device };

// The block that the engine renders when the output takes `outputBlock` frames at a time.
int engineBlockFor(int outputBlock);

// Lets exactly one driver at a time take any number of frames from the engine's fixed blocks.
class Pump {
public:
    // `capture` may be null.
    Pump(engine::Engine& engine, int rate, int engineBlock, Capture* capture);

    int rate() const { return rate_; }
    int channels() const { return channels_; }
    Clock::duration timeOf(dsp::Frame frames) const noexcept;

    void appoint(Driver driver);
    // Audio thread. False, with silence, if it is not this driver's turn.
    bool pull(Driver driver, std::span<float> interleaved) noexcept;
    void countUnderrun() noexcept { ++underruns_; }

    // The device's sound dies away, until a device is appointed again. The capture does not.
    void fadeOut() { fadingOut_ = true; }
    bool faded() const { return deviceGain_ == 0; }

    dsp::Frame framesPulled() const { return framesPulled_; }
    Clock::time_point lastPull() const { return lastPull_; }
    // The share of a block's time that rendering it takes.
    double load() const { return load_; }
    std::int64_t underruns() const { return underruns_; }

    // Dismisses the driver, renders what has been committed, and lets the limiter's last frames out.
    // Returns the frame on which the output ends.
    dsp::Frame finish();

private:
    void fill(std::span<float> interleaved) noexcept;
    void renderBlock() noexcept;
    void rampDevice(std::span<float> interleaved) noexcept;

    engine::Engine& engine_;
    const int rate_;
    const int channels_;
    Capture* const capture_;

    std::atomic<Driver> driver_ = Driver::nobody;
    std::atomic_flag pulling_;
    std::atomic<Clock::time_point> lastPull_ = Clock::now();
    std::atomic<dsp::Frame> framesPulled_ = 0;
    std::atomic<bool> fadingOut_ = false;
    std::atomic<float> deviceGain_ = 1;
    std::atomic<double> load_ = 0;
    std::atomic<std::int64_t> underruns_ = 0;

    // Whoever has set pulling_.
    std::vector<float> block_;
    std::span<const float> untaken_;
};

}  // namespace cued::daemon
