#include "server/daemon/output/pump.hpp"

#include <algorithm>
#include <thread>

#include "server/daemon/output/capture.hpp"

namespace cued::daemon {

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

bool Pump::pull(Driver driver, std::span<float> interleaved) noexcept {
    if (driver_ != driver || pulling_.test_and_set(std::memory_order_acquire)) {
        std::ranges::fill(interleaved, 0.0F);
        return false;
    }
    fill(interleaved);
    pulling_.clear(std::memory_order_release);
    return true;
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
