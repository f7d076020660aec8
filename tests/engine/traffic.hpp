#pragma once

#include <random>
#include <string>
#include <vector>

namespace cued::test {

// A seeded stream of requests, in shorthand, that covers every stage op. Its names and numbers are few, so
// that requests meet; some are refused. A number that makes a handle or a request is never used twice.
class Traffic {
public:
    enum class Sounds : bool {
        any,
        // Only sines that begin at zero, no higher than 80 Hz and no louder than `smoothGain`.
        smooth,
    };
    static constexpr double smoothGain = 0.02;

    Traffic(unsigned seed, Sounds sounds) : random_{seed}, sounds_{sounds} {}

    std::string next();
    // True one time in `times`.
    bool oneIn(unsigned times) { return below(times) == 0; }
    unsigned below(std::size_t bound) { return static_cast<unsigned>(random_() % bound); }

private:
    std::string expand(std::string_view pattern);
    std::string choose(std::string_view symbol);

    std::mt19937 random_;
    Sounds sounds_;
    int lastNumber_ = 0;
};

}  // namespace cued::test
