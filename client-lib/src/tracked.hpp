#pragma once

#include "client-lib/src/ring.hpp"

namespace cued::detail {

// How far the client's calls have got. Shared by all that mirrors the daemon.
struct Calls {
    Sequence current = 0;    // the one being made
    Sequence confirmed = 0;  // the last that the daemon is known to have taken
};

// The daemon's last word on a value, under this client's prediction until the call behind that is confirmed.
// The daemon reports a change before it confirms the call, so a refused call needs no undoing.
template <class T>
class Tracked {
public:
    explicit Tracked(T value = {}) : reported_{value} {}
    bool predicted(const Calls& calls) const { return predictedBy_ > calls.confirmed; }
    T value(const Calls& calls) const { return predicted(calls) ? prediction_ : reported_; }
    T reported() const { return reported_; }
    void report(T value) { reported_ = value; }
    void predict(T value, const Calls& calls) {
        prediction_ = value;
        predictedBy_ = calls.current;
    }

private:
    T reported_;
    T prediction_{};
    Sequence predictedBy_ = 0;
};

}  // namespace cued::detail
