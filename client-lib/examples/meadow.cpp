// A 2D world on <cued/ecs.hpp>: the player walks right, past a hive and then a windmill.
#include <iostream>
#include <thread>

#include <cued/ecs.hpp>

int main() try {
    using namespace std::chrono_literals;
    constexpr int ticks = 120;
    constexpr auto tickLength = 16ms;

    cued::Client audio;
    audio.define("hive", {.wave = cued::Wave::sawtooth, .freq = 220, .durationMs = 1000});
    audio.define("windmill", {.wave = cued::Wave::triangle, .freq = 110, .durationMs = 1000});
    audio.define("step", {.freq = 160, .freqTo = 60, .durationMs = 90});
    auto played = audio.on<cued::CuePlayed>(
        [](const cued::CuePlayed& e) { std::cout << e.t << " ms: " << e.cue << '\n'; });

    // Any range of (entity, component) pairs will do, such as a view of your own ECS.
    std::map<int, cued::AudioSource> world{
        {1, {.clipId = "hive", .loop = true, .spatial = {{.x = 120, .y = 20}}}},
        {2, {.clipId = "windmill", .loop = true, .spatial = {{.x = 360, .y = -30}}}},
    };
    cued::Vec2 player;
    cued::ClientProvider provider{audio};
    cued::AudioQueue queue;
    cued::AudioSystem<int> system{
        provider,
        queue,
        {.getListener = [&] { return player; }, .spatialDefaults = {.refDistance = 40, .maxDistance = 200}}};

    for (int tick = 0; tick < ticks; ++tick) {
        audio.poll();
        {
            const auto frame = audio.frame(cued::Duration{tick * tickLength}.count());
            player.x += 4;
            if (tick % 20 == 0) queue.play("step");
            if (player.x > 300) world.erase(1);
            system.update(world);
        }
        std::this_thread::sleep_for(tickLength);
    }
    audio.sync();
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
