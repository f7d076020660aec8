#pragma once

#include <array>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace cued::bench {

// What cued and its peer are both asked to play: looping mono voices around the listener.
struct Crowd {
    struct Style {
        bool hrtf = false;
        bool moving = false;
        bool pitched = false;
        bool synthesized = false;  // this and the next are for cued alone
        bool filteredAndReverberant = false;
    };
    struct Voice {
        int clip;
        int offsetFrames;
        float speed;
    };
    using Position = std::array<float, 3>;

    static constexpr float volume = 0.25F;

    Style style;
    std::vector<Voice> voices;
    // Every voice's position, for each block of a path that repeats.
    std::vector<std::vector<Position>> path;
};

class Player {
public:
    virtual ~Player() = default;

    // Gives each voice its next position, if the crowd moves, and mixes one block.
    virtual std::span<const float> playBlock() = 0;
};

// The crowd must outlive its players.
std::unique_ptr<Player> enginePlayer(const Crowd& crowd);
std::unique_ptr<Player> openAlPlayer(const Crowd& crowd);
std::string openAlVersion();

}  // namespace cued::bench
