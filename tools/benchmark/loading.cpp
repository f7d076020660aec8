#include <SDL.h>
#include <SDL_mixer.h>

#include <sndfile.hh>

#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <stdexcept>

#include "server/assets/library.hpp"
#include "tools/benchmark/scene.hpp"

namespace cued::bench {
namespace {

constexpr int loadingRate = 48000;
constexpr int effectCount = 1000;

struct EffectKind {
    const char* name;
    int format;
    int rate;
    int channels;
};

constexpr int wav16 = SF_FORMAT_WAV | int{SF_FORMAT_PCM_16};
constexpr std::array effectKinds{
    EffectKind{"WAV, 44.1 kHz mono", wav16, 44100, 1},
    EffectKind{"WAV, 48 kHz mono", wav16, 48000, 1},
    EffectKind{"WAV, 48 kHz stereo", wav16, 48000, 2},
    EffectKind{"Vorbis, 44.1 kHz mono", SF_FORMAT_OGG | int{SF_FORMAT_VORBIS}, 44100, 1},
};

// Decaying bursts of 0.05 to 0.45 seconds, all different, in a folder that goes with them.
class Effects {
public:
    explicit Effects(const EffectKind& kind)
        : folder_(std::filesystem::temp_directory_path() / "cued-bench-XXXXXX") {
        if (mkdtemp(folder_.data()) == nullptr) throw std::runtime_error("cannot create " + folder_);
        std::minstd_rand random(1);
        std::uniform_real_distribution<float> noise(-0.5F, 0.5F);
        for (int effect = 0; effect < effectCount; ++effect) {
            const int frames = kind.rate * (50 + effect % 400) / 1000;
            std::vector<float> samples(static_cast<std::size_t>(frames) * kind.channels);
            float gain = 1;
            for (float& sample : samples) sample = noise(random) * (gain *= 0.9999F);
            paths_.push_back(folder_ + "/" + std::to_string(effect));
            SndfileHandle(paths_.back(), SFM_WRITE, kind.format, kind.channels, kind.rate)
                .write(samples.data(), std::ssize(samples));
        }
    }
    ~Effects() {
        std::error_code ignored;
        std::filesystem::remove_all(folder_, ignored);
    }

    const std::vector<std::string>& paths() const { return paths_; }

private:
    std::string folder_;
    std::vector<std::string> paths_;
};

// Both return the frames that they loaded, at the output rate.
double loadWithCued(const Effects& effects) {
    assets::Library library(loadingRate, assets::Pace::live, SIZE_MAX / 2);
    std::vector<assets::Asset> held;
    double frames = 0;
    for (const std::string& path : effects.paths()) {
        held.push_back(library.load({std::filesystem::path(path)}));
        frames += static_cast<double>(held.back().sound->frames());
    }
    return frames;
}

double loadWithSdl(const Effects& effects) {
    constexpr double bytesPerFrame = 4;
    std::vector<std::unique_ptr<Mix_Chunk, decltype(&Mix_FreeChunk)>> held;
    double frames = 0;
    for (const std::string& path : effects.paths()) {
        if (!held.emplace_back(Mix_LoadWAV(path.c_str()), Mix_FreeChunk))
            throw std::runtime_error(Mix_GetError());
        frames += held.back()->alen / bytesPerFrame;
    }
    return frames;
}

void runLoading() {
    SDL_SetHintWithPriority(SDL_HINT_AUDIODRIVER, "dummy", SDL_HINT_OVERRIDE);
    if (Mix_OpenAudioDevice(loadingRate, MIX_DEFAULT_FORMAT, 2, 4096, nullptr, 0) != 0) {
        throw std::runtime_error(Mix_GetError());
    }
    std::printf("  %-24s %10s %10s %8s\n", "ms for all", "cued", "SDL_mixer", "ratio");
    for (const EffectKind& kind : effectKinds) {
        const Effects effects(kind);
        double ours = 0;
        double theirs = 0;
        const std::array<std::function<void()>, 2> contenders{[&] { ours = loadWithCued(effects); },
                                                              [&] { theirs = loadWithSdl(effects); }};
        const std::vector<double> seconds = bestSeconds(contenders);
        if (std::abs(ours / theirs - 1) > 0.01) throw std::runtime_error("the two loaded different lengths");
        std::printf("  %-24s %10.1f %10.1f %7.2fx\n", kind.name, seconds[0] * 1000, seconds[1] * 1000,
                    seconds[1] / seconds[0]);
    }
    Mix_CloseAudio();
    SDL_Quit();
}

const Scene loadingScene("loading", "1,000 short effects, beside SDL_mixer's Mix_LoadWAV", runLoading);

}  // namespace
}  // namespace cued::bench
