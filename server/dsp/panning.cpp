#include "server/dsp/panning.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <span>

#include "server/dsp/speakers.hpp"

namespace cued::dsp {
namespace {

using namespace speakers;

constexpr float halfPower = std::numbers::sqrt2_v<float> / 2;
constexpr float quarterTurn = std::numbers::pi_v<float> / 2;

struct RingSpeaker {
    Speaker output;
    float toRight;
    float ahead;
};

// Clockwise, at 0, ±30 and ±110 degrees.
constexpr std::array<RingSpeaker, 5> ring51{{{centre, 0, 1},
                                             {right, 0.5F, 0.8660254F},
                                             {backRight, 0.9396926F, -0.3420201F},
                                             {backLeft, -0.9396926F, -0.3420201F},
                                             {left, -0.5F, 0.8660254F}}};
// At 0, ±30, ±90 and ±150 degrees.
constexpr std::array<RingSpeaker, 7> ring71{{{centre, 0, 1},
                                             {right, 0.5F, 0.8660254F},
                                             {sideRight, 1, 0},
                                             {backRight, 0.5F, -0.8660254F},
                                             {backLeft, -0.5F, -0.8660254F},
                                             {sideLeft, -1, 0},
                                             {left, -0.5F, 0.8660254F}}};

// Between the two speakers on either side, spreading over all of them as the sound leaves their plane.
SpeakerGains aroundRing(std::span<const RingSpeaker> ring, Direction direction) {
    const float inPlane = std::min(direction.x * direction.x + direction.z * direction.z, 1.0F);
    SpeakerGains power{};
    for (const RingSpeaker& speaker : ring)
        power[speaker.output] = (1 - inPlane) / static_cast<float>(ring.size());
    const auto clockwiseOf = [&](const RingSpeaker& s) {
        return direction.x * s.ahead + direction.z * s.toRight;
    };
    const RingSpeaker* previous = &ring.back();
    for (const RingSpeaker& next : ring) {
        const float past = clockwiseOf(*previous);
        const float before = -clockwiseOf(next);
        const float total = past * past + before * before;
        if (past >= 0 && before >= 0 && total > 0) {
            power[previous->output] += inPlane * before * before / total;
            power[next.output] += inPlane * past * past / total;
            break;
        }
        previous = &next;
    }
    for (float& share : power) share = std::sqrt(share);
    return power;
}

// Web Audio's cosine and sine of half the azimuth, by the half-angle rule.
SpeakerGains byAzimuth(Direction direction) {
    const float inPlane = direction.x * direction.x + direction.z * direction.z;
    const float sine = inPlane > 1e-12F ? std::clamp(direction.x / std::sqrt(inPlane), -1.0F, 1.0F) : 0;
    return {std::sqrt((1 - sine) / 2), std::sqrt((1 + sine) / 2)};
}

SpeakerGains byPan(float pan) {
    return {std::sin((1 - pan) * quarterTurn / 2), std::sin((1 + pan) * quarterTurn / 2)};
}

SpeakerGains byPanFromUnity(float pan) {
    if (pan == 0) return {1, 1};
    const float far = std::min(std::sin((1 - std::abs(pan)) * quarterTurn / 2) / halfPower, 1.0F);
    return pan < 0 ? SpeakerGains{1, far} : SpeakerGains{far, 1};
}

// The usual fold-down for two speakers: the centre and the surrounds at -3 dB, and no LFE.
SpeakerGains roleOnTwo(Speaker role) {
    switch (role) {
        case left:
            return {1, 0};
        case right:
            return {0, 1};
        case centre:
            return {halfPower, halfPower};
        case lfe:
            return {};
        case backCentre:
            return {0.5F, 0.5F};
        case backLeft:
        case sideLeft:
            return {halfPower, 0};
        default:
            return {0, halfPower};
    }
}

SpeakerGains roleOn(Layout layout, Speaker role) {
    if (speakerCount(layout) == 2) return roleOnTwo(role);
    SpeakerGains gains{};
    if (role == backCentre) {
        gains[backLeft] = gains[backRight] = halfPower;
    } else if (layout == Layout::surround51 && role >= sideLeft) {
        gains[role == sideLeft ? backLeft : backRight] = 1;
    } else {
        gains[role] = 1;
    }
    return gains;
}

// Web Audio's stereo panner, on each pair of speakers: the far one's sound moves across to the near one.
void panPairs(SpeakerGains& gains, float pan) {
    const float stays = std::sin((1 - std::abs(pan)) * quarterTurn);
    const float crosses = std::sin(std::abs(pan) * quarterTurn);
    for (const int pair : {left, backLeft, sideLeft}) {
        float& far = gains[pan < 0 ? pair + 1 : pair];
        gains[pan < 0 ? pair : pair + 1] += far * crosses;
        far *= stays;
    }
}

}  // namespace

int speakerCount(Layout layout) noexcept {
    if (layout == Layout::surround51) return 6;
    return layout == Layout::surround71 ? 8 : 2;
}

SpeakerGains pointGains(Layout layout, const Voicing& voicing) noexcept {
    if (voicing.route == Route::direct) return byPanFromUnity(voicing.pan);
    if (voicing.route == Route::planar) return byPan(voicing.pan);
    if (layout == Layout::surround51) return aroundRing(ring51, voicing.direction);
    if (layout == Layout::surround71) return aroundRing(ring71, voicing.direction);
    return byAzimuth(voicing.direction);
}

SpeakerGains bedGains(Layout layout, int channels, int channel, float pan) noexcept {
    if (channels == 1) return byPanFromUnity(pan);
    SpeakerGains gains = roleOn(layout, channelRoles[channels - 1][channel]);
    if (pan != 0) panPairs(gains, pan);
    return gains;
}

float monoShare(int channels, int channel) noexcept {
    const SpeakerGains gains = bedGains(Layout::stereo, channels, channel, 0);
    return (gains[left] + gains[right]) / 2;
}

}  // namespace cued::dsp
