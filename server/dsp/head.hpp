#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

namespace cued::dsp {

// A head's responses, each as a delay between the ears and a weighted sum of a few shared filters.
struct HeadFit {
    static constexpr int rate = 48000;
    static constexpr int terms = 16;
    static constexpr int taps = 96;
    // Rows run from straight down to straight up, and columns from behind, by the left, to behind again.
    static constexpr int rows = 37;
    static constexpr int columns = 145;
    static constexpr int nodes = rows * columns;

    // The left ear's weights, then the right's: one cache line.
    using Node = std::array<std::int16_t, std::size_t{2} * terms>;
    using Tap = std::array<float, terms>;

    alignas(64) std::array<Node, nodes> weights;
    std::array<float, nodes> leftLagSeconds;
    std::array<Tap, taps> filters;
};

// A fitted head at one output rate.
struct Head {
    static constexpr int minRate = 8000;
    static constexpr int maxRate = 192000;

    // Throws std::invalid_argument for a rate outside those limits.
    Head(std::shared_ptr<const HeadFit> headFit, int outputRate);

    std::shared_ptr<const HeadFit> fit;
    int rate;
    std::vector<HeadFit::Tap> filters;  // a multiple of HeadFit::terms long
    float maxLagFrames = 0;
};

}  // namespace cued::dsp
