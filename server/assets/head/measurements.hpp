#pragma once

#include <array>
#include <filesystem>
#include <vector>

#include "server/dsp/voicing.hpp"

namespace cued::assets {

// What the left and right ears received of an impulse from one direction.
struct Measurement {
    dsp::Direction direction;
    std::array<std::vector<float>, 2> responses;  // all of one length
    double leftLagSeconds = 0;                    // beyond what the responses hold
};

struct Measurements {
    double rate = 0;
    std::vector<Measurement> all;
};

// Keeps the direct sound of at most 1,500 distinct directions. Throws std::runtime_error with the cause.
Measurements readSofa(const std::filesystem::path& path);

}  // namespace cued::assets
