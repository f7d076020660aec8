#pragma once

#include "server/dsp/playhead.hpp"
#include "server/dsp/renderer.hpp"
#include "server/mixer/notices.hpp"
#include "server/mixer/tap.hpp"

namespace cued::mixer {

// The block being rendered, and what every stage shares to render it. Audio thread.
struct Block {
    dsp::Frame start = 0;
    int frames = 0;
    int rate = 0;
    int smoothFrames = 0;    // over which a jump in gain or speed is spread
    int quickestFrames = 0;  // a fade of 0
    dsp::Renderer& renderer;
    dsp::Scratch& scratch;
    Notices& notices;
    Tap* tap = nullptr;

    dsp::Frame end() const { return start + frames; }
};

}  // namespace cued::mixer
