// Plays a cue to its end.
#include <iostream>

#include <cued/client.hpp>

int main() {
    cued::Client audio{{.daemon = cued::DaemonUse::own}};
    audio.define("coin", {.freq = 880, .durationMs = 600});
    while (!audio.unlocked()) audio.sync();
    for (const cued::Voice coin = audio.start("coin"); coin.playing();) audio.sync();
    std::cout << "played\n";
}
