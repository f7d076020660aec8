#pragma once

#include <cued/options.hpp>

// Emitters and sound nodes, for large worlds.
namespace cued {

struct SourceOptions {
    Point at{};
    std::optional<double> volume{};
    Spatial spatial{};
    std::optional<std::string> channel{};
    Point facing{};
    Point velocity{};
    bool operator==(const SourceOptions&) const = default;
};

enum class Trigger : std::uint8_t { continuous, once, onArrive, onDepart };

struct NodeOptions {
    Trigger trigger = Trigger::continuous;
    std::vector<std::vector<double>> rows{};
    std::optional<bool> positioned{};
    double gain = 1;
    double delayMs = 0;
    double fadeInMs = 0;
    double fadeOutMs = 20;
    std::optional<std::string> channel{};
    Spatial spatial{};
    Point facing{};
    std::optional<std::string> attachTo{};
    std::vector<std::int64_t> extendToAll{};
    bool operator==(const NodeOptions&) const = default;
};

struct Slice {
    std::optional<std::vector<std::int64_t>> display{};
    std::optional<std::vector<double>> at{};
    std::optional<std::vector<double>> tolerance{};
    bool operator==(const Slice&) const = default;
};

enum class Passage : std::uint8_t { arrive, depart };

struct Interval {
    constexpr Interval(double value = 0) : low{value - 0.5}, high{value + 0.5} {}
    constexpr Interval(double from, double to) : low{from}, high{to} {}
    bool operator==(const Interval&) const = default;

    double low;
    double high;
};

struct Stats {
    std::int64_t voices = 0;
    std::int64_t audible = 0;
    std::int64_t virtualVoices = 0;
    std::int64_t suspendedLoops = 0;
    std::int64_t sources = 0;
    std::int64_t assetBytes = 0;
    double load = 0;
    std::int64_t underruns = 0;
};

}  // namespace cued
