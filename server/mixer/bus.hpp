#pragma once

#include "server/mixer/fader.hpp"

namespace cued::mixer {

// The gain of a channel or a source. No signal passes through it: each voice multiplies it in.
// Audio thread, once the mixer has it.
struct Bus {
    Bus* parent = nullptr;
    Fader volume;
    bool muted = false;
    Glide snapshot{1};
    Level ducked;

    // Only a bus with a fade or a blend under way is stepped.
    Bus* nextMoving = nullptr;
    Bus** movingLink = nullptr;  // what points at it in that list, if it is there
    Level volumeStep;
    Level snapshotStep;

    Frame lastHeard = -1;    // the last block in which a voice on it, or below it, sounded
    Frame lastStopped = -1;  // the last block in which a fade ended by stopping its voices

    // Its volume times its parents': the part of its gain that decides whether a voice is worth mixing.
    float audibility() const {
        return parent == nullptr ? volume.value() : volume.value() * parent->audibility();
    }
    bool silenced() const { return muted || (parent != nullptr && parent->silenced()); }
    float duckGain() const { return parent == nullptr ? ducked.to : ducked.to * parent->duckGain(); }
    bool stopsIn(const Block& block) const {
        return lastStopped == block.start || (parent != nullptr && parent->stopsIn(block));
    }

    // All of its gain, worked out once a block.
    const Level& level(const Block& block) {
        if (levelFor_ != block.start) {
            levelFor_ = block.start;
            level_ =
                movingLink != nullptr ? volumeStep * snapshotStep : Level{volume.value() * snapshot.value()};
            level_ = muted ? Level{0} : level_ * ducked;
            if (parent != nullptr) level_ = level_ * parent->level(block);
        }
        return level_;
    }

private:
    Frame levelFor_ = -1;
    Level level_;
};

struct Duck {
    Bus* channel = nullptr;
    const Bus* by = nullptr;
    float depthDb = 0;
    float attackDbPerFrame = 0;
    float releaseDbPerFrame = 0;
    float nowDb = 0;
};

}  // namespace cued::mixer
