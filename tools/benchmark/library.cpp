// libcued, against a private daemon with the null output.
#include <AL/al.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <thread>

#include <cued/client.hpp>

#include "tools/benchmark/driver.hpp"
#include "tools/benchmark/live_daemon.hpp"
#include "tools/benchmark/player.hpp"
#include "tools/benchmark/scene.hpp"

namespace cued::bench {
namespace {

constexpr int callsPerFrame = 1000;

// A game whose stage has the benchmark's clips. A refusal throws from poll().
struct BenchGame {
    BenchGame()
        : audio{daemon.clientOptions()},
          onError{audio.onError([](const Error& error) { throw Error{error}; })} {
        for (int number = 0; number < clipCount; ++number) {
            audio.registerSound("clip" + std::to_string(number), Buffer::ofSamples(clip(number), rate)).get();
        }
    }

    std::vector<Voice> startLoops(int count) {
        std::vector<Voice> voices;
        voices.reserve(static_cast<std::size_t>(count));
        for (int i = 0; i < count; ++i) {
            voices.push_back(audio.start(
                "clip" + std::to_string(i % clipCount),
                {.at = {1, 0, 0}, .loop = true, .volume = Crowd::volume, .offsetMs = i * 37 % 2000 * 1.0}));
        }
        audio.sync();
        return voices;
    }

    LiveDaemon daemon;
    Client audio;
    Subscription onError;
};

// The median, over 201 rounds, of the nanoseconds that one of `count` calls takes.
template <class Round>
double nanosecondsEach(int count, Round round) {
    std::vector<double> seconds(201);
    std::ranges::generate(seconds, round);
    std::ranges::sort(seconds);
    return seconds[seconds.size() / 2] / count * 1e9;
}

template <class Call>
double secondsOfCalls(int count, Call call) {
    const auto start = WallClock::now();
    for (int i = 0; i < count; ++i) call(i);
    return std::chrono::duration<double>{WallClock::now() - start}.count();
}

// Each round is one frame, which the daemon takes before the next begins.
template <class Call>
void reportCall(Client& audio, const char* name, Call call) {
    const double each = nanosecondsEach(callsPerFrame, [&] {
        audio.clockMs().get();
        audio.poll();
        const auto frame = audio.frame();
        return secondsOfCalls(callsPerFrame, call);
    });
    std::printf("  %-32s %8.1f ns\n", name, each);
}

void reportOpenAlCall() {
    const Crowd crowd{.style = {.hrtf = true},
                      .voices = std::vector<Crowd::Voice>(callsPerFrame, {0, 0, 1}),
                      .path = {std::vector<Crowd::Position>(callsPerFrame)}};
    const auto player = openAlPlayer(crowd);
    // OpenAL numbers a new context's sources from 1.
    const auto move = [](int i) {
        alSource3f(static_cast<ALuint>(i + 1), AL_POSITION, static_cast<float>(i), 0, -1);
    };
    const double each = nanosecondsEach(callsPerFrame, [&] { return secondsOfCalls(callsPerFrame, move); });
    if (alGetError() != AL_NO_ERROR) throw std::runtime_error("OpenAL refused the moves");
    std::printf("  %-32s %8.1f ns\n", "OpenAL Soft's alSource3f", each);
}

void runCalls() {
    BenchGame game;
    Client& audio = game.audio;
    audio.muteAll();
    const std::vector<Voice> voices = game.startLoops(callsPerFrame);
    reportCall(audio, "play, positioned", [&](int i) { audio.play("clip7", {.at = {i * 0.5, 0, -1}}); });
    reportCall(audio, "setPosition",
               [&](int i) { voices[static_cast<std::size_t>(i)].setPosition({i * 0.5, 0, -1}); });
    reportCall(audio, "setVolume", [&](int i) { voices[static_cast<std::size_t>(i)].setVolume(0.5); });
    reportOpenAlCall();
    audio.destroy();
    const double ask =
        nanosecondsEach(1, [&] { return secondsOfCalls(1, [&](int) { audio.clockMs().get(); }); });
    std::printf("  %-32s %8.1f us\n", "a future's round trip", ask / 1000);
}

void measureLive(int count) {
    constexpr int frames = 300;
    BenchGame game;
    Client& audio = game.audio;
    audio.configure({.voiceBudget = count});
    const std::vector<Voice> voices = game.startLoops(count);
    std::this_thread::sleep_for(std::chrono::milliseconds{500});
    const Stats before = audio.stats().get();
    double callSeconds = 0;
    auto due = WallClock::now();
    for (int number = 0; number < frames; ++number) {
        std::this_thread::sleep_until(due += frameLength);
        audio.poll();
        const auto frame = audio.frame(number);
        callSeconds += secondsOfCalls(count, [&](int i) {
            const float angle = static_cast<float>(i) + static_cast<float>(number) / 30;
            voices[static_cast<std::size_t>(i)].setPosition(
                {4 * std::cos(angle), i % 5 - 2.0, 4 * std::sin(angle)});
        });
    }
    const Stats after = audio.stats().get();
    if (after.audible != count) throw std::runtime_error("not every voice was mixed");
    std::printf("  %7d %9.0f%% %10lld %19.0f\n", count, 100 * after.load,
                static_cast<long long>(after.underruns - before.underruns), callSeconds / frames * 1e6);
}

void runLive() {
    std::printf("  %7s %10s %10s %19s\n", "voices", "load", "underruns", "game's us a frame");
    for (const int count : {1000, 5000}) measureLive(count);
}

void runRegister() {
    BenchGame game;
    Client& audio = game.audio;
    const std::vector<Voice> voices = game.startLoops(100);
    const Buffer buffer = Buffer::ofSamples(std::vector<float>(25'000'000, 0.25F), rate, 2);
    const Stats before = audio.stats().get();
    const auto start = WallClock::now();
    Pending upload;
    double slowest = secondsOfCalls(1, [&](int) { upload = audio.registerSound("big", buffer); });
    while (!upload.waitFor(Duration{16})) {
        slowest = std::max(slowest, secondsOfCalls(1, [&](int) {
                               audio.poll();
                               const auto frame = audio.frame();
                               for (const Voice& voice : voices) voice.setPosition({2, 0, 0});
                           }));
    }
    upload.get();
    const double elapsedMs = Duration{WallClock::now() - start}.count();
    std::printf("  playable after %.0f ms, with %lld underruns; the slowest frame's calls took %.0f us\n",
                elapsedMs, static_cast<long long>(audio.stats().get().underruns - before.underruns),
                slowest * 1e6);
}

const Scene registerScene("register", "100 MB from the game's memory, while 100 voices play", runRegister);
const Scene callsScene("calls", "what a libcued call costs the game's thread, inside a frame", runCalls);
const Scene liveScene("live", "HRTF voices in a real daemon, each moved at 60 Hz through libcued", runLive);

}  // namespace
}  // namespace cued::bench
