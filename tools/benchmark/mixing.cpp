#include <algorithm>
#include <cmath>
#include <cstdio>
#include <numbers>
#include <random>
#include <stdexcept>

#include "server/dsp/vectors.hpp"
#include "tools/benchmark/driver.hpp"
#include "tools/benchmark/player.hpp"
#include "tools/benchmark/scene.hpp"

namespace cued::bench {
namespace {

// Each voice swings to and fro by about a degree a block, and its distance changes as it goes.
Crowd makeCrowd(int count, Crowd::Style style) {
    constexpr int pathBlocks = 16;
    std::mt19937 random(count);
    const auto between = [&](float low, float high) {
        return std::uniform_real_distribution(low, high)(random);
    };
    Crowd crowd{style, {}, std::vector<std::vector<Crowd::Position>>(pathBlocks)};
    for (int i = 0; i < count; ++i) {
        const float speed = between(0.75F, 1.33F);
        crowd.voices.push_back(
            {i % clipCount, static_cast<int>(random() % clipFrames), style.pitched ? speed : 1});
        const float azimuth = between(0, 2 * std::numbers::pi_v<float>);
        const float height = between(-2, 2);
        const float radius = between(2, 8);
        for (int step = 0; step < pathBlocks; ++step) {
            const float swing = 0.02F * static_cast<float>(std::min(step, pathBlocks - step));
            crowd.path[step].push_back({(radius + swing) * std::sin(azimuth + swing), height,
                                        (radius + swing) * std::cos(azimuth + swing)});
        }
    }
    return crowd;
}

// Nanoseconds for each voice and frame, of two players that take turns.
std::vector<double> race(Player& first, Player& second, int voices) {
    constexpr int voiceBlocksInARound = 40'000;
    const int blocks = voiceBlocksInARound / voices;
    const auto playing = [](Player& player, int count) -> std::function<void()> {
        return [&player, count] {
            for (int i = 1; i < count; ++i) player.playBlock();
            if (!(std::ranges::max(player.playBlock()) > 1e-3F))
                throw std::runtime_error("a player is silent");
        };
    };
    // Each turn starts with a run that doesn't count, to refill the cache that the other player took.
    const std::vector<double> seconds =
        bestSeconds(std::array{playing(first, blocks / 2), playing(first, blocks),
                               playing(second, blocks / 2), playing(second, blocks)});
    const double scale = 1e9 / blocks / voices / block;
    return {seconds[1] * scale, seconds[3] * scale};
}

void printOpenAlHeading() {
    std::printf("  %-34s %7s %9s %14s %8s\n", "ns per voice per frame", "voices", "cued",
                ("OpenAL " + openAlVersion()).c_str(), "faster");
}

void againstOpenAl(const char* label, int voices, Crowd::Style style) {
    if (!wanted(label + (' ' + std::to_string(voices)))) return;
    const Crowd crowd = makeCrowd(voices, style);
    const std::vector<double> ns = race(*enginePlayer(crowd), *openAlPlayer(crowd), voices);
    std::printf("  %-34s %7d %9.2f %14.2f %7.1fx\n", label, voices, ns[0], ns[1], ns[1] / ns[0]);
}

void againstPlain(const char* label, Crowd::Style style) {
    if (!wanted(label)) return;
    constexpr int voices = 2048;
    const Crowd crowd = makeCrowd(voices, style);
    const Crowd plain = makeCrowd(voices, {.hrtf = style.hrtf, .moving = style.moving});
    const std::vector<double> ns = race(*enginePlayer(crowd), *enginePlayer(plain), voices);
    std::printf("  %-34s %7d %9.2f %14.2f %7.1fx\n", label, voices, ns[0], ns[1], ns[0] / ns[1]);
}

void runHrtf() {
    printOpenAlHeading();
    for (const int voices : {2048, 1000, 256, 16})
        againstOpenAl("moving", voices, {.hrtf = true, .moving = true});
    againstOpenAl("still", 2048, {.hrtf = true});
    againstOpenAl("moving and pitched", 2048, {.hrtf = true, .moving = true, .pitched = true});
    if (dsp::vectorsInUse() != "avx512") return;
    dsp::capVectors("avx2");
    againstOpenAl("moving, held to AVX2", 2048, {.hrtf = true, .moving = true});
    dsp::capVectors("avx512");
}

void runPan() {
    printOpenAlHeading();
    againstOpenAl("still", 2048, {});
    againstOpenAl("moving", 2048, {.moving = true});
    againstOpenAl("pitched", 2048, {.pitched = true});
}

void runExtras() {
    std::printf("  %-34s %7s %9s %14s %8s\n", "ns per voice per frame", "voices", "with", "plain file",
                "cost");
    againstPlain("synthesized, panned", {.synthesized = true});
    againstPlain("synthesized, moving HRTF", {.hrtf = true, .moving = true, .synthesized = true});
    againstPlain("lowpass and reverb, moving HRTF",
                 {.hrtf = true, .moving = true, .filteredAndReverberant = true});
}

const Scene hrtfScene("hrtf", "binaural voices, beside OpenAL Soft", runHrtf);
const Scene panScene("pan", "stereo panning, beside OpenAL Soft", runPan);
const Scene extrasScene("voice-extras", "what synthesis and effects add to a voice", runExtras);

}  // namespace
}  // namespace cued::bench
