#pragma once

#include <string_view>

#include "server/dsp/renderer.hpp"

namespace cued::mixer {

// Looks at each voice as it is mixed. Called on the audio thread.
class Tap {
public:
    virtual ~Tap() = default;
    // `voicing.gain` holds every gain, but `signal` has been through none of them, nor the filter.
    virtual void voice(std::string_view stage, std::string_view cue, const dsp::Signal& signal,
                       const dsp::Voicing& voicing) = 0;
    // After the block's voices. `limiterGain` is exactly 1 unless the mix overloaded.
    virtual void endBlock(float limiterGain) = 0;
};

}  // namespace cued::mixer
