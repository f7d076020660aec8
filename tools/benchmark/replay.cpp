// A long log, read from a file and rendered as `cuectl replay` does.
#include <unistd.h>

#include <cmath>
#include <cstdio>
#include <fstream>

#include "protocol/requests.hpp"
#include "server/replay/player.hpp"
#include "server/replay/wav_writer.hpp"
#include "tools/benchmark/scene.hpp"

namespace cued::bench {
namespace {

constexpr int loggedSeconds = 600;
constexpr Id loggedVoices = 64;

// Each voice circles the listener, and is moved 60 times a second.
void writeCirclingLog(const std::filesystem::path& log, bool lineEach) {
    std::ofstream file{log};
    const auto write = [&](replay::Frame frame, const auto& op) {
        std::string line;
        replay::writeLine(line, {.frame = frame}, protocol::View::of(op));
        file << line;
    };
    const auto millimetres = [](double unit) { return std::round(5000 * unit) / 1000; };
    write(0, protocol::Load{"clip", "clip.wav"});
    for (Id voice = 1; voice <= loggedVoices; ++voice)
        write(0,
              protocol::Play{
                  .cue = "clip",
                  .voice = voice,
                  .options = {.at = {1, 0, 0}, .loop = true, .offsetMs = 29.0 * static_cast<double>(voice)}});
    for (replay::Frame frame = 0; frame < replay::Frame{48000} * loggedSeconds; frame += 800) {
        protocol::Move move{.voices = std::vector<Id>{}};
        for (Id voice = 1; voice <= loggedVoices; ++voice) {
            const double angle = static_cast<double>(frame) / 48000 + static_cast<double>(voice);
            const double x = millimetres(std::cos(angle));
            const double z = millimetres(std::sin(angle));
            if (lineEach) write(frame, protocol::Set{{.voice = voice}, {.at = {x, 0, z}}});
            move.voices->push_back(voice);
            move.at.insert(move.at.end(), {x, 0, z});
        }
        if (!lineEach) write(frame, move);
    }
    write(replay::Frame{48000} * loggedSeconds, replay::End{});
}

void writeCirclingClip(const std::filesystem::path& path) {
    std::vector<float> samples(96'000);
    for (std::size_t i = 0; i < samples.size(); ++i)
        samples[i] = 0.05F * std::sin(static_cast<float>(i * i % 100'003));
    replay::WavWriter clip{path, 48000, 1};
    clip.write(samples);
    clip.close();
}

void runLongLog() {
    const auto folder =
        std::filesystem::temp_directory_path() / ("cued-bench-log-" + std::to_string(getpid()));
    std::filesystem::create_directory(folder);
    writeCirclingClip(folder / "clip.wav");
    for (const bool lineEach : {false, true}) {
        writeCirclingLog(folder / "log.jsonl", lineEach);
        const double seconds = cpuSecondsOf([&] {
            if (!replay::play(folder / "log.jsonl", {}, {}).refusals.empty())
                throw std::runtime_error("a line of the log was refused");
        });
        std::printf("  %-28s %5.0f times real time\n",
                    lineEach ? "a set line for each voice" : "one move line for them all",
                    loggedSeconds / seconds);
    }
    std::filesystem::remove_all(folder);
}

const Scene longLogScene("replay", "a ten-minute log of 64 HRTF voices, each moved 60 times a second",
                         runLongLog);

}  // namespace
}  // namespace cued::bench
