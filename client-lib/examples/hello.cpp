// Run it twice from a folder that holds assets/theme.ogg: the music carries on.
#include <iostream>

#include <cued/client.hpp>

int main() try {
    cued::Client audio{{.stage = "my-game"}};
    auto played = audio.on<cued::CuePlayed>([](const cued::CuePlayed& e) { std::cout << e.cue << '\n'; });
    audio.define("coin", {.wave = cued::Wave::square, .freq = 880, .freqTo = 1760, .durationMs = 120});
    audio.load("music", "assets/theme.ogg").get();
    audio.loop("music");
    audio.play("coin", {.at = cued::Vec3{3, 0, -1}});
    audio.sync();  // a game calls audio.poll() once a frame instead
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
