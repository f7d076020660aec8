#pragma once

#include <cstdint>

#include "server/dsp/renderer.hpp"

// Where a sound is, and what the listener makes of it. Scalar, so that every CPU decides alike.
namespace cued::mixer {

template <class Number>
struct Triple {
    Number x = 0;
    Number y = 0;
    Number z = 0;
    bool operator==(const Triple&) const = default;
};
using Position = Triple<double>;
using Vector = Triple<float>;

inline float dot(const Vector& a, const Vector& b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

// Subtracts before it narrows, so that a world's far corner sounds like its middle.
inline Vector between(const Position& from, const Position& to) {
    return {static_cast<float>(to.x - from.x), static_cast<float>(to.y - from.y),
            static_cast<float>(to.z - from.z)};
}

enum class Falloff : std::uint8_t { inverse, linear, exponential };

struct Spatial {
    float refDistance = 1;
    float maxDistance = 10'000;
    float rolloff = 1;
    float innerHalfAngle = 0;  // radians
    float outerHalfAngle = 0;
    float outerGain = 1;  // 1: no cone
    Falloff falloff = Falloff::inverse;
    dsp::Route route = dsp::Route::direct;
    bool cull = false;
    bool operator==(const Spatial&) const = default;
};

struct Emitter {
    Position at;
    Vector facing;  // a unit vector, or zero
    Vector velocity;
    Spatial spatial;
};

struct Orientation {
    Vector right{1, 0, 0};
    Vector up{0, 1, 0};
    Vector back{0, 0, 1};
};

struct Air {
    float dopplerFactor = 1;
    float speedOfSound = 343;
    float absorption = 0;
};

struct Ears {
    Position at;
    Orientation orientation;
    Vector velocity;
    Air air;
};

struct Heard {
    dsp::Direction direction;
    float distance = 0;
    float gain = 1;  // distance, cone and culling
    float planarPan = 0;
    float doppler = 1;
};

Heard hear(const Ears& ears, const Emitter& emitter) noexcept;

// The distance beyond which the gain stays under `gain`. Infinite if there is none.
float reach(const Spatial& spatial, float gain) noexcept;

// The low-pass cut-off that this much air amounts to.
float airCutoffHz(const Air& air, float distance) noexcept;

}  // namespace cued::mixer
