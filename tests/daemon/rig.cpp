#include "tests/daemon/rig.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace cued::test {

bool contains(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

std::string with(std::string_view pattern, std::string_view value) {
    std::string text;
    for (const char& letter : pattern) text += letter == '#' ? value : std::string_view{&letter, 1};
    return text;
}

std::string with(std::string_view pattern, std::int64_t value) {
    return with(pattern, std::to_string(value));
}

double millisecondsSince(Clock::time_point start) {
    return std::chrono::duration<double, std::milli>{Clock::now() - start}.count();
}

int countFromEnvironment(const char* name, int usual) {
    const char* value = std::getenv(name);
    return value != nullptr ? std::stoi(value) : usual;
}

Connection joined(const Daemon& daemon, std::string_view stage) {
    Connection client = daemon.connect();
    client.must(with(R"({"op":"hello","stage":#})", protocol::quote(stage)));
    return client;
}

protocol::Status statusOf(Connection& client) {
    return client.must(R"({"op":"status"})").as<protocol::Status>();
}

Names namesIn(protocol::Json array) {
    Names names;
    for (const protocol::Json name : array) names.emplace_back(name.string());
    std::ranges::sort(names);
    return names;
}

Names cuesOf(Connection& client) {
    return namesIn(client.must(stateOp)["cues"]);
}

Names loopsOf(Connection& client) {
    return namesIn(client.must(stateOp)["looping"]);
}

double clockOf(Connection& client) {
    return client.must(stateOp)["clockMs"].number();
}

void letPlay(Connection& client, double ms) {
    client.must(syncOp);
    const double until = clockOf(client) + ms;
    REQUIRE(eventually([&] { return clockOf(client) >= until; }));
}

Audio replayOf(const Daemon& daemon, const char* log) {
    const Finished replay = run({cuectlProgram, "replay", log, "--wav", "replay.wav"}, daemon.launch());
    REQUIRE_MESSAGE(replay.status == 0, replay.err);
    return readSound(daemon.folder() / "replay.wav");
}

View audible(View samples) {
    const auto frames = framesAbove(samples, 0);
    return frames.empty() ? View{} : samples.subspan(frames.front(), frames.back() - frames.front() + 1);
}

double toneError(View samples, int rate) {
    const double twiceCosine = 2 * std::cos(2 * std::numbers::pi * 100 / rate);
    double worst = 0;
    for (std::size_t frame = 2; frame < samples.size(); ++frame) {
        worst =
            std::max(worst, std::abs(samples[frame] - twiceCosine * samples[frame - 1] + samples[frame - 2]));
    }
    return worst;
}

Footprint footprintOf(pid_t process) {
    const std::filesystem::path folder = with("/proc/#", process);
    const std::string status = readText(folder / "status");
    const auto descriptors = std::distance(std::filesystem::directory_iterator{folder / "fd"}, {});
    return {std::stod(status.substr(status.find("VmRSS:") + 6)) / 1024,
            static_cast<std::size_t>(descriptors)};
}

}  // namespace cued::test
