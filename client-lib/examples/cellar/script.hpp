#pragma once

#include <SDL.h>

#include <fstream>
#include <map>
#include <sstream>
#include <stdexcept>

namespace cellar {

// Stands in for a player. Each line of its file holds a key for a while: FROM_MS TO_MS KEY.
class Script {
public:
    explicit Script(const std::string& path) {
        std::ifstream file{path};
        if (!file) throw std::runtime_error{"cannot read " + path};
        for (std::string line; std::getline(file >> std::ws, line);) {
            if (!line.starts_with('#')) add(line);
        }
    }

    // Posts the key events that are due. After the last, it ends the game.
    void play(double timeMs) {
        if (events_.empty()) events_.emplace(timeMs, SDL_Event{SDL_QUIT});
        while (!events_.empty() && events_.begin()->first <= timeMs)
            SDL_PushEvent(&events_.extract(events_.begin()).mapped());
    }

private:
    void add(const std::string& line) {
        double fromMs = 0;
        double toMs = 0;
        std::string name;
        std::istringstream{line} >> fromMs >> toMs >> name;
        const SDL_Scancode key = SDL_GetScancodeFromName(name.c_str());
        if (key == SDL_SCANCODE_UNKNOWN) throw std::runtime_error{"expected FROM_MS TO_MS KEY: " + line};
        events_.emplace(fromMs, SDL_Event{.key = {.type = SDL_KEYDOWN, .keysym = {key}}});
        events_.emplace(toMs, SDL_Event{.key = {.type = SDL_KEYUP, .keysym = {key}}});
    }

    std::multimap<double, SDL_Event> events_;
};

}  // namespace cellar
