#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "server/dsp/head.hpp"
#include "server/dsp/voicing.hpp"

namespace cued::dsp {

// The four nodes of a head's grid that surround a direction, and the share of each.
struct GridCell {
    std::array<int, 4> nodes;
    std::array<float, 4> shares;
    bool centred;  // no direction: both ears hear the same, as from ahead
};

// atan2 in half turns, to a hundredth of a degree, in a fraction of the library's time and with no branch.
inline float halfTurns(float y, float x) noexcept {
    const float ratio = (std::abs(y) - std::abs(x)) / (std::abs(y) + std::abs(x) + 1e-30F);
    const float square = ratio * ratio;
    const float series =
        (0.318059F - 0.102232F * square) + square * square * (0.046557F - 0.012409F * square);
    return std::copysign(0.5F - std::copysign(0.25F - ratio * series, x), y);
}

[[gnu::always_inline]] inline GridCell cellAround(Direction direction) noexcept {
    const bool centred = direction == Direction{};
    if (centred) direction.z = -1;
    // Whatever the direction holds, the cell lies within the grid.
    const auto within = [](float place, int count) {
        return std::min(static_cast<float>(count) - 1.0001F, std::max(0.0F, place));
    };
    const float inPlane = std::sqrt(direction.x * direction.x + direction.z * direction.z);
    const float row = within((halfTurns(direction.y, inPlane) + 0.5F) * (HeadFit::rows - 1), HeadFit::rows);
    const float column =
        within((halfTurns(direction.x, -direction.z) + 1) * (HeadFit::columns - 1) / 2, HeadFit::columns);
    const int node = static_cast<int>(row) * HeadFit::columns + static_cast<int>(column);
    const float up = row - static_cast<float>(static_cast<int>(row));
    const float across = column - static_cast<float>(static_cast<int>(column));
    return {{node, node + 1, node + HeadFit::columns, node + HeadFit::columns + 1},
            {(1 - up) * (1 - across), (1 - up) * across, up * (1 - across), up * across},
            centred};
}

inline Direction directionOfNode(int node) noexcept {
    const int row = node / HeadFit::columns;
    const double elevation = std::numbers::pi * (row / (HeadFit::rows - 1.0) - 0.5);
    const double azimuth = std::numbers::pi * (2 * (node % HeadFit::columns) / (HeadFit::columns - 1.0) - 1);
    return {static_cast<float>(std::sin(azimuth) * std::cos(elevation)),
            static_cast<float>(std::sin(elevation)),
            static_cast<float>(-std::cos(azimuth) * std::cos(elevation))};
}

}  // namespace cued::dsp
