#pragma once

#include <cstdint>

#include "server/dsp/playback/path.hpp"
#include "server/dsp/playback/scratch.hpp"
#include "server/dsp/signal.hpp"
#include "server/dsp/sound.hpp"

namespace cued::dsp {

// The part of a block that a voice plays, and its speed at either end of that part.
struct Stride {
    int first = 0;  // earlier frames are silent: the voice starts within this block
    int block = 0;
    float speedFrom = 1;
    float speedTo = 1;
};

// One voice's place in a sound, in fixed point. Trivially copyable, small, and safe on the audio thread.
// The sound must outlive it.
class Playhead {
public:
    Playhead() = default;
    // A loop's offset wraps; a one-shot's offset past the end leaves it finished.
    Playhead(const Sound& sound, bool loop, Frame offset) noexcept;

    // The next block, silent past a one-shot's end, and mixed down to one channel if `mono`. It may point
    // into the sound itself, and is valid until `scratch` is next used.
    Signal read(const Stride& stride, bool mono, Scratch& scratch) noexcept;
    // Both move exactly as far as reading would have, in constant time.
    void skip(const Stride& stride) noexcept;
    void skip(Frame frames, float speed) noexcept;
    // Asks the CPU for the memory that the next read will touch.
    void prefetch(float speed) const noexcept;

    // Streams only: asks for the audio ahead to be decoded, and tells whether this block and the next are
    // there, at any speed. Only then may this block and the next be read.
    bool request() noexcept;

    bool finished() const noexcept { return state_ == State::finished; }
    // Output frames until a one-shot is finished.
    Frame framesLeft(float speed) const noexcept;
    // Frames from the sound's start, wrapped into the loop.
    double position() const noexcept;
    // Frames from the sound's start, with every lap of the loop counted.
    double travelled() const noexcept { return static_cast<double>(distance()) / oneFrame; }

private:
    enum class State : std::uint8_t {
        playing,
        failing,  // a stream has damage just ahead, so the next block fades out and is the last
        finished,
    };

    LongFixed distance() const noexcept { return LongFixed{laps_} * sound_->loop().period + position_; }
    void advance(LongFixed distance) noexcept;
    Signal render(const Stride& stride, bool mono, Scratch& scratch) noexcept;

    const Sound* sound_ = nullptr;
    Fixed position_ = 0;
    Fixed limit_ = 0;  // where a loop wraps or a one-shot ends
    std::int64_t laps_ = 0;
    bool loop_ = false;
    State state_ = State::finished;
};

}  // namespace cued::dsp
