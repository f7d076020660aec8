#pragma once

#include <memory>
#include <optional>

#include "server/dsp/playback/oscillator.hpp"
#include "server/dsp/playback/path.hpp"
#include "server/dsp/playback/piece.hpp"
#include "server/dsp/playback/reel.hpp"
#include "server/dsp/playback/tone.hpp"
#include "server/dsp/signal.hpp"

namespace cued::dsp {

// Something to play, at the output rate: a tone, a decoded clip or a stream. Any number of voices share one.
//
// A recording that loops is its body up to the seam's first frame, and the seam from there on.
class Sound {
public:
    Sound(const Tone& tone, int rate);
    Sound(std::shared_ptr<const Piece> body, const Loop& loop, Piece seam);
    Sound(std::shared_ptr<Reel> reel, const Loop& loop, Piece seam);

    int channels() const noexcept { return channels_; }
    // The length when played once at speed 1.
    Frame frames() const noexcept { return frames_; }
    bool streamed() const noexcept { return reel_ != nullptr; }

    const Loop& loop() const noexcept { return loop_; }
    // Each is null for the other two kinds of sound.
    const Oscillator* oscillator() const noexcept { return oscillator_ ? &*oscillator_ : nullptr; }
    Reel* reel() const noexcept { return reel_.get(); }
    const float* bodyPlane(int channel) const noexcept {
        return samples_ != nullptr ? samples_ + channel * frames_ : nullptr;
    }

    // Where the body gives way to the seam, or to silence.
    Frame bodyEnd(bool looping) const noexcept { return looping ? seamFirst_ : frames_; }

    // Recordings only: one channel over `range`, in place if it lies in one piece and else copied to `spare`.
    const float* window(int channel, Range range, bool looping, float* spare) const noexcept;

private:
    // What a plain read needs comes first, to share a cache line.
    const float* samples_ = nullptr;
    Frame frames_;
    Frame seamFirst_ = 0;
    int channels_;
    Loop loop_;
    std::shared_ptr<Reel> reel_;
    std::optional<Oscillator> oscillator_;
    std::shared_ptr<const Piece> body_;
    Piece seam_;
};

// Quick enough for the control thread.
std::shared_ptr<const Sound> synthesize(const Tone& tone, int rate);

}  // namespace cued::dsp
