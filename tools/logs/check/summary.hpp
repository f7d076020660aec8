#pragma once

#include <map>

#include "protocol/json.hpp"
#include "tools/logs/check/finding.hpp"
#include "tools/logs/measure/analysis.hpp"

namespace cued::logs {

// How one track sounded over one window.
struct Print {
    static constexpr double floorDb = -70;

    double levelDb = floorDb;
    double rightDb = 0;  // how much louder than the left, within ±20
    double toneHz = 0;   // a sine's frequency; higher for a brighter sound
};

struct Tolerance {
    double db = 1;
    double ms = 10;
    double tonePercent = 4;
};

// An event, without its times and without what depends on the machine.
struct EventKind {
    Track track;
    std::string name;
    std::string details;  // its other members, each as `,"name":value`
    auto operator<=>(const EventKind&) const = default;
};

// A render in brief: what a baseline holds.
struct Summary {
    static constexpr std::int64_t currentVersion = 1;

    std::int64_t windowMs = 100;
    Tolerance tolerance;
    std::map<EventKind, std::vector<double>> eventsMs;
    std::map<Track, std::map<std::int64_t, Print>> prints;  // by window; silent ones are left out
};

// A tenth of a second, or more for a log so long that its baseline would grow large.
std::int64_t windowMsFor(double logMs);

// `json` is an event as the wire has it, or as a baseline does.
EventKind kindOf(std::string_view stage, protocol::Json json);

class Summariser final : public Listener {
public:
    explicit Summariser(std::int64_t windowMs) : summary_{.windowMs = windowMs} {}

    void onStart(const replay::Format& format) override { format_ = format; }
    void onEvent(Frame frame, std::string_view stage, protocol::View event) override;
    void onSlice(const Slice& slice) override;
    void onEnd(const engine::Engine& engine) override;

    const Summary& summary() const { return summary_; }
    // Equal for two renders with the same samples.
    std::uint64_t checksum() const { return checksum_; }

private:
    struct Sums {
        double left = 0;
        double right = 0;
        double steps = 0;
    };

    Frame windowEnd() const;
    void add(const Slice& slice, int first, int end);
    void closeWindow();

    replay::Format format_;
    Summary summary_;
    protocol::Document document_;
    std::int64_t window_ = 0;
    std::map<Track, Sums> sums_;
    float lastLeft_ = 0;
    float lastRight_ = 0;
    std::uint64_t checksum_ = 0;
};

// In order of time, with no lines. Both summaries must have the same window; the tolerance is `expected`'s.
std::vector<Finding> compare(const Summary& expected, const Summary& actual);

}  // namespace cued::logs
