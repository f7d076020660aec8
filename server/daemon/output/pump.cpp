#include "server/daemon/output/pump.hpp"

#include <algorithm>
#include <cmath>
#include <thread>

#include "server/daemon/output/capture.hpp"

namespace cued::daemon {
namespace {

constexpr float deviceFadeSeconds = 0.02F;

bool inaudible(std::span<const float> samples) noexcept {
    return std::ranges::all_of(samples, [](float sample) { return std::abs(sample) < 1e-4F; });
}

}  // namespace

// A divisor spreads the work evenly over the output's blocks, but a tiny one would cost more than it gives.
int engineBlockFor(int outputBlock) {
    const int covering =
        std::min(dsp::maxBlock, (outputBlock + dsp::blockStep - 1) / dsp::blockStep * dsp::blockStep);
    for (int block = covering; 2 * block >= covering; block -= dsp::blockStep) {
        if (outputBlock % block == 0) return block;
    }
    return covering;
}

Pump::Pump(engine::Engine& engine, int rate, int engineBlock, Capture* capture)
    : engine_{engine},
      rate_{rate},
      channels_{engine.channels()},
      capture_{capture},
      block_(static_cast<std::size_t>(engineBlock) * channels_) {}

Clock::duration Pump::timeOf(dsp::Frame frames) const noexcept {
    return std::chrono::seconds{frames / rate_} +
           Clock::duration{std::chrono::seconds{frames % rate_}} / rate_;
}

void Pump::appoint(Driver driver) {
    if (driver == Driver::device) fadingOut_ = false;
    driver_ = driver;
}

bool Pump::pull(Driver driver, std::span<float> interleaved) noexcept {
    if (driver_ != driver || pulling_.test_and_set(std::memory_order_acquire)) {
        std::ranges::fill(interleaved, 0.0F);
        return false;
    }
    fill(interleaved);
    framesPulled_ += std::ssize(interleaved) / channels_;
    if (driver == Driver::device) {
        rampDevice(interleaved);
    } else {
        // A device that joins in the middle of a sound fades in. One that joins in silence must miss nothing.
        deviceGain_ = inaudible(interleaved) ? 1 : 0;
    }
    pulling_.clear(std::memory_order_release);
    return true;
}

void Pump::rampDevice(std::span<float> interleaved) noexcept {
    float gain = deviceGain_;
    const float step = (fadingOut_ ? -1.0F : 1.0F) / (deviceFadeSeconds * static_cast<float>(rate_));
    if (gain == 1 && step > 0) return;
    for (std::size_t frame = 0; frame < interleaved.size(); frame += channels_) {
        gain = std::clamp(gain + step, 0.0F, 1.0F);
        for (float& sample : interleaved.subspan(frame, channels_)) sample *= gain;
    }
    deviceGain_ = gain;
}

void Pump::fill(std::span<float> interleaved) noexcept {
    for (std::span<float> wanted = interleaved; !wanted.empty();) {
        if (untaken_.empty()) renderBlock();
        const std::size_t count = std::min(wanted.size(), untaken_.size());
        std::ranges::copy(untaken_.first(count), wanted.begin());
        wanted = wanted.subspan(count);
        untaken_ = untaken_.subspan(count);
    }
    if (capture_ != nullptr) capture_->add(interleaved);
}

void Pump::renderBlock() noexcept {
    constexpr double smoothing = 1.0 / 32;
    const auto start = Clock::now();
    engine_.render(block_);
    untaken_ = block_;
    const double share =
        std::chrono::duration<double>{Clock::now() - start} / timeOf(std::ssize(block_) / channels_);
    const double before = load_.load(std::memory_order_relaxed);
    load_.store(before + smoothing * (share - before), std::memory_order_relaxed);
    lastPull_.store(start, std::memory_order_relaxed);
}

dsp::Frame Pump::finish() {
    appoint(Driver::nobody);
    while (pulling_.test_and_set(std::memory_order_acquire)) std::this_thread::yield();
    std::vector<float> last(untaken_.size() + block_.size());
    fill(last);
    const dsp::Frame end = engine_.rendered();
    last.resize(static_cast<std::size_t>(engine_.latency()) * channels_);
    fill(last);
    return end;
}

}  // namespace cued::daemon
