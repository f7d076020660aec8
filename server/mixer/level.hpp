#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

#include "server/dsp/signal.hpp"

namespace cued::mixer {

using dsp::Frame;

// One factor of a gain, over one block: `from` until frame `begin`, then a line to `to` at frame `settled`.
struct Level {
    Level() = default;
    Level(float steady) : from{steady}, to{steady} {}
    Level(float start, float end, int last, int first = 0)
        : from{start}, to{end}, settled{last}, begin{first} {}

    float from = 1;
    float to = 1;
    int settled = 0;
    int begin = 0;
};

// A product settles with its last factor, or as soon as one has reached silence.
inline Level operator*(const Level& a, const Level& b) {
    const int settled = a.to == 0 ? a.settled : b.to == 0 ? b.settled : std::max(a.settled, b.settled);
    const int begin = a.from == a.to ? b.begin : b.from == b.to ? a.begin : std::min(a.begin, b.begin);
    return {a.from * b.from, a.to * b.to, settled, begin};
}

// A value that moves to its target in a straight line, on the audio clock.
class Glide {
public:
    explicit Glide(float value) : value_{value}, target_{value} {}

    void aim(float target, Frame frames) {
        target_ = target;
        left_ = static_cast<std::uint32_t>(std::min<Frame>(frames, UINT32_MAX));  // over a day at 48 kHz
        if (frames == 0) value_ = target;
    }
    void finish() { aim(target_, 0); }

    // Moves through frames `first` to `block` of a block.
    Level step(int first, int block) {
        const float from = value();
        if (left_ == 0) return from;
        const Frame frames = std::min<Frame>(left_, block - first);
        value_ += (target_ - value_) * static_cast<double>(frames) / static_cast<double>(left_);
        left_ -= static_cast<std::uint32_t>(frames);
        if (left_ == 0) value_ = target_;
        return {from, value(), first + static_cast<int>(frames)};
    }

    float value() const { return static_cast<float>(value_); }
    float target() const { return target_; }
    Frame left() const { return left_; }

private:
    double value_;  // a float would stall in a glide of many minutes
    float target_;
    std::uint32_t left_ = 0;
};

// Follows a gain exactly while it is continuous, and spreads any jump in it over a short time. So mutes,
// volumes and positions can simply jump, and a new voice starts at its true level whatever has just changed.
class Smoother {
public:
    void snap(float level) { *this = Smoother{level}; }

    Level follow(const Level& exact, int block, int spreadFrames) {
        if (exact.from != expected_) {
            excess_ = heard_ - exact.from;
            left_ = spreadFrames;
        }
        Level smooth{heard_, exact.to, exact.settled, exact.begin};
        if (left_ > 0) {
            const int rest = std::max(0, left_ - block);
            excess_ *= static_cast<float>(rest) / static_cast<float>(left_);
            left_ = rest;
            smooth.to = std::max(0.0F, exact.to + excess_);
            smooth.settled = block;
            smooth.begin = 0;
        }
        expected_ = exact.to;
        heard_ = smooth.to;
        return smooth;
    }

    float heard() const { return heard_; }
    bool silent() const { return heard_ == 0 && left_ == 0; }

    explicit Smoother(float level = 0) : expected_{level}, heard_{level} {}

private:
    float expected_;
    float heard_;
    float excess_ = 0;
    int left_ = 0;
};

}  // namespace cued::mixer
