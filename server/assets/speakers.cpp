#include "server/assets/speakers.hpp"

#include <algorithm>
#include <numeric>

namespace cued::assets {

Routing route(int channels, std::span<const Speaker> speakers) {
    std::vector<Speaker> named(speakers.begin(), speakers.end());
    // A lone pair of surrounds is called "back" by some programs and "side" by others.
    if (std::ranges::count(named, Speaker::sideLeft) == 0) {
        std::ranges::replace(named, Speaker::backLeft, Speaker::sideLeft);
        std::ranges::replace(named, Speaker::backRight, Speaker::sideRight);
    }
    for (int planes = channels; channels > 2 && planes <= dsp::maxChannels; ++planes) {
        const auto layout = std::span{dsp::speakers::channelRoles[planes - 1]}.first(planes);
        Routing routing{planes};
        for (const Speaker speaker : named) {
            const auto plane = static_cast<int>(std::ranges::find(layout, speaker) - layout.begin());
            if (plane < planes && std::ranges::count(named, speaker) == 1) routing.planeOf.push_back(plane);
        }
        if (std::ssize(routing.planeOf) == channels) return routing;
    }
    Routing unchanged{channels, std::vector<int>(channels)};
    std::iota(unchanged.planeOf.begin(), unchanged.planeOf.end(), 0);
    return unchanged;
}

std::vector<Speaker> vorbisSpeakers(int channels) {
    using enum Speaker;
    switch (channels) {
        case 3:
            return {left, centre, right};
        case 4:
            return {left, right, backLeft, backRight};
        case 5:
            return {left, centre, right, backLeft, backRight};
        case 6:
            return {left, centre, right, backLeft, backRight, lfe};
        case 7:
            return {left, centre, right, sideLeft, sideRight, backCentre, lfe};
        case 8:
            return {left, centre, right, sideLeft, sideRight, backLeft, backRight, lfe};
        default:
            return {};
    }
}

}  // namespace cued::assets
