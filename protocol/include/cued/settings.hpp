#pragma once

#include <cued/options.hpp>

// A stage's settings. A field that is left out stays as it is.
namespace cued {

struct ChannelSettings {
    std::optional<double> volume{};
    std::optional<bool> muted{};
    std::optional<bool> paused{};
    std::optional<double> speed{};
    std::optional<double> pan{};
    std::optional<double> lowpassHz{};
    std::optional<double> reverb{};
    bool operator==(const ChannelSettings&) const = default;
};

// Lowers `channel` while anything is heard on `by`.
struct Duck {
    std::string channel{};
    std::string by{};
    double depthDb = 12;
    double attackMs = 50;
    double releaseMs = 500;
    bool operator==(const Duck&) const = default;
};

// What a snapshot lays over one channel's own settings.
struct SnapshotChannel {
    double volume = 1;
    double lowpassHz = 0;
    double reverb = 0;
    bool paused = false;
    bool operator==(const SnapshotChannel&) const = default;
};

enum class ReverbPreset : std::uint8_t { room, hall, cave, plate, outdoors };

// The fields that are left out come from the preset.
struct ReverbSettings {
    ReverbPreset preset = ReverbPreset::room;
    std::optional<double> decayMs{};
    std::optional<double> damping{};
    std::optional<double> predelayMs{};
    double volume = 1;
    double morphMs = 500;
    bool operator==(const ReverbSettings&) const = default;
};

struct Settings {
    std::optional<double> masterVolume{};
    Spatial spatial{};
    Named<ChannelSettings> channels{};
    std::optional<bool> autoMuteOnBlur{};
    std::optional<std::int64_t> voiceBudget{};
    std::optional<std::optional<double>> loopVirtualizationDelayMs{};  // holding nothing: never
    std::optional<std::vector<Duck>> ducking{};
    Named<Named<SnapshotChannel>> snapshots{};
    std::optional<ReverbSettings> reverb{};
    std::optional<double> dopplerFactor{};
    std::optional<double> speedOfSound{};
    std::optional<double> airAbsorption{};
    bool operator==(const Settings&) const = default;
};

}  // namespace cued
