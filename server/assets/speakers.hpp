#pragma once

#include <span>
#include <vector>

#include "server/dsp/speakers.hpp"

namespace cued::assets {

using dsp::speakers::Speaker;

// Where a file's channels go among the planes of a dsp::Signal. Planes that none goes to are silent.
struct Routing {
    int planes;
    std::vector<int> planeOf;
};

// The smallest layout that has all these speakers. Failing that, or with none named, the file's own order.
Routing route(int channels, std::span<const Speaker> speakers);

// The order that Vorbis and Opus use. Empty for a count that has none.
std::vector<Speaker> vorbisSpeakers(int channels);

}  // namespace cued::assets
