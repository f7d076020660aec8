#pragma once

#include <array>
#include <cstdint>

namespace cued::dsp {

// A count of output samples.
using Frame = std::int64_t;

// The mixer's block is a multiple of `blockStep` frames, and at most `maxBlock`.
inline constexpr int blockStep = 32;
inline constexpr int maxBlock = 256;
inline constexpr int maxChannels = 8;

// One whole block of one voice. The planes need not be aligned. They are in WAV order: mono; L R; L R C;
// L R Ls Rs; L R C Ls Rs; L R C LFE Ls Rs; L R C LFE Cs Ls Rs; L R C LFE Lb Rb Ls Rs.
struct Signal {
    std::array<const float*, maxChannels> planes;
    int channels;
};

// A level over one block: `from` until frame `begin`, a straight line to `to` at frame `end`, then `to`.
struct Gain {
    float from = 0;
    float to = 0;
    int begin = 0;
    int end = 0;
};

}  // namespace cued::dsp
