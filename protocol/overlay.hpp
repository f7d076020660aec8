#pragma once

#include <algorithm>
#include <string_view>

#include <cued/settings.hpp>

// Partial settings, laid over fuller ones: each takes the fields that were given.
namespace cued {

template <class T>
void overlay(std::optional<T>& base, const std::optional<T>& given) {
    if (given) base = given;
}

inline void overlay(Point& base, const Point& given) {
    if (given) base = given.dimensions == 2 && base.dimensions == 3 ? Point{given.x, given.y, base.z} : given;
}

inline void overlay(Spatial& base, const Spatial& given) {
    overlay(base.panning, given.panning);
    overlay(base.model, given.model);
    overlay(base.refDistance, given.refDistance);
    overlay(base.maxDistance, given.maxDistance);
    overlay(base.rolloff, given.rolloff);
    overlay(base.cone, given.cone);
    overlay(base.cull, given.cull);
}

inline Spatial overlaid(Spatial base, const Spatial& given) {
    overlay(base, given);
    return base;
}

// A snapshot is replaced whole, and one with no channels is removed.
inline void overlay(Named<Named<SnapshotChannel>>& base, const Named<Named<SnapshotChannel>>& given) {
    for (const auto& snapshot : given) {
        const auto found = std::ranges::find(base, snapshot.first,
                                             [](const auto& each) { return std::string_view{each.first}; });
        (found != base.end() ? *found : base.emplace_back()) = snapshot;
    }
    std::erase_if(base, [](const auto& snapshot) { return snapshot.second.empty(); });
}

// Overlays those optional members. Returns the ones that changed.
template <class T, class... Members>
T mergeMembers(T& base, const T& given, Members... members) {
    T changed;
    const auto take = [&](auto member) {
        if (given.*member && given.*member != base.*member) changed.*member = base.*member = given.*member;
    };
    (take(members), ...);
    return changed;
}

// These two overlay, and return what changed. A stage's channels are kept apart, and left to the caller.
inline ChannelSettings mergeSettings(ChannelSettings& base, const ChannelSettings& given) {
    using S = ChannelSettings;
    return mergeMembers(base, given, &S::volume, &S::muted, &S::paused, &S::speed, &S::pan, &S::lowpassHz,
                        &S::reverb);
}

inline Settings mergeSettings(Settings& base, const Settings& given) {
    using S = Settings;
    Settings changed = mergeMembers(base, given, &S::masterVolume, &S::autoMuteOnBlur, &S::voiceBudget,
                                    &S::loopVirtualizationDelayMs, &S::ducking, &S::reverb, &S::dopplerFactor,
                                    &S::speedOfSound, &S::airAbsorption);
    if (const Spatial spatial = overlaid(base.spatial, given.spatial); spatial != base.spatial)
        changed.spatial = base.spatial = spatial;
    if (!given.snapshots.empty()) {
        const auto before = base.snapshots;
        overlay(base.snapshots, given.snapshots);
        if (base.snapshots != before) changed.snapshots = given.snapshots;
    }
    return changed;
}

}  // namespace cued
