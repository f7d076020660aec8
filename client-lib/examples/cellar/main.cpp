// Cellar: find the gems on two levels, and keep clear of what you can hear coming. Its audio is in sound.hpp.
#include <cstdio>
#include <filesystem>
#include <set>
#include <thread>

#include "screen.hpp"
#include "script.hpp"
#include "sound.hpp"

namespace cellar {
namespace {

constexpr const char* usage = R"(usage: cellar                      play, with a private daemon
       cellar --shared             play on the user's daemon, where cuectl can tune the game
       cellar --script KEYS LOG    play KEYS with no window or sound card, and record LOG)";

class Game {
public:
    explicit Game(cued::ClientOptions options) : sound_{std::move(options), world_} {}

    // Fixed steps. Before each, `prepare` is given the time, and draws or presses keys.
    template <class Prepare>
    void run(Prepare prepare) {
        const auto start = std::chrono::steady_clock::now();
        for (int frame = 0; running_; ++frame) {
            const cued::Duration time{1000.0 * frame / framesPerSecond};
            std::this_thread::sleep_until(start + time);
            prepare(time.count());
            for (SDL_Event event; SDL_PollEvent(&event) != 0;) handle(event);
            const News news = paused_ ? News{} : world_.update(steering());
            sound_.update(world_, news, time.count());
        }
        sound_.fadeOut();
    }

    void drawOn(Screen& screen) const { screen.draw(world_, paused_); }

private:
    void handle(const SDL_Event& event) {
        if (event.type == SDL_QUIT) running_ = false;
        if (event.type == SDL_KEYDOWN && event.key.repeat == 0) press(event.key.keysym.scancode);
        if (event.type == SDL_KEYUP) held_.erase(event.key.keysym.scancode);
    }

    void press(SDL_Scancode key) {
        held_.insert(key);
        if (key == SDL_SCANCODE_Q && paused_) running_ = false;
        if (key == SDL_SCANCODE_ESCAPE) sound_.setPaused(paused_ = !paused_);
    }

    Spot steering() const {
        const auto held = [&](SDL_Scancode key) { return held_.contains(key) ? 1.0 : 0.0; };
        return {held(SDL_SCANCODE_RIGHT) - held(SDL_SCANCODE_LEFT),
                held(SDL_SCANCODE_DOWN) - held(SDL_SCANCODE_UP)};
    }

    World world_;
    Sound sound_;
    std::set<SDL_Scancode> held_;
    bool paused_ = false;
    bool running_ = true;
};

void play(const std::vector<std::string>& arguments) {
    const auto folder = std::filesystem::read_symlink("/proc/self/exe").parent_path();
    // A private daemon is the `cued` beside the game, or else on PATH. It ends when the game does.
    cued::ClientOptions options{.assetRoot = folder / "data", .daemon = cued::DaemonUse::own};
    if (arguments.size() == 3 && arguments[0] == "--script") {
        Script script{arguments[1]};
        options.daemonArguments = {"--output", "null", "--record", arguments[2]};
        Game{options}.run([&](double timeMs) { script.play(timeMs); });
        return;
    }
    if (arguments.size() == 1 && arguments[0] == "--shared") {
        options.daemon = cued::DaemonUse::shared;
    } else if (!arguments.empty()) {
        throw std::runtime_error{usage};
    }
    Screen screen;
    Game game{options};
    game.run([&](double /*timeMs*/) { game.drawOn(screen); });
}

}  // namespace
}  // namespace cellar

int main(int argc, char** argv) try {
    if (SDL_Init(SDL_INIT_EVENTS) != 0) throw std::runtime_error{SDL_GetError()};
    std::atexit(SDL_Quit);
    cellar::play({argv + 1, argv + argc});
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
