#pragma once

namespace cued::detail {

// Time that passes at a changing rate against another clock. It stands at 0 until it is given a rate.
class Playhead {
public:
    double msAt(double clockMs) const { return playedMs_ + (clockMs - sinceMs_) * rate_; }
    void setRate(double rate, double clockMs) {
        playedMs_ = msAt(clockMs);
        sinceMs_ = clockMs;
        rate_ = rate;
    }

private:
    double playedMs_ = 0;
    double sinceMs_ = 0;
    double rate_ = 0;
};

}  // namespace cued::detail
