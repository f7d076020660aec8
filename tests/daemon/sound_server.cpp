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
    const std::string map = channels_ == 2 ? "front-left,front-right"
                                           : "front-left,front-right,front-center,lfe,rear-left,rear-right";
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

}  // namespace cued::test
