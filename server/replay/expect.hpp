#pragma once

#include "protocol/shape.hpp"

namespace cued::replay {

// clang-format off
enum class Claim : std::uint8_t {
    event, heard, unheard, silence, level, peak, loudness, louder, noClick, noLimiting, voices, noLoops,
};
// clang-format on

enum class Side : std::uint8_t { left, right };

// A line that says what the render should be like. It may stand anywhere, and moves no other line's time.
struct Expect {
    Claim that{};
    std::optional<double> fromMs;  // the reader fills this in from the line's own time, if it has one
    std::optional<double> toMs;
    std::optional<std::string> stage;
    std::optional<std::string> cue;

    std::optional<std::string> event;
    std::optional<std::string> reason;
    std::optional<std::string> node;
    std::optional<Id> voice;
    std::optional<std::int64_t> count;
    std::optional<std::int64_t> min;
    std::optional<std::int64_t> max;

    std::optional<double> minDb;
    std::optional<double> maxDb;
    std::optional<double> minLufs;
    std::optional<double> maxLufs;
    std::optional<Side> side;
    std::optional<double> maxStep;
};

}  // namespace cued::replay

namespace cued::protocol {
template <>
std::span<const std::string_view> namesOf<replay::Claim>();
template <>
std::span<const std::string_view> namesOf<replay::Side>();
template <>
const Shape& shapeOf<replay::Expect>();
}  // namespace cued::protocol
