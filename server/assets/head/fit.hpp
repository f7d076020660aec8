#pragma once

#include <memory>

#include "server/assets/head/measurements.hpp"
#include "server/dsp/head.hpp"

namespace cued::assets {

// Equalises the measurements by their average, fits the shared filters to them, and fills the whole sphere.
// Takes a few seconds.
std::shared_ptr<const dsp::HeadFit> fitHead(const Measurements& measurements);

}  // namespace cued::assets
