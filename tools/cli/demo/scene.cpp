#include "tools/cli/demo/scene.hpp"

#include <cmath>
#include <cued/client.hpp>
#include <numbers>
#include <thread>

#include "tools/cli/interrupt.hpp"
#include "tools/cli/output.hpp"

namespace cued::cli {
namespace {

// The scene is counted in frames, 60 to a second at its usual pace, and 30 to a beat of the music.
constexpr int sceneFrames = 1200;
constexpr int framesPerBeat = 30;
constexpr int framesPerOrbit = 300;

class Game {
public:
    explicit Game(const SceneOptions& options)
        : options_{options},
          audio_{{.stage = "demo",
                  .name = "cuectl demo",
                  .assetRoot = options.theme.parent_path(),
                  .socket = options.socket,
                  .daemon = DaemonUse::existing}},
          events_{audio_.onAnyEvent([this](const std::string& line) { show(line); })} {}

    void run() {
        say("A level loads, and its music loops from a file.");
        loadLevel();
        do {
            playThrough();
        } while (options_.repeats && !interrupted());
        finish();
    }

private:
    void playThrough() {
        const auto start = std::chrono::steady_clock::now();
        for (int frame = 0; frame < sceneFrames && !interrupted(); ++frame) {
            std::this_thread::sleep_until(start + Duration{options_.durationMs * frame / sceneFrames});
            if (!audio_.connected()) throw Error{ErrorCode::noDaemon, "the daemon went away"};
            advanceStory(frame);
            update(frame);
            audio_.poll();
        }
    }

    void advanceStory(int frame) {
        if (frame == 120) say("Effects sound from all round you. Wear headphones.");
        if (frame == 360) launchDrone();
        if (frame == 840) {
            say("The level reloads. Its drone ends with it, and the music does not miss a sample.");
            level_.reset();
            loadLevel();
        }
        if (frame == 960) say("The new level plays on.");
    }

    void update(int frame) {
        const Frame batch = audio_.frame();
        const double angle = 2 * std::numbers::pi * frame / framesPerOrbit;
        drone_.setPosition({1.6 * std::sin(angle), 0.5 * std::sin(angle / 2), -1.6 * std::cos(angle)});
        const int beat = frame / framesPerBeat;
        if (frame % framesPerBeat != 0 || (beat < 4 && !options_.repeats)) return;
        // The golden angle sends each effect somewhere new.
        const Vec3 place{2 * std::sin(2.4 * beat), 0, -2 * std::cos(2.4 * beat)};
        if (beat % 2 == 0) {
            audio_.play("coin", {.at = place, .reverb = 0.25});
        } else if (beat % 4 == 3) {
            audio_.play(beat % 8 == 3 ? "jump" : "laser", {.at = place, .reverb = 0.25});
        }
    }

    void loadLevel() {
        level_.emplace(audio_);
        level_->load("music", options_.theme.filename().string(), {.channel = "music", .volume = 0.6})
            .define("coin",
                    {.wave = Wave::square, .freq = 880, .freqTo = 1760, .durationMs = 450, .gain = 0.35})
            .define("jump",
                    {.wave = Wave::triangle, .freq = 220, .freqTo = 1320, .durationMs = 600, .gain = 0.7})
            .define("laser",
                    {.wave = Wave::sawtooth, .freq = 2640, .freqTo = 110, .durationMs = 500, .gain = 0.45})
            .define("drone", {.wave = Wave::sawtooth, .freq = 110, .durationMs = 1000, .gain = 0.22})
            .wait();
        audio_.loop("music");
    }

    void launchDrone() {
        say("A drone circles your head.");
        drone_ = level_->start(
            "drone", {.at = Vec3{1.5, 0, -0.5}, .loop = true, .fadeInMs = options_.durationMs / 40});
    }

    void finish() {
        say("The music fades.");
        const Duration fade{interrupted() ? 100 : options_.durationMs / 16};
        level_.reset();
        audio_.stop("music", fade);
        audio_.sync();
        std::this_thread::sleep_for(fade);
        audio_.destroy();
        audio_.sync();
    }

    // The library asks for stage:changed to keep its mirror, which is no part of the story.
    void show(std::string_view event) const {
        if (event.find(StageChanged::name) == std::string_view::npos) printEvent(event, options_.json);
    }

    void say(std::string_view line) {
        audio_.sync();
        if (!options_.json) print(line, Style::bold);
    }

    const SceneOptions& options_;
    Client audio_;
    Subscription events_;
    std::optional<Level> level_;
    Voice drone_;
};

}  // namespace

void playScene(const SceneOptions& options) {
    Game{options}.run();
}

}  // namespace cued::cli
