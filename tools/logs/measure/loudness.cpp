#include "tools/logs/measure/loudness.hpp"

#include <algorithm>
#include <cmath>

namespace cued::logs {

LoudnessMeter::LoudnessMeter(const replay::Format& format, TruePeak truePeak)
    : state_{ebur128_init(format.channels, format.rate,
                          EBUR128_MODE_I | EBUR128_MODE_HISTOGRAM |
                              (truePeak == TruePeak::measured ? EBUR128_MODE_TRUE_PEAK : 0)),
             [](ebur128_state* state) { ebur128_destroy(&state); }} {
    if (!state_) throw std::bad_alloc{};
    if (format.channels != 8) return;
    // The library's own map ends at 5.1.
    ebur128_set_channel(state_.get(), 4, EBUR128_Mp135);
    ebur128_set_channel(state_.get(), 5, EBUR128_Mm135);
    ebur128_set_channel(state_.get(), 6, EBUR128_Mp090);
    ebur128_set_channel(state_.get(), 7, EBUR128_Mm090);
}

void LoudnessMeter::add(std::span<const float> interleaved) {
    ebur128_add_frames_float(state_.get(), interleaved.data(), interleaved.size() / state_->channels);
}

double LoudnessMeter::integratedLufs() const {
    double lufs = 0;
    ebur128_loudness_global(state_.get(), &lufs);
    return lufs;
}

double LoudnessMeter::truePeakDb() const {
    double highest = 0;
    for (unsigned channel = 0; channel < state_->channels; ++channel) {
        double peak = 0;
        ebur128_true_peak(state_.get(), channel, &peak);
        highest = std::max(highest, peak);
    }
    return 20 * std::log10(highest);
}

}  // namespace cued::logs
