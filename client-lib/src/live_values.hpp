#pragma once

#include <algorithm>

#include "client-lib/src/tracked.hpp"
#include "protocol/overlay.hpp"

namespace cued::detail {

// A voice's or a source's values. The daemon does not echo its owner's changes, so a change by another
// client counts only if no call of the owner's is on its way to replace it.
class LiveValues {
public:
    const Changes& now() const { return now_; }
    double rate() const { return now_.paused.value_or(false) ? 0 : now_.speed.value_or(1); }

    void set(const Changes& changes, Sequence call) {
        merge(changes, [&](Stamp& stamp) {
            stamp.setBy = call;
            return true;
        });
    }
    Vec3 moveTo(const Point& at, Sequence call) {
        const Vec3 moved = at.over(now_.at.over({}));
        now_.at = moved;
        stamps_.front() = {.setBy = call};
        return moved;
    }
    // The daemon's news, which counts for the values that have not been set since `call`.
    void follow(const Changes& changes, Sequence call) {
        merge(changes, [&](const Stamp& stamp) { return stamp.setBy <= call; });
    }

    // Some news was lost. A later answer from the daemon then counts for all that has not changed meanwhile.
    void doubt(Sequence confirmed) {
        for (Stamp& stamp : stamps_) stamp.doubted = stamp.setBy <= confirmed;
    }
    void settle(const Changes& answer) {
        merge(answer, [](const Stamp& stamp) { return stamp.doubted; });
    }

private:
    struct Stamp {
        Sequence setBy : 63 = 0;
        bool doubted : 1 = false;
    };

    template <class Accepts>
    void merge(const Changes& changes, Accepts accepts) {
        Stamp* stamp = stamps_.data();
        const auto take = [&](auto& value, const auto& given) {
            if (given && accepts(*stamp)) {
                overlay(value, given);
                stamp->doubted = false;
            }
            ++stamp;
        };
        const auto takeAll = [&](auto... members) { (take(now_.*members, changes.*members), ...); };
        using C = Changes;
        takeAll(&C::at, &C::facing, &C::velocity, &C::paused, &C::muted, &C::suspended, &C::volume, &C::speed,
                &C::pan, &C::lowpassHz, &C::occlusion, &C::reverb);
        if (now_.volume) now_.volume = std::clamp(*now_.volume, 0.0, 1.0);
        if (now_.pan) now_.pan = std::clamp(*now_.pan, -1.0, 1.0);
    }

    std::array<Stamp, 12> stamps_{};
    Changes now_;
};

}  // namespace cued::detail
