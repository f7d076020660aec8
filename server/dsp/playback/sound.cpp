#include "server/dsp/sound.hpp"

#include <cmath>
#include <utility>

namespace cued::dsp {
namespace {

// A tone's loop has no seam. It takes laps only to keep its position within a Fixed.
constexpr Fixed toneLap = oneFrame << 30;

Frame toneFrames(const Tone& tone, int rate) {
    constexpr double roundingError = 1e-6;
    const double frames = std::ceil(tone.durationMs * rate / 1000 - roundingError);
    return static_cast<Frame>(std::clamp(frames, 1.0, static_cast<double>(maxSoundFrames)));
}

}  // namespace

Sound::Sound(const Tone& tone, int rate)
    : frames_(toneFrames(tone, rate)),
      channels_(1),
      loop_{.length = toneLap, .period = toneLap, .wrapAt = toneLap},
      oscillator_(std::in_place, tone, rate, frames_) {}

Sound::Sound(std::shared_ptr<const Piece> body, const Loop& loop, Piece seam)
    : samples_(body->at(0, 0)),
      frames_(body->range().end),
      seamFirst_(seam.range().first),
      channels_(body->channels()),
      loop_(loop),
      body_(std::move(body)),
      seam_(std::move(seam)) {}

Sound::Sound(std::shared_ptr<Reel> reel, const Loop& loop, Piece seam)
    : frames_(reel->frames()),
      seamFirst_(seam.range().first),
      channels_(reel->channels()),
      loop_(loop),
      reel_(std::move(reel)),
      seam_(std::move(seam)) {}

const float* Sound::window(int channel, Range range, bool looping, float* spare) const noexcept {
    const Range body{0, bodyEnd(looping)};
    if (samples_ != nullptr && body.contains(range)) return bodyPlane(channel) + range.first;
    if (looping && seam_.range().contains(range)) return seam_.at(channel, range.first);

    std::fill_n(spare, range.size(), 0.0F);
    if (reel_) {
        reel_->copy(channel, range.within(body), spare, range.first);
    } else {
        body_->copy(channel, range.within(body), spare, range.first);
    }
    if (looping) seam_.copy(channel, range, spare, range.first);
    return spare;
}

std::shared_ptr<const Sound> synthesize(const Tone& tone, int rate) {
    return std::make_shared<const Sound>(tone, rate);
}

}  // namespace cued::dsp
