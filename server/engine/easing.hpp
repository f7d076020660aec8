#pragma once

#include <cued/options.hpp>

#include <memory>
#include <vector>

namespace cued::engine {

// The curve as evenly spaced values, none outside 0 to 1.
std::shared_ptr<const std::vector<float>> curveOf(const Easing& easing);

}  // namespace cued::engine
