#include "server/assets/head/measurements.hpp"

#include <mysofa.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>
#include <span>
#include <stdexcept>
#include <system_error>

namespace cued::assets {
namespace {

constexpr std::size_t mostDirections = 1500;
constexpr double directSoundSeconds = 0.012;

using Sofa = std::unique_ptr<MYSOFA_HRTF, decltype(&mysofa_free)>;

std::span<const float> valuesOf(const MYSOFA_ARRAY& array) {
    return {array.values, array.elements};
}

Sofa openSofa(const std::filesystem::path& path) {
    std::error_code failure;
    if (!std::filesystem::is_regular_file(path, failure)) {
        throw std::runtime_error(failure ? failure.message() : "it is not a regular file");
    }
    int error = MYSOFA_OK;
    Sofa sofa(mysofa_load(path.c_str(), &error), mysofa_free);
    if (error > 0 && error < MYSOFA_INVALID_FORMAT)
        throw std::runtime_error(std::generic_category().message(error));
    if (!sofa || error != MYSOFA_OK) throw std::runtime_error("it is not a SOFA file, or is damaged");
    return sofa;
}

void checkSofa(const MYSOFA_HRTF& sofa) {
    const std::size_t count = sofa.M;
    if (sofa.R != 2 || count == 0 || sofa.N == 0 || sofa.DataIR.elements != count * 2 * sofa.N) {
        throw std::runtime_error("it does not hold impulse responses for two ears");
    }
    if (sofa.SourcePosition.elements != count * 3)
        throw std::runtime_error("it lacks a direction for each response");
    for (const MYSOFA_ARRAY& array :
         {sofa.DataIR, sofa.DataDelay, sofa.SourcePosition, sofa.DataSamplingRate}) {
        if (!std::ranges::all_of(valuesOf(array), [](float value) { return std::isfinite(value); })) {
            throw std::runtime_error("it holds a number that is not finite");
        }
    }
    if (sofa.DataSamplingRate.elements == 0 || sofa.DataSamplingRate.values[0] < 8000 ||
        sofa.DataSamplingRate.values[0] > 768000) {
        throw std::runtime_error("its sampling rate is not 8 to 768 kHz");
    }
}

float distanceOf(const MYSOFA_HRTF& sofa, std::size_t index) {
    const auto at = valuesOf(sofa.SourcePosition).subspan(3 * index);
    return std::hypot(at[0], at[1], at[2]);
}

// SOFA's axes are ahead, left and up.
dsp::Direction directionOf(const MYSOFA_HRTF& sofa, std::size_t index) {
    const auto at = valuesOf(sofa.SourcePosition).subspan(3 * index);
    const float distance = distanceOf(sofa, index);
    return {-at[1] / distance, at[2] / distance, -at[0] / distance};
}

// Of directions that lie close together, the one that was measured from farthest away.
std::vector<std::size_t> distinctDirections(const MYSOFA_HRTF& sofa) {
    std::vector<std::size_t> farthestFirst(sofa.M);
    std::iota(farthestFirst.begin(), farthestFirst.end(), 0);
    std::erase_if(farthestFirst, [&](std::size_t index) { return distanceOf(sofa, index) == 0; });
    if (farthestFirst.empty()) throw std::runtime_error("it lacks a direction for each response");
    std::ranges::sort(farthestFirst, {}, [&](std::size_t index) {
        return std::pair(-std::round(distanceOf(sofa, index) * 100), index);
    });
    for (float radians = 0.03F;; radians *= 1.2F) {
        const float nearest = std::cos(radians);
        std::vector<std::size_t> kept;
        std::vector<dsp::Direction> taken;
        for (const std::size_t index : farthestFirst) {
            const dsp::Direction a = directionOf(sofa, index);
            const auto close = [&](dsp::Direction b) { return a.x * b.x + a.y * b.y + a.z * b.z > nearest; };
            if (std::ranges::any_of(taken, close)) continue;
            kept.push_back(index);
            taken.push_back(a);
        }
        if (kept.size() <= mostDirections) return kept;
    }
}

Measurement measurementOf(const MYSOFA_HRTF& sofa, std::size_t index, double rate) {
    const auto pair = valuesOf(sofa.DataIR).subspan(index * 2 * sofa.N, std::size_t{2} * sofa.N);
    const auto loudest = std::ranges::max_element(pair, {}, [](float sample) { return std::abs(sample); });
    if (*loudest == 0) throw std::runtime_error("one of its responses is silent");
    const int total = static_cast<int>(sofa.N);
    const int length = std::min(total, static_cast<int>(directSoundSeconds * rate));
    const int first =
        std::clamp(static_cast<int>(loudest - pair.begin()) % total - length / 4, 0, total - length);

    Measurement measurement{directionOf(sofa, index)};
    for (std::size_t ear = 0; ear < 2; ++ear) {
        const auto response = pair.subspan(ear * total + first, length);
        measurement.responses[ear].assign(response.begin(), response.end());
    }
    // There are delays for each measurement, or one pair for all.
    if (const auto delays = valuesOf(sofa.DataDelay); delays.size() >= 2) {
        const std::size_t left = delays.size() == std::size_t{2} * sofa.M ? 2 * index : 0;
        measurement.leftLagSeconds = (delays[left] - delays[left + 1]) / rate;
    }
    return measurement;
}

}  // namespace

Measurements readSofa(const std::filesystem::path& path) {
    const Sofa sofa = openSofa(path);
    checkSofa(*sofa);
    mysofa_tocartesian(sofa.get());
    Measurements measurements{sofa->DataSamplingRate.values[0]};
    for (const std::size_t index : distinctDirections(*sofa)) {
        measurements.all.push_back(measurementOf(*sofa, index, measurements.rate));
    }
    return measurements;
}

}  // namespace cued::assets
