#pragma once

#include <functional>
#include <span>
#include <string_view>
#include <vector>

namespace cued::bench {

// To add a scene, define one of these at file scope and list the file in meson.build.
// `run` prints its own figures, and throws if what it measured was not the real work.
struct Scene {
    Scene(std::string_view sceneName, std::string_view sceneSummary, void (*runScene)()) noexcept;

    // In order of name.
    static std::vector<const Scene*>& all();

    std::string_view name;
    std::string_view summary;
    void (*run)();
};

// Only rows whose label holds this are run, so that a profile shows one thing.
inline std::string_view rowFilter;
inline bool wanted(std::string_view label) {
    return label.find(rowFilter) != std::string_view::npos;
}

// The calling thread's CPU time.
double cpuSecondsOf(const std::function<void()>& work);

// Runs the contenders in turn, seven times over, and returns each one's least CPU time.
std::vector<double> bestSeconds(std::span<const std::function<void()>> contenders);

}  // namespace cued::bench
