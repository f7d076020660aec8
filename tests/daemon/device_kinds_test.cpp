#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "tests/daemon/rig.hpp"
#include "tests/daemon/sound_server.hpp"

namespace cued::test {
namespace {

Names devicesOf(Connection& client) {
    Names names;
    const auto list = client.must(R"({"op":"devices"})").as<protocol::DeviceList>();
    for (const protocol::Device& device : list.devices) names.push_back(device.name);
    std::ranges::sort(names);
    return names;
}

// A JACK server under a name of its own, with no hardware.
class JackServer {
public:
    JackServer() {
        REQUIRE_MESSAGE(eventually([&] { return run({"jack_lsp"}, launch).status == 0; }), server_.err());
    }
    // Only a clean end frees its place in JACK's table of servers.
    ~JackServer() {
        server_.signal(SIGTERM);
        server_.waitFor(patience);
    }

    const Launch launch{.environment = {{"JACK_DEFAULT_SERVER", with("cued-test-#", getpid())},
                                        {"JACK_NO_START_SERVER", "1"},
                                        {"JACK_NO_AUDIO_RESERVATION", "1"}}};

private:
    Process server_{{"jackd", "--no-realtime", "-d", "dummy", "--rate", "48000", "--period", "2048"}, launch};
};

}  // namespace

TEST_CASE("each channel of a 5.1 or 7.1 file reaches its own speaker") {
    for (const auto& [speakers, channels] : {std::pair{"5.1", 6}, {"7.1", 8}}) {
        SoundServer server{channels};
        server.start();
        const Daemon daemon{through(server, {"--speakers", speakers})};
        Audio bed;
        for (int channel = 1; channel <= channels; ++channel)
            bed.channels.push_back(sine(200.0 * channel, 0.3, 4800));
        writeSound(daemon.folder() / "bed.wav", bed);
        Connection game = withOutput(daemon);
        game.must(R"({"op":"load","cue":"bed","path":"bed.wav"})");
        game.must(R"({"op":"loop","cue":"bed"})");
        const Audio heard = nextHeard(server, 100);
        for (int channel = 1; channel <= channels; ++channel) {
            CHECK(amplitudeAt(heard.channels[channel - 1], 200.0 * channel) ==
                  doctest::Approx(0.3).epsilon(0.01));
        }
    }
}

TEST_CASE("a device that is plugged in during play can be listed and chosen") {
    SoundServer server;
    server.start();
    const Daemon daemon{through(server)};
    Connection game = withOutput(daemon);
    game.must(defineTone);
    game.must(loopTone);
    server.plugIn("third");
    CHECK(devicesOf(game) == Names{"default", "second", "third"});
    CHECK(statusOf(game).output == "default");

    server.plugIn("fourth");
    game.must(R"({"op":"output","output":"fourth"})");
    CHECK(game.event("device:opened")["device"].string() == "fourth");
    letPlay(game, 400);
    CHECK(peak(nextHeard(server, 100)) > 0.49);
}

TEST_CASE("a device without a clock is held to real time, and the log says so") {
    const TempDir folder;
    writeText(folder / "alsa.conf", "pcm.default { type null }\n");
    const auto start = Clock::now();
    Daemon daemon{{.output = "default", .environment = {{"ALSA_CONFIG_PATH", folder / "alsa.conf"}}}};
    Connection game = withOutput(daemon);
    game.must(defineTone);
    game.must(loopTone);
    letPlay(game, 700);
    CHECK(clockOf(game) < millisecondsSince(start) + 500);
    CHECK(statusOf(game).output == "default");
    CHECK(daemon.stop() == 0);
    CHECK(contains(daemon.process().err(), "a timer paces it"));
}

TEST_CASE("JACK is offered only with --jack, and then plays") {
    const JackServer jack;
    {
        const Daemon without{{.environment = jack.launch.environment}};
        Connection client = without.connect();
        CHECK(devicesOf(client).empty());
    }
    Daemon daemon{{.arguments = {"--jack", "--latency", "250"},
                   .output = "system",
                   .environment = jack.launch.environment}};
    Connection game = withOutput(daemon);
    game.must(defineTone);
    game.must(loopTone);
    const Finished recorder = run(
        {"jack_rec", "-f", "heard.wav", "-d", "1", "PortAudio:out_0", "PortAudio:out_1"}, daemon.launch());
    REQUIRE_MESSAGE(recorder.status == 0, recorder.err);
    const Audio heard = readSound(daemon.folder() / "heard.wav");
    CHECK(peak(heard.left()) == doctest::Approx(0.5).epsilon(0.01));
    CHECK(peak(heard.right()) == doctest::Approx(0.5).epsilon(0.01));
    CHECK(daemon.stop() == 0);
}

}  // namespace cued::test
