#pragma once

#include <array>

#include "server/dsp/playback/path.hpp"
#include "server/dsp/playback/piece.hpp"
#include "server/dsp/playback/sinc_filters.hpp"

namespace cued::dsp {

// Working room for Playhead::read. One serves every voice in turn.
struct alignas(64) Scratch {
    using Block = std::array<float, maxBlock + overrun>;
    // All of one channel that a block can draw on.
    using Window = std::array<float, maxBlock* static_cast<int>(maxSpeed) + 2 * readReach + overrun>;

    Scratch() { buildSincFilters(); }

    std::array<Block, maxChannels> planes{};
    Block outgoing{};  // the same block through the filter that is being left
    Window copied{};
    Window filtered{};
    Window even{};
    Window odd{};
};

}  // namespace cued::dsp
