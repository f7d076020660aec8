#pragma once

namespace cued::dsp {

// A head's responses, fitted to a shared basis at one output rate.
struct Head {};

}  // namespace cued::dsp
