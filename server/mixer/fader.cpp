#include "server/mixer/fader.hpp"

#include <cmath>
#include <utility>

namespace cued::mixer {
namespace {

float sampleCurve(std::span<const float> curve, double progress) {
    const double place = progress * static_cast<double>(curve.size() - 1);
    const auto index = std::min(static_cast<std::size_t>(place), curve.size() - 2);
    return std::lerp(curve[index], curve[index + 1], static_cast<float>(place - static_cast<double>(index)));
}

}  // namespace

void Fader::set(float value, const Block& block) {
    cancel(block);
    value_ = value;
}

void Fader::begin(Fade& fade, Frame start, const Block& block) {
    cancel(block);
    fade.start = start;
    fade.from = value_;
    fade_ = &fade;
}

Fader::Step Fader::stepFade(const Block& block, double timeScale) {
    Fade& fade = *fade_;
    if (fade.start >= block.end()) return {value_};
    const int first = static_cast<int>(std::max<Frame>(0, fade.start - block.start));
    const double quickest = 1.0 / block.quickestFrames;
    const double perFrame = fade.frames > 0 ? std::min(timeScale / fade.frames, quickest) : quickest;
    const double progress = fade.progress + perFrame * (block.frames - first);
    const float before = value_;
    // Begun too near the end of its block, it could be steeper than a fade of 0.
    const int begin = std::clamp(block.frames - block.quickestFrames, 0, first);

    constexpr double almostDone = 1 - 1e-9;
    if (progress < almostDone) {
        fade.progress = progress;
        value_ = std::lerp(fade.from, fade.to, sampleCurve(fade.curve, progress));
        return {{before, value_, block.frames, begin}};
    }
    // A curve may leave its last step as large as it likes, and that step must not be steeper than a fade of
    // 0.
    const float span = std::abs(fade.to - fade.from);
    const double needed = span > 0 ? std::abs(fade.to - before) / span / quickest : 0;
    const double rest = std::max((1 - fade.progress) / perFrame, needed);
    const int settled = std::clamp(first + static_cast<int>(std::lround(rest)), 1, block.frames);
    const bool stops = fade.stops;
    value_ = fade.to;
    end(true, block.start + settled - 1, block);
    return {{before, value_, settled, begin}, stops};
}

void Fader::end(bool completed, Frame frame, const Block& block) {
    Fade* fade = std::exchange(fade_, nullptr);
    if (fade == nullptr) return;
    fade->completed = completed;
    fade->reached = value_;
    block.notices.report(fade->notice, {.subject = fade->owner, .frame = frame, .news = News::fadeEnded});
}

}  // namespace cued::mixer
