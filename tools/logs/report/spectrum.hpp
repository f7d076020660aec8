#pragma once

#include <kiss_fftr.h>

#include "tools/logs/measure/analysis.hpp"

namespace cued::logs {

// The recent past of a render, in bands that are evenly spaced in pitch.
class Spectrum {
public:
    static constexpr int bands = 160;
    static constexpr int frames = 2048;
    // From 0 at -100 dB to 255 at full scale, lowest band first.
    using Levels = std::array<std::uint8_t, bands>;

    explicit Spectrum(int rate);

    void add(const Slice& slice);
    Levels levels();
    // From 0 at the bottom of the lowest band to 1 at the top of the highest.
    double heightOf(double hz) const;

private:
    static constexpr double lowestHz = 40;

    int rate_;
    double highestHz_;
    std::unique_ptr<kiss_fftr_state, void (*)(void*)> transform_;
    std::array<float, frames> window_;
    std::array<int, bands + 1> firstBins_;
    std::array<std::array<float, frames>, 2> recent_{};
};

// One pixel for each column and band, as a PNG file.
std::string spectrogramPng(std::span<const Spectrum::Levels> columns);

}  // namespace cued::logs
