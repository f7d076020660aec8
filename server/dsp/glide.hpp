#pragma once

namespace cued::dsp {

// A value at the start and at the end of a block, with a straight line between.
struct Ramp {
    float from = 0;
    float to = 0;
};

// Counts off one block of a glide, and returns the share of the distance that is still left after it.
inline float stepGlide(int& blocksLeft) noexcept {
    --blocksLeft;
    return static_cast<float>(blocksLeft) / static_cast<float>(blocksLeft + 1);
}

// Exactly `target` when nothing remains.
inline float approach(float value, float target, float remaining) noexcept {
    return target + (value - target) * remaining;
}

// A value that reaches each new target in a fixed number of blocks.
struct Glide {
    float value = 0;
    float target = 0;
    int blocksLeft = 0;

    Ramp advance(float wanted, int blocks) noexcept {
        if (wanted != target) {
            target = wanted;
            blocksLeft = blocks;
        }
        const float from = value;
        if (blocksLeft > 0) value = approach(value, target, stepGlide(blocksLeft));
        return {from, value};
    }
};

}  // namespace cued::dsp
