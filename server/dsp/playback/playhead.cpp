#include "server/dsp/playhead.hpp"

#include "server/dsp/playback/kernels.hpp"
#include "server/dsp/playback/varispeed.hpp"

namespace cued::dsp {
namespace {

// Exact, since a float of at least minSpeed has no bits below 2^-29.
Fixed stepFor(float speed) {
    return static_cast<Fixed>(std::clamp(speed, minSpeed, maxSpeed) * static_cast<float>(oneFrame));
}

Path pathFor(Fixed start, const Stride& stride) {
    const Fixed from = stepFor(stride.speedFrom);
    if (stride.speedFrom == stride.speedTo) return {start, from, 0};
    return {start, from, (stepFor(stride.speedTo) - from) / std::max(stride.block - stride.first, 1)};
}

}  // namespace

Playhead::Playhead(const Sound& sound, bool loop, Frame offset) noexcept
    : sound_(&sound),
      limit_(loop ? sound.loop().wrapAt : sound.frames() * oneFrame),
      loop_(loop),
      state_(State::playing) {
    advance(LongFixed{std::max<Frame>(offset, 0)} * oneFrame);
}

void Playhead::advance(LongFixed distance) noexcept {
    if (state_ != State::playing) {
        state_ = State::finished;
        return;
    }
    const LongFixed reached = position_ + distance;
    if (reached < limit_) {
        position_ = static_cast<Fixed>(reached);
    } else if (loop_) {
        const Fixed period = sound_->loop().period;
        const LongFixed laps = (reached - limit_) / period + 1;
        laps_ += static_cast<std::int64_t>(laps);
        position_ = static_cast<Fixed>(reached - laps * period);
    } else {
        position_ = limit_;
        state_ = State::finished;
    }
}

Signal Playhead::read(const Stride& stride, bool mono, Scratch& scratch) noexcept {
    const Frame first = wholePart(position_);
    const int channels = sound_->channels();
    const bool inPlace = stride.speedFrom == 1 && stride.speedTo == 1 && stride.first == 0 &&
                         fractionPart(position_) == 0 && (channels == 1 || !mono) &&
                         sound_->bodyPlane(0) != nullptr && first + stride.block < sound_->bodyEnd(loop_);
    if (!inPlace) return render(stride, mono, scratch);

    Signal signal;
    signal.channels = channels;
    for (int channel = 0; channel < channels; ++channel) {
        signal.planes[channel] = sound_->bodyPlane(channel) + first;
    }
    position_ += stride.block * oneFrame;
    return signal;
}

Signal Playhead::render(const Stride& stride, bool mono, Scratch& scratch) noexcept {
    const Path path = pathFor(position_, stride);
    const int span = stride.block - stride.first;
    int frames = finished() ? 0 : span;
    if (!loop_ && frames > 0) frames = path.framesBefore(limit_, frames);

    Signal signal;
    signal.channels = mono ? 1 : sound_->channels();
    for (int channel = 0; channel < signal.channels; ++channel) {
        float* plane = scratch.planes[channel].data();
        float* out = std::fill_n(plane, stride.first, 0.0F);
        if (frames > 0) {
            if (const Oscillator* oscillator = sound_->oscillator()) {
                if (loop_) {
                    oscillator->hold(distance(), path, frames, out, scratch);
                } else {
                    oscillator->sweep(path, frames, out, scratch);
                }
            } else {
                const Track track{*sound_, loop_, channel, signal.channels < sound_->channels()};
                varispeed(track, path, frames, out, scratch);
            }
            if (state_ == State::failing) {
                scratch.outgoing.fill(0);
                blend(out, scratch.outgoing.data(), frames, out);
            }
        }
        std::fill(out + frames, plane + stride.block, 0.0F);
        signal.planes[channel] = plane;
    }
    advance(path.at(span) - path.start);
    return signal;
}

void Playhead::skip(const Stride& stride) noexcept {
    advance(pathFor(0, stride).at(stride.block - stride.first));
}

void Playhead::skip(Frame frames, float speed) noexcept {
    advance(LongFixed{frames} * stepFor(speed));
}

void Playhead::prefetch(float speed) const noexcept {
    constexpr Frame floatsPerLine = 16;
    if (sound_->bodyPlane(0) == nullptr) return;
    const Frame first = wholePart(position_);
    const Frame end =
        std::min(first + static_cast<Frame>(maxBlock * speed) + floatsPerLine, sound_->frames());
    for (int channel = 0; channel < sound_->channels(); ++channel) {
        for (Frame frame = first; frame < end; frame += floatsPerLine) {
            __builtin_prefetch(sound_->bodyPlane(channel) + frame);
        }
    }
}

bool Playhead::request() noexcept {
    Reel* reel = sound_->reel();
    if (reel == nullptr || finished()) return true;

    // What lies within `frames` of here: before the wrap, and after it.
    const auto ahead = [&](Frame frames) {
        const Range body{0, sound_->bodyEnd(loop_)};
        const Range near{wholePart(position_) - readReach, wholePart(position_) + frames};
        Range wrapped;
        if (loop_ && near.end > wholePart(limit_)) {
            const Frame period = wholePart(sound_->loop().period);
            wrapped = {wholePart(limit_) - period - 1 - readReach, near.end - period};
        }
        return std::array{near.within(body), wrapped.within(body)};
    };
    for (const Range range : ahead(Reel::neededFrames + reel->chunkFrames() / 2)) reel->ask(range);
    const auto [near, wrapped] = ahead(Reel::neededFrames);
    const auto supply = std::max(reel->check(near), reel->check(wrapped));
    if (supply == Reel::Supply::damaged) state_ = State::failing;
    return supply != Reel::Supply::late;
}

Frame Playhead::framesLeft(float speed) const noexcept {
    if (finished()) return 0;
    return (limit_ - position_ - 1) / stepFor(speed) + 1;
}

double Playhead::position() const noexcept {
    const Loop& loop = sound_->loop();
    const bool inLoop = loop_ && position_ > loop.start;
    return static_cast<double>(inLoop ? loop.start + (position_ - loop.start) % loop.length : position_) /
           oneFrame;
}

}  // namespace cued::dsp
