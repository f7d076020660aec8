#include <algorithm>
#include <cstdio>
#include <fstream>
#include <string>

#include "server/dsp/vectors.hpp"
#include "tools/benchmark/scene.hpp"

namespace {

using cued::bench::Scene;

void listScenes(std::FILE* to) {
    std::fputs("usage: tools/bench [--row=TEXT] [SCENE...]\n\n", to);
    for (const Scene* scene : Scene::all()) {
        std::fprintf(to, "  %-12s %s\n", std::string(scene->name).c_str(),
                     std::string(scene->summary).c_str());
    }
}

std::string processorName() {
    std::ifstream info("/proc/cpuinfo");
    for (std::string line; std::getline(info, line);) {
        if (line.starts_with("model name")) return line.substr(line.find(':') + 2);
    }
    return "unknown processor";
}

void runScenes(const std::vector<const Scene*>& scenes) {
    std::printf("cued %s on %s, with %s\n", CUED_VERSION, processorName().c_str(),
                std::string(cued::dsp::vectorsInUse()).c_str());
    for (const Scene* scene : scenes) {
        std::printf("\n%s: %s\n", std::string(scene->name).c_str(), std::string(scene->summary).c_str());
        scene->run();
    }
}

}  // namespace

int main(int argc, char** argv) try {
    std::setvbuf(stdout, nullptr, _IOLBF, 0);
    std::vector<const Scene*> chosen;
    for (const std::string_view name : std::span(argv, argc).subspan(1)) {
        if (name == "--list" || name == "--help") {
            listScenes(stdout);
            return 0;
        }
        if (constexpr std::string_view flag = "--row="; name.starts_with(flag)) {
            cued::bench::rowFilter = name.substr(flag.size());
            continue;
        }
        const auto scene = std::ranges::find(Scene::all(), name, &Scene::name);
        if (scene == Scene::all().end()) {
            std::fprintf(stderr, "there is no scene named \"%s\"\n", std::string(name).c_str());
            listScenes(stderr);
            return 2;
        }
        chosen.push_back(*scene);
    }
    runScenes(chosen.empty() ? Scene::all() : chosen);
} catch (const std::exception& error) {
    std::fprintf(stderr, "the benchmark failed: %s\n", error.what());
    return 1;
}
