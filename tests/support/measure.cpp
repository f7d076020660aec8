#include "tests/support/measure.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <limits>
#include <numbers>
#include <random>
#include <stdexcept>

namespace cued::test {
namespace {

constexpr double turn = 2 * std::numbers::pi;
constexpr double infinity = std::numeric_limits<double>::infinity();

// NaN counts as infinite, so that no comparison can pass over one.
double larger(double most, double value) {
    return std::isnan(value) ? infinity : std::max(most, std::abs(value));
}

double worstChannel(const Audio& audio, double (*measure)(View)) {
    double most = 0;
    for (const Samples& channel : audio.channels) most = larger(most, measure(channel));
    return most;
}

}  // namespace

Audio Audio::between(double fromMs, double toMs) const {
    const auto first = std::lround(fromMs * rate / 1000);
    const auto last = std::lround(toMs * rate / 1000);
    if (first < 0 || first >= last || last > std::ssize(left())) throw std::out_of_range("no such part");
    Audio part{.rate = rate};
    for (const Samples& channel : channels) {
        part.channels.emplace_back(channel.begin() + first, channel.begin() + last);
    }
    return part;
}

void Audio::append(View interleaved) {
    for (std::size_t i = 0; i < interleaved.size(); ++i)
        channels[i % channels.size()].push_back(interleaved[i]);
}

Samples sine(double hz, double gain, std::size_t frames, int rate) {
    Samples samples(frames);
    for (std::size_t i = 0; i < frames; ++i) {
        samples[i] = static_cast<float>(gain * std::sin(turn * hz * static_cast<double>(i) / rate));
    }
    return samples;
}

Samples noise(double gain, std::size_t frames, unsigned seed) {
    std::mt19937 random{seed};
    std::uniform_real_distribution<double> level{-gain, gain};
    Samples samples(frames);
    for (float& sample : samples) sample = static_cast<float>(level(random));
    return samples;
}

double peak(View samples) {
    double most = 0;
    for (const float sample : samples) most = larger(most, sample);
    return most;
}

double peak(const Audio& audio) {
    return worstChannel(audio, peak);
}

double rms(View samples) {
    double power = 0;
    for (const double sample : samples) power += sample * sample;
    return std::sqrt(power / static_cast<double>(samples.size()));
}

double maxStep(View samples) {
    return samples.empty() ? 0 : maxDifference(samples.first(samples.size() - 1), samples.subspan(1));
}

double maxStep(const Audio& audio) {
    return worstChannel(audio, maxStep);
}

double maxDifference(View a, View b) {
    if (a.size() != b.size()) return infinity;
    double most = 0;
    for (std::size_t i = 0; i < a.size(); ++i) most = larger(most, a[i] - b[i]);
    return most;
}

double amplitudeAt(View samples, double hz, int rate) {
    std::complex<double> sum;
    double weight = 0;
    for (std::size_t i = 0; i < samples.size(); ++i) {
        const double x = turn * static_cast<double>(i) / static_cast<double>(samples.size());
        const double blackmanHarris =
            0.35875 - 0.48829 * std::cos(x) + 0.14128 * std::cos(2 * x) - 0.01168 * std::cos(3 * x);
        sum += std::polar(blackmanHarris, turn * hz * static_cast<double>(i) / rate) * double{samples[i]};
        weight += blackmanHarris;
    }
    return 2 * std::abs(sum) / weight;
}

double frequency(View samples, int rate) {
    std::vector<double> crossings;
    for (std::size_t i = 1; i < samples.size(); ++i) {
        if (samples[i - 1] < 0 && samples[i] >= 0) {
            crossings.push_back(static_cast<double>(i) - samples[i] / (samples[i] - samples[i - 1]));
        }
    }
    if (crossings.size() < 2) return 0;
    return rate * static_cast<double>(crossings.size() - 1) / (crossings.back() - crossings.front());
}

std::vector<std::size_t> framesAbove(View samples, double threshold) {
    std::vector<std::size_t> frames;
    for (std::size_t i = 0; i < samples.size(); ++i) {
        if (std::abs(samples[i]) > threshold) frames.push_back(i);
    }
    return frames;
}

double decibels(double amplitude) {
    return 20 * std::log10(amplitude + 1e-20);
}

}  // namespace cued::test
