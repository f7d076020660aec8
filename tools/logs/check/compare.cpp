#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "tools/logs/check/summary.hpp"

namespace cued::logs {
namespace {

// Side and tone mean little in a sound that is nearly gone.
constexpr double audibleDb = -60;
// For the rounding of both numbers.
constexpr double slack = 1e-6;

template <class Map>
std::set<typename Map::key_type> keysOfBoth(const Map& a, const Map& b) {
    std::set<typename Map::key_type> keys;
    for (const Map* map : {&a, &b}) {
        for (const auto& entry : *map) keys.insert(entry.first);
    }
    return keys;
}

template <class Map>
const typename Map::mapped_type& valueOrNone(const Map& map, const typename Map::key_type& key) {
    const auto found = map.find(key);
    return found != map.end() ? found->second : protocol::defaultOf<typename Map::mapped_type>();
}

void compareEvents(std::vector<Finding>& findings, const EventKind& kind, std::span<const double> expected,
                   std::span<const double> actual, double toleranceMs) {
    const std::string event = kind.name + (kind.details.empty() ? "" : " {" + kind.details.substr(1) + '}');
    while (!expected.empty() || !actual.empty()) {
        const bool both = !expected.empty() && !actual.empty();
        if (both && std::abs(expected.front() - actual.front()) <= toleranceMs + slack) {
            expected = expected.subspan(1);
            actual = actual.subspan(1);
        } else if (both ? expected.front() < actual.front() : actual.empty()) {
            findings.push_back(
                {expected.front(), 0, kind.track.cue, "expected " + event + ", but it is missing"});
            expected = expected.subspan(1);
        } else {
            findings.push_back(
                {actual.front(), 0, kind.track.cue, "expected no " + event + ", but it happened"});
            actual = actual.subspan(1);
        }
    }
}

// Empty if they are alike.
std::string differenceOf(const Print& expected, const Print& actual, const Tolerance& tolerance) {
    const auto level = [](const Print& print) {
        return levelText(print.levelDb > Print::floorDb ? print.levelDb : -HUGE_VAL);
    };
    if (std::abs(expected.levelDb - actual.levelDb) > tolerance.db + slack) {
        return fmt::format(
            "expected {}, but {}", level(expected),
            actual.levelDb > Print::floorDb ? "it is " + level(actual) : "the sound is missing");
    }
    if (std::min(expected.levelDb, actual.levelDb) < audibleDb) return {};
    // Each side may be off by the tolerance.
    if (std::abs(expected.rightDb - actual.rightDb) > 2 * tolerance.db + slack)
        return fmt::format("expected the right at {:+} dB against the left, but it is at {:+} dB",
                           expected.rightDb + 0.0, actual.rightDb + 0.0);
    if (std::abs(expected.toneHz - actual.toneHz) >
        std::max(expected.toneHz * tolerance.tonePercent / 100, 1.0))
        return fmt::format("expected a tone of {} Hz, but it is {} Hz", expected.toneHz, actual.toneHz);
    return {};
}

struct Stretch {
    std::int64_t first = 0;
    std::int64_t last = 0;
    std::string difference;  // in its first window
};

std::vector<Stretch> stretchesThatDiffer(const Track& track, const Summary& expected, const Summary& actual) {
    const auto& before = valueOrNone(expected.prints, track);
    const auto& now = valueOrNone(actual.prints, track);
    std::vector<Stretch> stretches;
    for (const std::int64_t window : keysOfBoth(before, now)) {
        std::string difference =
            differenceOf(valueOrNone(before, window), valueOrNone(now, window), expected.tolerance);
        if (difference.empty()) continue;
        if (!stretches.empty() && stretches.back().last + 1 == window) {
            stretches.back().last = window;
        } else {
            stretches.push_back({window, window, std::move(difference)});
        }
    }
    return stretches;
}

void comparePrints(std::vector<Finding>& findings, const Summary& expected, const Summary& actual) {
    const auto add = [&](const Track& track, const Stretch& stretch) {
        const auto msAt = [&](std::int64_t window) {
            return static_cast<double>(window * expected.windowMs);
        };
        findings.push_back({msAt(stretch.first), 0, track.cue,
                            fmt::format("{}{} (it differs until {})", track.cue.empty() ? "in the mix, " : "",
                                        stretch.difference, secondsText(msAt(stretch.last + 1)))});
    };
    std::set<std::int64_t> explained;
    for (const Track& track : keysOfBoth(expected.prints, actual.prints)) {
        if (track.cue.empty()) continue;
        for (const Stretch& stretch : stretchesThatDiffer(track, expected, actual)) {
            add(track, stretch);
            for (std::int64_t window = stretch.first; window <= stretch.last; ++window)
                explained.insert(window);
        }
    }
    // The mix speaks only of what no cue accounts for: filters, reverb and the limiter.
    for (const Stretch& stretch : stretchesThatDiffer({}, expected, actual)) {
        if (!explained.contains(stretch.first)) add({}, stretch);
    }
}

}  // namespace

std::vector<Finding> compare(const Summary& expected, const Summary& actual) {
    std::vector<Finding> findings;
    for (const EventKind& kind : keysOfBoth(expected.eventsMs, actual.eventsMs))
        compareEvents(findings, kind, valueOrNone(expected.eventsMs, kind),
                      valueOrNone(actual.eventsMs, kind), expected.tolerance.ms);
    comparePrints(findings, expected, actual);
    std::ranges::stable_sort(findings, {}, &Finding::ms);
    return findings;
}

}  // namespace cued::logs
