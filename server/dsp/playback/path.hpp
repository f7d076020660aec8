#pragma once

#include <algorithm>
#include <cstdint>

#include "server/dsp/signal.hpp"

// Places in a sound, in fixed point so that they add up exactly however long a voice plays.
namespace cued::dsp {

inline constexpr float minSpeed = 1.0F / 64;
inline constexpr float maxSpeed = 16;

// Frames, with 32 bits of fraction.
using Fixed = std::int64_t;
using LongFixed = __int128_t;
inline constexpr Fixed oneFrame = Fixed{1} << 32;

// Leaves a Fixed room to run past the end.
inline constexpr Frame maxSoundFrames = 2'100'000'000;

// How far to either side of its position a playhead reads, at the highest speed.
inline constexpr int readReach = 464;

constexpr Frame wholePart(Fixed place) {
    return place >> 32;
}
constexpr std::uint32_t fractionPart(Fixed place) {
    return static_cast<std::uint32_t>(place);
}

struct Range {
    Frame first = 0;
    Frame end = 0;

    Frame size() const { return end - first; }
    bool empty() const { return end <= first; }
    bool contains(Range other) const { return first <= other.first && other.end <= end; }
    Range within(Range other) const { return {std::max(first, other.first), std::min(end, other.end)}; }
};

// Where each output frame falls while the speed changes evenly.
struct Path {
    Fixed start = 0;
    Fixed step = 0;
    Fixed bend = 0;  // added to the step at every frame

    Fixed at(Frame frame) const { return start + step * frame + bend * (frame * (frame - 1) / 2); }
    Fixed stepAt(Frame frame) const { return step + bend * frame; }
    Path from(Frame frame) const { return {at(frame), stepAt(frame), bend}; }

    // How many of the first `frames` fall before `limit`.
    int framesBefore(Fixed limit, int frames) const {
        if (at(frames - 1) < limit) return frames;
        int low = 0;
        while (low < frames) {
            const int middle = (low + frames) / 2;
            if (at(middle) < limit) {
                low = middle + 1;
            } else {
                frames = middle;
            }
        }
        return low;
    }
};

// A playhead runs on past the loop's end, into a seam that repeats the loop's start, and only jumps back at
// `wrapAt`. By then everything within its reach is the same on both sides of the jump.
struct Loop {
    Fixed start = 0;
    Fixed length = 0;
    Fixed period = 0;  // the jump: several lengths, if they are very short
    Fixed wrapAt = 0;
};

}  // namespace cued::dsp
