// Each game is played through the library and recorded. The log's requests then go through the other doors.
#include <atomic>
#include <cstdio>
#include <future>
#include <semaphore>
#include <thread>

#include "protocol/wire.hpp"
#include "server/replay/player.hpp"
#include "server/replay/reader.hpp"
#include "tools/benchmark/games.hpp"
#include "tools/benchmark/live_daemon.hpp"
#include "tools/benchmark/scene.hpp"
#include "tools/cli/scratch_folder.hpp"

namespace cued::bench {
namespace {

// What a game sent at one time.
struct Burst {
    Duration afterLast{};
    std::string lines;
    bool syncs = false;
};

std::vector<Burst> burstsIn(const std::filesystem::path& log) {
    std::vector<Burst> bursts(1);
    replay::Reader reader{log};
    replay::Frame last = 0;
    while (const auto line = reader.next()) {
        const protocol::View body = line->request.body;
        if (protocol::findOp(body.shape->name) == nullptr || body.as<protocol::Hello>() != nullptr) continue;
        if (line->frame != last || bursts.back().syncs) {
            const bool waited = bursts.back().syncs || bursts.back().lines.empty();
            bursts.push_back({Duration{waited ? 0 : reader.msAt(line->frame - last)}});
        }
        last = line->frame;
        bursts.back().syncs = body.as<protocol::Sync>() != nullptr;
        protocol::writeRequest(bursts.back().lines, body, bursts.back().syncs ? R"("synced")" : "");
        bursts.back().lines += '\n';
    }
    return bursts;
}

void sendInTime(link::LineConnection& door, const std::vector<Burst>& bursts) {
    std::counting_semaphore<> synced{0};
    auto reading = std::async(std::launch::async, [&] {
        for (auto left = std::ranges::count(bursts, true, &Burst::syncs); left > 0;) {
            const std::string line = door.receive(daemonPatience).value();
            if (line.find(R"("ok":false)") != std::string::npos)
                throw std::runtime_error("cued said " + line);
            if (!line.starts_with(R"({"id":"synced")")) continue;
            synced.release();
            --left;
        }
    });
    auto due = WallClock::now();
    for (const Burst& burst : bursts) {
        std::this_thread::sleep_until(due +=
                                      std::chrono::duration_cast<WallClock::duration>(burst.afterLast));
        door.send(burst.lines, daemonPatience);
        if (!burst.syncs) continue;
        if (!synced.try_acquire_for(daemonPatience)) break;
        due = WallClock::now();
    }
    reading.get();
}

// Of this process and the daemon together, and of any other that `work` returns.
double cpuMsOf(const LiveDaemon& daemon, const std::function<double()>& work) {
    const auto used = [&] {
        return daemon.cpuSeconds(false) + static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
    };
    const double before = used();
    const double others = work();
    return (used() - before + others) * 1000;
}

double throughLibrary(const Game& game, int size, const std::filesystem::path& folder, LiveDaemon& daemon) {
    ClientOptions options = daemon.clientOptions();
    options.assetRoot = folder;
    Client audio{options};
    const Subscription refusals = audio.onError([](const Error& error) { throw Error{error}; });
    return cpuMsOf(daemon, [&] {
        game.playOn(audio, folder, size);
        return 0;
    });
}

double throughSocket(const std::vector<Burst>& bursts, const std::filesystem::path& folder) {
    const LiveDaemon daemon{{"--asset-root", folder}};
    link::LineConnection door = daemon.connect();
    return cpuMsOf(daemon, [&] {
        sendInTime(door, bursts);
        return 0;
    });
}

double throughCuectl(const std::vector<Burst>& bursts, const std::filesystem::path& folder) {
    const LiveDaemon daemon{{"--asset-root", folder}};
    return cpuMsOf(daemon, [&] {
        auto [near, far] = socketPair();
        const Cuectl cuectl{daemon, {"send"}, std::exchange(far, {})};
        link::LineConnection door{std::move(near)};
        sendInTime(door, bursts);
        shutdown(door.fd(), SHUT_WR);
        for (char rest[4096]; read(door.fd(), rest, sizeof rest) > 0;) continue;
        return cuectl.wait();
    });
}

using DoorTimes = std::array<double, 4>;

DoorTimes throughEveryDoor(const Game& game, int size, const std::filesystem::path& folder) {
    const std::filesystem::path log = folder / "game.jsonl";
    LiveDaemon recording{{"--record", log}};
    const double library = throughLibrary(game, size, folder, recording);
    recording.quit();
    const double replay = 1000 * cpuSecondsOf([&] {
                              if (!replay::play(log, {}, {}).refusals.empty())
                                  throw std::runtime_error("the replay refused a line");
                          });
    const std::vector<Burst> bursts = burstsIn(log);
    std::filesystem::remove(log);
    return {library, throughSocket(bursts, folder), throughCuectl(bursts, folder), replay};
}

void runWide() {
    const cli::ScratchFolder folder;
    writeGameSounds(folder.path());
    // cuectl's paths start from its working directory.
    const std::filesystem::path home = std::filesystem::current_path();
    std::filesystem::current_path(folder.path());
    std::printf("  %-31s %14s %14s %14s %14s\n", "CPU ms, and against a tenth", "library", "socket",
                "cuectl send", "replay");
    for (const Game& game : games()) {
        if (!wanted(game.name)) continue;
        const DoorTimes small = throughEveryDoor(game, game.largeSize / 10, folder.path());
        const DoorTimes large = throughEveryDoor(game, game.largeSize, folder.path());
        std::printf("  %6d %-24s", game.largeSize, game.name);
        for (std::size_t door = 0; door < large.size(); ++door)
            std::printf(" %7.0f %5.1fx", large[door], large[door] / small[door]);
        std::printf("\n");
    }
    std::filesystem::current_path(home);
}

const Scene wideScene("wide", "half a second of each feature, through each door, at two sizes", runWide);

}  // namespace
}  // namespace cued::bench
