#include "server/daemon/output/capture.hpp"

#include <thread>
#include <vector>

namespace cued::daemon {
namespace {

constexpr std::size_t captureSlackSeconds = 8;
constexpr std::chrono::milliseconds capturePeriod{20};

}  // namespace

Capture::Capture(const std::filesystem::path& path, int rate, int channels, int skipFrames)
    : file_{path, rate, channels, skipFrames},
      channels_{static_cast<std::size_t>(channels)},
      samples_{captureSlackSeconds * channels_ * static_cast<std::size_t>(rate)},
      writer_{std::async(std::launch::async, [this] { drain(); })} {}

Capture::~Capture() {
    finishing_ = true;
}

void Capture::add(std::span<const float> interleaved) noexcept {
    if (overflowed_) return;
    for (const float sample : interleaved) {
        if (samples_.try_enqueue(sample)) continue;
        overflowed_ = true;
        return;
    }
}

void Capture::drain() {
    std::vector<float> taken;
    for (bool last = false; !last;) {
        std::this_thread::sleep_for(capturePeriod);
        last = finishing_;
        for (float sample = 0; samples_.try_dequeue(sample);) taken.push_back(sample);
        const std::size_t whole = taken.size() - taken.size() % channels_;
        file_.write(std::span{taken}.first(whole));
        taken.erase(taken.begin(), taken.begin() + static_cast<std::ptrdiff_t>(whole));
    }
    file_.close();
}

void Capture::finish() {
    finishing_ = true;
    writer_.get();
    if (overflowed_) throw std::runtime_error("the capture stops short, because the disk was too slow");
}

}  // namespace cued::daemon
