#include "tests/daemon/sound_server.hpp"

#include <cstring>

#include "tests/daemon/rig.hpp"

namespace cued::test {

SoundServer::SoundServer(int channels) : channels_{channels} {
    writeText(folder_ / "alsa.conf", "pcm.default { type pulse }\npcm.second { type pulse }\n");
    writeText(folder_ / "client.conf", "autospawn = no\n");
}

Environment SoundServer::environment() const {
    return {{"ALSA_CONFIG_PATH", folder_ / "alsa.conf"},
            {"PULSE_CLIENTCONFIG", folder_ / "client.conf"},
            {"PULSE_SERVER", "unix:" + (folder_ / "native").string()}};
}

void SoundServer::start() {
    Launch launch{.environment = environment()};
    launch.environment["PULSE_CONFIG"] = "/dev/null";
    launch.environment["DBUS_SESSION_BUS_ADDRESS"] = "unix:path=" + (folder_ / "no-bus").string();
    std::string map = "front-left,front-right";
    if (channels_ >= 6) map += ",front-center,lfe,rear-left,rear-right";
    if (channels_ == 8) map += ",side-left,side-right";
    // A sink that may rewind runs seconds ahead, and its monitor then misses the start of a stream.
    const std::string sink = with(
        "module-null-sink sink_name=speakers rate=48000 format=float32le norewinds=1 channel_map=#", map);
    const std::string door =
        with("module-native-protocol-unix auth-anonymous=1 socket=#", (folder_ / "native").string());
    server_.emplace(
        Arguments{"pulseaudio", "-n", "--daemonize=no", "--use-pid-file=no", "--exit-idle-time=-1",
                  "--disable-shm=yes", "--realtime=no", "--load", sink, "--load", door},
        launch);
    REQUIRE_MESSAGE(eventually([&] { return listening(folder_ / "native"); }), server_->err());
    recorder_.emplace(
        Arguments{"parec", "--raw", "--device=speakers.monitor", "--rate=48000", "--format=float32le",
                  with("--channels=#", channels_), "--channel-map=" + map, "--latency-msec=20"},
        launch);
    REQUIRE_MESSAGE(eventually([&] { return heard().frames() > 0; }), recorder_->err());
}

void SoundServer::kill() {
    server_.reset();
    recorder_.reset();
}

Audio SoundServer::heard() const {
    const std::string bytes = recorder_->out();
    Samples interleaved(bytes.size() / sizeof(float) / channels_ * channels_);
    if (!interleaved.empty())
        std::memcpy(interleaved.data(), bytes.data(), interleaved.size() * sizeof(float));
    Audio audio{.channels = std::vector<Samples>(channels_)};
    audio.append(interleaved);
    return audio;
}

std::string SoundServer::streams() const {
    return run({"pactl", "list", "sink-inputs"}, {.environment = environment()}).out;
}

void SoundServer::plugIn(const std::string& name) const {
    writeText(folder_ / "alsa.conf",
              readText(folder_ / "alsa.conf") + with("pcm.# { type pulse; hint.show on }\n", name));
}

DaemonOptions through(const SoundServer& server, Arguments arguments) {
    arguments.insert(arguments.end(), {"--latency", "250"});
    return {.arguments = arguments, .output = "default", .environment = server.environment()};
}

Connection withOutput(const Daemon& daemon) {
    Connection client = joined(daemon, "game");
    REQUIRE(eventually([&] { return statusOf(client).output.has_value(); }));
    client.must(syncOp);
    client.backlog().clear();
    return client;
}

Audio nextHeard(const SoundServer& server, double ms) {
    const double from = static_cast<double>(server.heard().frames()) / 48;
    std::optional<Audio> part;
    REQUIRE(eventually([&] {
        const Audio heard = server.heard();
        const double end = static_cast<double>(heard.frames()) / 48 - 1;
        if (end < from + ms) return false;
        part = heard.between(end - ms, end);
        return peak(part->between(0, 10)) > 0;
    }));
    return *part;
}

}  // namespace cued::test
