#pragma once

#include <cmath>
#include <numbers>

namespace cued::dsp {

// A sinc, windowed to `lobes` on either side.
inline double lanczos(double x, int lobes) {
    if (x == 0) return 1;
    if (std::abs(x) >= lobes) return 0;
    const double angle = std::numbers::pi * x;
    return lobes * std::sin(angle) * std::sin(angle / lobes) / (angle * angle);
}

}  // namespace cued::dsp
