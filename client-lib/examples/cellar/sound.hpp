#pragma once

#include <cued/client.hpp>

#include "world.hpp"

// All of the game's audio code. It says what happens, and data/sounds.json says how that sounds.
namespace cellar {

class Sound {
public:
    Sound(cued::ClientOptions options, const World& world) : audio_{std::move(options)} {
        audio_.loadBank("sounds.json").get();
        placeListener(world);
        enterLevel(world);
    }

    void update(const World& world, const News& news, double timeMs) {
        audio_.poll();
        // Until the end of the scope, calls are gathered, and then heard together.
        const auto frame = audio_.frame(timeMs);
        placeListener(world);
        if (news.changedLevel || news.caught) enterLevel(world);
        for (std::size_t i = 0; i < enemies_.size(); ++i)
            enemies_[i].setPosition(onFloor(world.enemies[i].at));
        if (news.stepped) audio_.play("step");
        if (news.tookGem) audio_.play(world.gemsLeft() > 0 ? "gem" : "victory");
        if (news.caught) audio_.play("caught");
        if (news.changedLevel) audio_.play("stairs");
    }

    // The bank's snapshot ducks the music and holds the world's sounds, and leaves the menu's own alone.
    void setPaused(bool paused) {
        audio_.setSnapshot("menu", paused ? 1 : 0);
        audio_.play("menu");
    }

    void fadeOut() {
        level_ = cued::Level{audio_};
        audio_.fadeOut({.cue = "theme"}, std::chrono::milliseconds{300}).wait();
    }

private:
    // The listener faces -z, which is up the screen.
    static cued::Vec3 onFloor(Spot spot) { return {spot.x, 0, spot.y}; }

    void placeListener(const World& world) { audio_.setListener({.at = onFloor(world.player)}); }

    void enterLevel(const World& world) {
        // The old level's voices end with it. A named loop does not, and looping it again changes nothing.
        level_ = cued::Level{audio_};
        audio_.loop("theme");
        enemies_.clear();
        for (const Enemy& enemy : world.enemies) {
            const char* cue = enemy.kind == Enemy::Kind::wasp ? "wasp" : "ghost";
            enemies_.push_back(level_.start(cue, {.at = onFloor(enemy.at), .loop = true, .fadeInMs = 200}));
        }
    }

    cued::Client audio_;
    cued::Level level_{audio_};
    std::vector<cued::Voice> enemies_;
};

}  // namespace cellar
