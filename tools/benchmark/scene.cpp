#include "tools/benchmark/scene.hpp"

#include <algorithm>
#include <ctime>
#include <limits>

namespace cued::bench {
namespace {

double cpuSeconds() {
    timespec now{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) * 1e-9;
}

}  // namespace

Scene::Scene(std::string_view sceneName, std::string_view sceneSummary, void (*runScene)()) noexcept
    : name(sceneName), summary(sceneSummary), run(runScene) {
    all().insert(std::ranges::upper_bound(all(), name, {}, &Scene::name), this);
}

std::vector<const Scene*>& Scene::all() {
    static std::vector<const Scene*> scenes;
    return scenes;
}

double cpuSecondsOf(const std::function<void()>& work) {
    const double start = cpuSeconds();
    work();
    return cpuSeconds() - start;
}

std::vector<double> bestSeconds(std::span<const std::function<void()>> contenders) {
    constexpr int rounds = 7;
    std::vector<double> best(contenders.size(), std::numeric_limits<double>::infinity());
    for (int round = 0; round < rounds; ++round) {
        for (std::size_t i = 0; i < best.size(); ++i)
            best[i] = std::min(best[i], cpuSecondsOf(contenders[i]));
    }
    return best;
}

}  // namespace cued::bench
