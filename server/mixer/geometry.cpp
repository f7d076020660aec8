#include "server/mixer/geometry.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace cued::mixer {
namespace {

float distanceGain(const Spatial& spatial, float distance) {
    const float ref = spatial.refDistance;
    const float clamped = std::clamp(distance, ref, spatial.maxDistance);
    switch (spatial.falloff) {
        case Falloff::inverse:
            return ref / (ref + spatial.rolloff * (clamped - ref));
        case Falloff::exponential:
            return std::pow(clamped / ref, -spatial.rolloff);
        case Falloff::linear:
            break;
    }
    const float share = spatial.maxDistance > ref ? (clamped - ref) / (spatial.maxDistance - ref) : 1;
    return 1 - std::min(spatial.rolloff, 1.0F) * share;
}

float coneGain(const Emitter& emitter, const Vector& towardsSound) {
    const Spatial& spatial = emitter.spatial;
    if (spatial.outerGain == 1 || emitter.facing == Vector{}) return 1;
    const float angle = std::acos(std::clamp(-dot(towardsSound, emitter.facing), -1.0F, 1.0F));
    if (angle <= spatial.innerHalfAngle) return 1;
    if (angle >= spatial.outerHalfAngle) return spatial.outerGain;
    const float share = (angle - spatial.innerHalfAngle) / (spatial.outerHalfAngle - spatial.innerHalfAngle);
    return std::lerp(1.0F, spatial.outerGain, share);
}

float dopplerRatio(const Ears& ears, const Emitter& emitter, const Vector& towardsSound) {
    const float earsSpeed = dot(ears.velocity, towardsSound);
    const float soundSpeed = dot(emitter.velocity, towardsSound);
    if (earsSpeed == 0 && soundSpeed == 0) return 1;
    // At the speed of sound the ratio has no bound, so stop two octaves out.
    constexpr float widest = 4;
    const auto relative = [&](float speed) {
        return std::max(1 + ears.air.dopplerFactor * speed / ears.air.speedOfSound, 1 / widest);
    };
    return std::clamp(relative(earsSpeed) / relative(soundSpeed), 1 / widest, widest);
}

}  // namespace

Heard hear(const Ears& ears, const Emitter& emitter) noexcept {
    const Spatial& spatial = emitter.spatial;
    const Vector offset = between(ears.at, emitter.at);
    Heard heard{.distance = std::sqrt(dot(offset, offset))};
    heard.gain = distanceGain(spatial, heard.distance);
    if (spatial.cull) heard.gain *= std::clamp(10 * (1 - heard.distance / spatial.maxDistance), 0.0F, 1.0F);
    if (heard.distance == 0) return heard;

    const float scale = 1 / heard.distance;
    const Vector towards{offset.x * scale, offset.y * scale, offset.z * scale};
    const Orientation& head = ears.orientation;
    heard.direction = {dot(towards, head.right), dot(towards, head.up), dot(towards, head.back)};
    heard.gain *= coneGain(emitter, towards);
    heard.doppler = dopplerRatio(ears, emitter, towards);
    if (spatial.route == dsp::Route::planar)
        heard.planarPan = std::clamp(offset.x / spatial.maxDistance, -1.0F, 1.0F);
    return heard;
}

float reach(const Spatial& spatial, float gain) noexcept {
    constexpr float endless = std::numeric_limits<float>::infinity();
    const float ref = spatial.refDistance;
    const float beyondMax = spatial.cull ? spatial.maxDistance : endless;
    if (spatial.route == dsp::Route::direct) return endless;
    if (distanceGain(spatial, spatial.maxDistance) >= gain || spatial.rolloff == 0) return beyondMax;
    switch (spatial.falloff) {
        case Falloff::inverse:
            return std::max(ref, ref + ref * (1 / gain - 1) / spatial.rolloff);
        case Falloff::exponential:
            return std::max(ref, ref * std::pow(gain, -1 / spatial.rolloff));
        case Falloff::linear:
            break;
    }
    return spatial.maxDistance;
}

float airCutoffHz(const Air& air, float distance) noexcept {
    // Loss in dB grows with distance and the square of frequency, and is about 3 dB at 10 kHz over 25 m.
    return 10'000 * std::sqrt(25 / (air.absorption * distance));
}

}  // namespace cued::mixer
