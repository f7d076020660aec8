#pragma once

#include <ebur128.h>

#include "server/replay/player.hpp"

namespace cued::logs {

// EBU R 128, in constant memory.
class LoudnessMeter {
public:
    enum class TruePeak : bool { skipped, measured };

    LoudnessMeter(const replay::Format& format, TruePeak truePeak);

    void add(std::span<const float> interleaved);
    // Minus infinity for silence, or for less than 400 ms.
    double integratedLufs() const;
    double truePeakDb() const;

private:
    std::unique_ptr<ebur128_state, void (*)(ebur128_state*)> state_;
};

}  // namespace cued::logs
