#include "server/dsp/limiter.hpp"

#include <algorithm>
#include <cmath>

namespace cued::dsp {
namespace {

// So fine that one unit more in each frame of a whole release makes no difference.
constexpr double cutsPerNeper = 0x1p40;

// A hold spans the crests of the lowest notes, so that the gain does not ride their waveform. Two holds and a
// release are the longest that the limiter takes to let go.
constexpr int limiterLookAheadUs = 1500;
constexpr int limiterHoldMs = 30;
constexpr int limiterReleaseMs = 170;

void interleave(const Planes& mix, int channels, int frames, float* __restrict out) {
    if (channels == 2) {
        // In whole steps, which the compiler turns into vector code.
        for (int step = 0; step < frames; step += blockStep) {
            for (int i = 0; i < blockStep; ++i) {
                *out++ = mix[0][step + i];
                *out++ = mix[1][step + i];
            }
        }
        return;
    }
    for (int i = 0; i < frames; ++i) {
        for (int channel = 0; channel < channels; ++channel) *out++ = mix[channel][i];
    }
}

}  // namespace

Limiter::Cut Limiter::MovingAverage::next(Cut cut) noexcept {
    sum_ += cut - recent_[oldest_];
    recent_[oldest_] = cut;
    if (++oldest_ == recent_.size()) oldest_ = 0;
    return sum_ / static_cast<Cut>(recent_.size());
}

// Together the smoothers span the look-ahead, so a peak's cut is complete just as that peak comes out.
Limiter::Limiter(int rate, int block, int channels)
    : block_(block),
      channels_(channels),
      lookAhead_(rate * limiterLookAheadUs / 1'000'000),
      holdFrames_(rate * limiterHoldMs / 1000),
      releaseFrames_(rate * limiterReleaseMs / 1000),
      delayed_(static_cast<std::size_t>(lookAhead_ + block) * channels),
      firstSmoother_(lookAhead_ / 2 + 1),
      secondSmoother_(lookAhead_ - lookAhead_ / 2 + 1) {}

float Limiter::process(const Planes& mix, std::span<float> interleaved) noexcept {
    const int blockSamples = block_ * channels_;
    float* const fresh = &*(delayed_.end() - blockSamples);
    interleave(mix, channels_, block_, fresh);
    float lowest = 1;
    if (resting() && allWithin(fresh, 1, blockSamples)) {
        std::copy_n(delayed_.begin(), blockSamples, interleaved.begin());
    } else {
        lowest = limit(interleaved);
    }
    std::copy(delayed_.begin() + blockSamples, delayed_.end(), delayed_.begin());
    return lowest;
}

bool Limiter::resting() const noexcept {
    return cut_ == 0 && firstSmoother_.empty() && secondSmoother_.empty();
}

Limiter::Cut Limiter::hold(float peak) noexcept {
    if (++stretchFrames_ > holdFrames_) {
        lastStretchCut_ = stretchCut_;
        stretchCut_ = 0;
        stretchPeak_ = 1;
        stretchFrames_ = 1;
    }
    if (peak > stretchPeak_) {
        stretchPeak_ = peak;
        stretchCut_ = static_cast<Cut>(std::ceil(std::log(static_cast<double>(peak)) * cutsPerNeper));
    }
    return std::max(stretchCut_, lastStretchCut_);
}

// At the pace of the overload's deepest cut. A pace that followed each new peak would turn on a rounding
// error whenever a loop brought the same peak round again, and CPUs round differently.
Limiter::Cut Limiter::release(Cut held) noexcept {
    if (held > cut_) releaseStep_ = std::max(cut_ == 0 ? 0 : releaseStep_, held / releaseFrames_ + 1);
    cut_ = std::max(held, cut_ - releaseStep_);
    return cut_;
}

float Limiter::limit(std::span<float> interleaved) noexcept {
    const int ahead = lookAhead_ * channels_;
    float lowest = 1;
    float gain = 1;
    Cut gainCut = 0;
    for (int first = 0; first < block_ * channels_; first += channels_) {
        float peak = 0;
        for (float& sample : std::span(delayed_).subspan(first + ahead, channels_)) {
            if (!std::isfinite(sample)) sample = 0;
            peak = std::max(peak, std::abs(sample));
        }
        if (const Cut cut = secondSmoother_.next(firstSmoother_.next(release(hold(peak)))); cut != gainCut) {
            gainCut = cut;
            gain = std::exp(static_cast<float>(static_cast<double>(-cut) / cutsPerNeper));
            lowest = std::min(lowest, gain);
        }
        // The clamp only catches rounding.
        for (int i = first; i < first + channels_; ++i)
            interleaved[i] = std::clamp(delayed_[i] * gain, -1.0F, 1.0F);
    }
    return lowest;
}

}  // namespace cued::dsp
