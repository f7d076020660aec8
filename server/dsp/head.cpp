#include "server/dsp/head.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <string>

#include "server/dsp/sinc.hpp"

namespace cued::dsp {
namespace {

// The result is late by the sinc's reach, which keeps what rings ahead of the first tap.
std::vector<HeadFit::Tap> filtersAt(const HeadFit& fit, int rate) {
    if (rate == HeadFit::rate) return {fit.filters.begin(), fit.filters.end()};
    constexpr int lobes = 12;
    const double lowerRate = std::min(rate, HeadFit::rate);
    const double seconds = double{HeadFit::taps} / HeadFit::rate + 2 * lobes / lowerRate;
    const auto groups = static_cast<std::size_t>(std::ceil(seconds * rate / HeadFit::terms));
    std::vector<HeadFit::Tap> filters(groups * HeadFit::terms);
    for (std::size_t out = 0; out < filters.size(); ++out) {
        for (int in = 0; in < HeadFit::taps; ++in) {
            const double apart = static_cast<double>(out) / rate - static_cast<double>(in) / HeadFit::rate;
            const auto share =
                static_cast<float>(lanczos(apart * lowerRate - lobes, lobes) * lowerRate / rate);
            for (int term = 0; term < HeadFit::terms; ++term)
                filters[out][term] += share * fit.filters[in][term];
        }
    }
    return filters;
}

}  // namespace

Head::Head(std::shared_ptr<const HeadFit> headFit, int outputRate)
    : fit(std::move(headFit)), rate(outputRate) {
    if (rate < minRate || rate > maxRate) {
        throw std::invalid_argument("the rate must be " + std::to_string(minRate) + " to " +
                                    std::to_string(maxRate) + " Hz, not " + std::to_string(rate));
    }
    filters = filtersAt(*fit, rate);
    for (const float lag : fit->leftLagSeconds) {
        maxLagFrames = std::max(maxLagFrames, std::abs(lag) * static_cast<float>(rate));
    }
}

}  // namespace cued::dsp
