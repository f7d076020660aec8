#include "tools/benchmark/games.hpp"

#include <sndfile.hh>

#include <array>
#include <cmath>
#include <fstream>
#include <thread>

#include "tools/benchmark/driver.hpp"
#include "tools/benchmark/live_daemon.hpp"

namespace cued::bench {
namespace {

using World = Game::World;

constexpr int gameFrames = 30;
constexpr int streamCount = 64;
constexpr double quiet = 0.02;

std::string numbered(std::string_view prefix, int number) {
    return std::string{prefix} + std::to_string(number);
}

Vec3 around(int number, int frame = 0) {
    const double angle = number + frame / 30.0;
    return {4 * std::cos(angle), number % 5 - 2.0, 4 * std::sin(angle)};
}

// This frame's share of `count` things that are spread over the whole game.
void shareOut(int count, int frame, const std::function<void(int number)>& each) {
    for (int number = count * frame / gameFrames; number < count * (frame + 1) / gameFrames; ++number)
        each(number);
}

void playOneShots(const World& world) {
    world.run([&](int frame) {
        shareOut(world.size / 2, frame, [&](int i) { world.audio.play("blip", {.at = around(i)}); });
    });
}

void playStolen(const World& world) {
    world.audio.load("shot", "clip.wav",
                     {.volume = quiet, .maxInstances = world.size / 10, .steal = Steal::quietest});
    world.audio.sync();
    world.run([&](int frame) {
        shareOut(world.size / 2, frame, [&](int i) { world.audio.start("shot", {.at = around(i)}); });
    });
}

void playEachCue(const World& world) {
    world.run([&](int frame) {
        shareOut(world.size, frame, [&](int i) { world.audio.play(numbered("cue", i)); });
    });
}

void playDefinedCues(const World& world) {
    for (int i = 0; i < world.size; ++i)
        world.audio.define(
            numbered("cue", i),
            {.wave = static_cast<Wave>(i % 4), .freq = 100.0 + i % 2000, .durationMs = 20, .gain = quiet});
    world.audio.sync();
    playEachCue(world);
}

void playLoadedCues(const World& world) {
    Level level{world.audio};
    for (int i = 0; i < world.size; ++i) level.load(numbered("cue", i), "blip.wav");
    level.wait();
    world.audio.sync();
    playEachCue(world);
}

void playBank(const World& world) {
    std::ofstream bank{world.folder / "bank.json"};
    bank << R"({"version":1,"cues":{)";
    for (int i = 0; i < world.size; ++i)
        bank << (i > 0 ? "," : "") << "\"cue" << i << R"(":{"file":"blip.wav"})";
    bank << "}}" << std::flush;
    world.audio.loadBank("bank.json").get();
    world.audio.sync();
    playEachCue(world);
}

void playNamedLoops(const World& world) {
    for (int i = 0; i < world.size; ++i) {
        world.audio.define(numbered("hum", i), {.freq = 100.0 + i, .durationMs = 20, .gain = quiet});
        world.audio.loop(numbered("hum", i), {.at = around(i)});
    }
    world.run([&](int frame) {
        for (int i = 0; i < world.size; ++i) world.audio.place(numbered("hum", i), around(i, frame));
    });
}

std::string channelName(int number) {
    return numbered("group", number % 10) + numbered("/", number);
}

void startOnChannels(const World& world) {
    for (int i = 0; i < world.size; ++i) world.audio.start("clip", {.loop = true, .channel = channelName(i)});
}

void playChannels(const World& world) {
    startOnChannels(world);
    world.run([&](int frame) {
        for (int i = 0; i < world.size; ++i) {
            if (frame < 20) world.audio.setChannelVolume(channelName(i), 0.5 + frame / 100.0);
            if (frame == 20) world.audio.fadeOut({.channel = channelName(i)}, Duration{50});
        }
    });
}

void playSnapshots(const World& world) {
    Settings settings{.ducking = std::vector<Duck>{{"group0", "group1"}}, .snapshots = {{"under", {}}}};
    for (int i = 0; i < world.size; ++i)
        settings.snapshots[0].second.emplace_back(channelName(i),
                                                  SnapshotChannel{.volume = 0.5, .lowpassHz = 800});
    world.audio.configure(settings);
    startOnChannels(world);
    world.run([&](int frame) { world.audio.setSnapshot("under", frame / 30.0); });
}

void playStreams(const World& world) {
    Level level{world.audio};
    for (int i = 0; i < world.size; ++i)
        level.load(numbered("track", i), numbered("track", i), {.volume = quiet, .stream = true});
    level.wait();
    world.audio.sync();
    for (int i = 0; i < world.size; ++i) world.audio.loop(numbered("track", i), {.offsetMs = 1000.0 + i});
    world.run([](int) {});
}

void playFades(const World& world) {
    const std::vector<Voice> voices = world.startLoops();
    world.run([&](int frame) {
        if (frame % 5 != 0) return;
        for (const Voice& voice : voices)
            voice.fadeTo(quiet * (1 + frame % 2), Duration{70}, Ease::inOutSine);
    });
}

void playEffects(const World& world) {
    world.audio.configure({.reverb = ReverbSettings{ReverbPreset::hall}, .airAbsorption = 1});
    const std::vector<Voice> voices = world.startLoops({.velocity = {3, 0, 0}, .reverb = 0.3});
    world.run([&](int frame) {
        for (int i = 0; i < world.size; ++i)
            voices[i].setPosition(around(i, frame)).setOcclusion((i + frame) % 20 / 20.0);
    });
}

void playSources(const World& world) {
    std::vector<Source> sources(world.size);
    for (int i = 0; i < world.size; ++i) {
        sources[i] = world.audio.addSource({.at = around(i)});
        sources[i].start("clip", {.loop = true});
    }
    world.run([&](int frame) {
        for (int i = 0; i < world.size; ++i) {
            sources[i].setPosition(around(i, frame));
            if (frame == 20) sources[i].fadeTo(0, Duration{1000});
            if (frame == 25) sources[i].remove();
        }
    });
}

void playNodes(const World& world) {
    NodeOptions options;
    for (int i = 0; i < world.size; ++i) options.rows.push_back({around(i).x, 0, around(i).z, i % 30 * 1.0});
    world.audio.addNode("swarm", "clip", options);
    world.run([&](int frame) {
        world.audio.setSlice({.at = {{0, 0, 0, frame * 1.0}}, .tolerance = {{0, 0, 0, 1}}});
    });
}

void playShared(const World& world) {
    std::vector<Request> owners(world.size);
    world.run([&](int frame) {
        for (Request& owner : owners) {
            if (frame == 0) owner = world.audio.requestOnce("clip");
            if (frame == 20) owner.release();
        }
    });
}

constexpr std::array allGames{
    Game{"one-shots a second", 10'000, playOneShots},
    Game{"steals a second", 10'000, playStolen},
    Game{"cues defined", 10'000, playDefinedCues},
    Game{"cues loaded", 10'000, playLoadedCues},
    Game{"cues in a bank", 10'000, playBank},
    Game{"named loops, placed", 1000, playNamedLoops},
    Game{"channels, set and faded", 1000, playChannels},
    Game{"channels in a snapshot", 1000, playSnapshots},
    Game{"Vorbis streams", streamCount, playStreams},
    Game{"voices, all fading", 2000, playFades},
    Game{"voices with every effect", 2000, playEffects},
    Game{"sources, moved", 2000, playSources},
    Game{"node rows, sliced", 10'000, playNodes},
    Game{"owners of one voice", 10'000, playShared},
};

}  // namespace

void World::run(const std::function<void(int frame)>& each) const {
    auto due = WallClock::now();
    for (int number = 0; number < gameFrames; ++number) {
        audio.poll();
        {
            const auto frame = audio.frame();
            each(number);
        }
        std::this_thread::sleep_until(due += frameLength);
    }
}

std::vector<Voice> World::startLoops(PlayOptions options) const {
    std::vector<Voice> voices(size);
    options.loop = true;
    for (int i = 0; i < size; ++i) {
        options.at = around(i);
        options.offsetMs = i * 37 % 2000;
        voices[i] = audio.start("clip", options);
    }
    return voices;
}

void Game::playOn(Client& audio, const std::filesystem::path& folder, int size) const {
    audio.configure({.voiceBudget = 4096});
    audio.load("clip", "clip.wav", {.volume = quiet});
    audio.load("blip", "blip.wav", {.volume = quiet});
    audio.sync();
    play({audio, folder, size});
    audio.sync();
}

std::span<const Game> games() {
    return allGames;
}

void writeGameSounds(const std::filesystem::path& folder) {
    const auto write = [&](const std::string& name, int format, int fileRate, int number, int frames) {
        SndfileHandle(folder / name, SFM_WRITE, format, 1, fileRate).write(clip(number).data(), frames);
    };
    write("clip.wav", SF_FORMAT_WAV | int{SF_FORMAT_FLOAT}, rate, 0, clipFrames);
    write("blip.wav", SF_FORMAT_WAV | int{SF_FORMAT_FLOAT}, rate, 0, rate / 20);
    for (int i = 0; i < streamCount; ++i)
        write(numbered("track", i), SF_FORMAT_OGG | int{SF_FORMAT_VORBIS}, 44100, i, clipFrames);
}

}  // namespace cued::bench
