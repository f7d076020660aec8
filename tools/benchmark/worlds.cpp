#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <fstream>
#include <numbers>
#include <numeric>
#include <random>

#include "tools/benchmark/driver.hpp"
#include "tools/benchmark/scene.hpp"

namespace cued::bench {
namespace {

constexpr double blockSeconds = double{block} / rate;
constexpr int blocksPerSecond = rate / block;
constexpr double earshotMetres = 50;
constexpr double loopsInEarshot = 500;
constexpr double walkMetresPerSecond = 5;

double residentBytes() {
    malloc_trim(0);
    double allPages = 0;
    double residentPages = 0;
    std::ifstream("/proc/self/statm") >> allPages >> residentPages;
    return residentPages * static_cast<double>(sysconf(_SC_PAGESIZE));
}

// Over a square around the origin. Returns its side.
double scatterLoops(Driver& driver, int loops) {
    const double side = earshotMetres * std::sqrt(std::numbers::pi * loops / loopsInEarshot);
    std::mt19937 random(loops);
    std::uniform_real_distribution place(-side / 2, side / 2);
    driver.send(R"({"op":"configure","spatial":{"cull":true,"maxDistance":)", earshotMetres, "}}");
    for (int voice = 1; voice <= loops; ++voice) {
        driver.send(R"({"op":"play","loop":true,"voice":)", voice, R"(,"cue":"clip)", voice % clipCount,
                    R"(","offsetMs":)", random() % 2000, R"(,"at":[)", place(random), ",0,", place(random),
                    "]}");
        if (voice % 500 == 0) driver.step();
    }
    return side;
}

// The share of each block's time that the audio thread takes, while the listener walks along x.
std::vector<double> walk(Driver& driver, double z, int seconds) {
    std::vector<double> loads(static_cast<std::size_t>(seconds) * blocksPerSecond);
    double x = 0;
    for (double& load : loads) {
        x += walkMetresPerSecond * blockSeconds;
        driver.send(R"({"op":"listener","at":[)", x, ",1.7,", z, "]}");
        load = driver.timedStep() / blockSeconds;
    }
    return loads;
}

void measureWorld(int loops) {
    Driver driver;
    driver.registerClips();
    driver.step();
    const double bytesBefore = residentBytes();
    const double side = scatterLoops(driver, loops);
    for (int i = 0; i < blocksPerSecond; ++i) driver.step();
    const double bytes = residentBytes() - bytesBefore;

    const std::vector<double> walking = walk(driver, 0, 10);
    const double audible = driver.stat("audible");
    const double suspended = driver.stat("suspendedLoops");
    const std::vector<double> teleported = walk(driver, side / 2 - earshotMetres, 1);
    std::printf("  %7d %8.0f %10.0f %9.1f%% %11.1f%% %14.1f%% %13.0f\n", loops, audible, suspended,
                100 * std::reduce(walking.begin(), walking.end()) / static_cast<double>(walking.size()),
                100 * std::ranges::max(walking), 100 * std::ranges::max(teleported), bytes / loops);
}

void runWorlds() {
    std::printf("  %7s %8s %10s %10s %12s %15s %13s\n", "loops", "audible", "suspended", "mean load",
                "worst block", "after teleport", "bytes a loop");
    for (const int loops : {5'000, 50'000}) measureWorld(loops);
}

const Scene worldsScene("worlds", "a walk through a map of culled loops", runWorlds);

}  // namespace
}  // namespace cued::bench
