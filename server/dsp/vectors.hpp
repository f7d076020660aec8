#pragma once

#include <string_view>

namespace cued::dsp {

// Holds every kernel in the process to "avx512", "avx2", "sse4" or "scalar", or less if the CPU has less.
// Throws std::invalid_argument for any other name. No kernel may be running.
void capVectors(std::string_view name);

// Picks the kernels, within the cap that $CUED_VECTOR names. Only the first call does anything.
void chooseVectors();

// The instruction set in use.
std::string_view vectorsInUse();

}  // namespace cued::dsp
