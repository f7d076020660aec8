#include <SDL.h>
#include <SDL_mixer.h>
#include <malloc.h>

#include <sndfile.hh>

#include <array>
#include <climits>
#include <cmath>
#include <cstdio>
#include <random>
#include <stdexcept>

#include "server/assets/library.hpp"
#include "tools/benchmark/scene.hpp"
#include "tools/cli/scratch_folder.hpp"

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
    explicit Effects(const EffectKind& kind) {
        std::minstd_rand random(1);
        std::uniform_real_distribution<float> noise(-0.5F, 0.5F);
        for (int effect = 0; effect < effectCount; ++effect) {
            const int frames = kind.rate * (50 + effect % 400) / 1000;
            std::vector<float> samples(static_cast<std::size_t>(frames) * kind.channels);
            float gain = 1;
            for (float& sample : samples) sample = noise(random) * (gain *= 0.9999F);
            paths_.push_back(folder_.path() / std::to_string(effect));
            SndfileHandle(paths_.back(), SFM_WRITE, kind.format, kind.channels, kind.rate)
                .write(samples.data(), std::ssize(samples));
        }
    }

    const std::vector<std::string>& paths() const { return paths_; }

private:
    cli::ScratchFolder folder_;
    std::vector<std::string> paths_;
};

// Each holds the effects, and counts their frames at the output rate.
struct LoadedByCued {
    explicit LoadedByCued(const Effects& effects) {
        for (const std::string& path : effects.paths()) {
            held.push_back(library.load({std::filesystem::path(path)}));
            frames += static_cast<double>(held.back().sound->frames());
        }
    }

    assets::Library library{loadingRate, assets::Pace::live, SIZE_MAX / 2};
    std::vector<assets::Asset> held;
    double frames = 0;
};

struct LoadedBySdl {
    explicit LoadedBySdl(const Effects& effects) {
        constexpr double bytesPerFrame = 4;
        for (const std::string& path : effects.paths()) {
            if (!held.emplace_back(Mix_LoadWAV(path.c_str()), Mix_FreeChunk))
                throw std::runtime_error(Mix_GetError());
            frames += held.back()->alen / bytesPerFrame;
        }
    }

    std::vector<std::unique_ptr<Mix_Chunk, decltype(&Mix_FreeChunk)>> held;
    double frames = 0;
};

// A process's first load pays for fresh pages. A later one may get back what the allocator has kept.
void raceLoading(const EffectKind& kind, const Effects& effects, bool first) {
    std::optional<LoadedByCued> ours;
    std::optional<LoadedBySdl> theirs;
    const double frames = LoadedBySdl{effects}.frames;
    // glibc keeps freed memory or not by the luck of the heap's layout, so each case is forced.
    mallopt(M_TRIM_THRESHOLD, INT_MAX);
    const auto unload = [&](auto& loaded) {
        if (std::abs(loaded->frames / frames - 1) > 0.01)
            throw std::runtime_error("the two loaded different lengths");
        loaded.reset();
        if (first) malloc_trim(0);
    };
    malloc_trim(0);
    const std::vector<double> seconds = bestSeconds(
        std::array<std::function<void()>, 4>{[&] { ours.emplace(effects); }, [&] { unload(ours); },
                                             [&] { theirs.emplace(effects); }, [&] { unload(theirs); }});
    std::printf("  %-24s %-6s %8.1f %10.1f %7.2fx\n", kind.name, first ? "first" : "again", seconds[0] * 1000,
                seconds[2] * 1000, seconds[2] / seconds[0]);
}

void runLoading() {
    SDL_SetHintWithPriority(SDL_HINT_AUDIODRIVER, "dummy", SDL_HINT_OVERRIDE);
    if (Mix_OpenAudioDevice(loadingRate, MIX_DEFAULT_FORMAT, 2, 4096, nullptr, 0) != 0) {
        throw std::runtime_error(Mix_GetError());
    }
    std::printf("  %-24s %-6s %8s %10s %8s\n", "ms for all", "load", "cued", "SDL_mixer", "ratio");
    for (const EffectKind& kind : effectKinds) {
        if (!wanted(kind.name)) continue;
        const Effects effects(kind);
        for (const bool first : {true, false}) raceLoading(kind, effects, first);
    }
    Mix_CloseAudio();
    SDL_Quit();
}

const Scene loadingScene("loading", "1,000 short effects, beside SDL_mixer's Mix_LoadWAV", runLoading);

}  // namespace
}  // namespace cued::bench
