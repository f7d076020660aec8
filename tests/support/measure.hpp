#pragma once

#include <cstddef>
#include <span>
#include <vector>

// Test signals, and measurements of rendered samples.
namespace cued::test {

using Samples = std::vector<float>;
using View = std::span<const float>;

struct Audio {
    std::vector<Samples> channels;
    int rate = 48000;

    std::size_t frames() const { return channels.at(0).size(); }
    View left() const { return channels.at(0); }
    View right() const { return channels.at(1); }
    // The part between two times, which must lie within the sound.
    Audio between(double fromMs, double toMs) const;
    void append(View interleaved);
    bool operator==(const Audio&) const = default;
};

Samples sine(double hz, double gain, std::size_t frames, int rate = 48000);
Samples noise(double gain, std::size_t frames, unsigned seed = 1);

double peak(View samples);
double peak(const Audio& audio);
double rms(View samples);
// The largest difference between neighbouring samples, which is how a click shows.
double maxStep(View samples);
double maxStep(const Audio& audio);
// Infinite when the lengths differ.
double maxDifference(View a, View b);
// The amplitude of one frequency, through a window whose side lobes are under -90 dB.
double amplitudeAt(View samples, double hz, int rate = 48000);
// The frequency of a single tone, from its rising zero crossings.
double frequency(View samples, int rate = 48000);
// The frames whose magnitude exceeds `threshold`.
std::vector<std::size_t> framesAbove(View samples, double threshold);
double decibels(double amplitude);

}  // namespace cued::test
