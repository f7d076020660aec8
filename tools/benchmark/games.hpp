#pragma once

#include <filesystem>
#include <span>

#include <cued/client.hpp>

namespace cued::bench {

// Half a second of a game that leans on one feature.
struct Game {
    // What a game has to work with. It already has the cues "clip" and "blip".
    struct World {
        // Calls `each` in each of 30 frames, at 60 Hz.
        void run(const std::function<void(int frame)>& each) const;
        std::vector<Voice> startLoops(PlayOptions options = {}) const;

        Client& audio;
        const std::filesystem::path& folder;  // the asset root
        int size;
    };

    const char* name;
    int largeSize;
    void (*play)(const World& world);

    void playOn(Client& audio, const std::filesystem::path& folder, int size) const;
};

std::span<const Game> games();

// Writes the sounds that the games load.
void writeGameSounds(const std::filesystem::path& folder);

}  // namespace cued::bench
