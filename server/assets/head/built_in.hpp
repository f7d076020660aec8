#pragma once

#include "server/dsp/head.hpp"

namespace cued::assets {

// Fitted by the build to the KEMAR measurements of Bill Gardner and Keith Martin, MIT Media Laboratory, 1994.
extern const dsp::HeadFit builtInFit;

}  // namespace cued::assets
