#include "tests/client/rig.hpp"

#include <sys/socket.h>
#include <sys/un.h>

#include "protocol/daemon_ops.hpp"

namespace cued::test {
namespace {

ClientOptions adjusted(const Daemon& daemon, const std::function<void(ClientOptions&)>& adjust) {
    ClientOptions options = optionsFor(daemon.socket());
    options.assetRoot = daemon.folder();
    if (adjust) adjust(options);
    return options;
}

}  // namespace

ClientOptions optionsFor(const std::filesystem::path& socket) {
    return {.stage = "game",
            .socket = socket,
            .daemon = DaemonUse::existing,
            .timeout = patience,
            .staleAfter = patience};
}

Game::Game(DaemonOptions daemonOptions, const std::function<void(ClientOptions&)>& adjust)
    : daemon{std::move(daemonOptions)},
      audio{adjusted(daemon, adjust)},
      onError{audio.onError([this](const Error& error) { errors.push_back(error); })} {
    audio.define("hum", hum);
    audio.define("blip", blip);
    audio.sync();
}

Connection Game::wire() const {
    Connection connection = daemon.connect();
    connection.must(R"({"op":"hello","stage":"game","tool":true})");
    return connection;
}

Id ownerIn(const Daemon& daemon) {
    for (const auto& stage : daemon.connect().must(R"({"op":"status"})").as<protocol::Status>().stages) {
        for (const auto& client : stage.clients) {
            if (stage.stage == "game" && client.game) return client.client;
        }
    }
    throw std::runtime_error{"no game is connected"};
}

protocol::VoiceState Game::stateOf(const Voice& voice) const {
    const std::string target =
        R"("voice":)" + std::to_string(voice.id()) + R"(,"owner":)" + std::to_string(owner());
    return wire().must(R"({"op":"get",)" + target + '}').as<protocol::VoiceState>();
}

bool Game::until(const std::function<bool()>& condition) {
    return eventually([&] {
        audio.poll();
        return condition();
    });
}

void Game::runFor(double ms) {
    audio.sync();
    const double end = audio.clockMs().get() + ms;
    REQUIRE(until([&] { return audio.clockMs().get() >= end; }));
}

void Game::writeTone(const std::string& name, double hz, std::size_t frames) const {
    writeSound(daemon.folder() / name, {{sine(hz, 0.5, frames)}});
}

link::Descriptor listenAt(const std::filesystem::path& socket) {
    link::Descriptor door{::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)};
    sockaddr_un address{.sun_family = AF_UNIX};
    socket.native().copy(address.sun_path, sizeof address.sun_path - 1);
    REQUIRE(::bind(door.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0);
    REQUIRE(::listen(door.get(), 8) == 0);
    return door;
}

Error thrownBy(const std::function<void()>& call) {
    try {
        call();
    } catch (const Error& error) {
        return error;
    }
    throw std::runtime_error{"the call threw nothing"};
}

bool mentions(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

Audio middleOf(const Audio& capture) {
    const auto loud =
        framesAbove(peak(capture.left()) > peak(capture.right()) ? capture.left() : capture.right(), 1e-3);
    REQUIRE(!loud.empty());
    const double middleMs = static_cast<double>(loud.front() + loud.back()) / 2 * 1000 / capture.rate;
    return capture.between(middleMs - 40, middleMs + 40);
}

}  // namespace cued::test
