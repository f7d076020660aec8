#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <clocale>
#include <csignal>
#include <locale>
#include <thread>

#include "client-lib/link/connect.hpp"
#include "protocol/daemon_ops.hpp"
#include "tests/client/rig.hpp"

namespace cued::test {
namespace {

namespace fs = std::filesystem;

constexpr const char* examples = CUED_BUILD_DIR "/client-lib/examples/";
constexpr uid_t nobody = 65'534;

ClientOptions startingOptions(const TempDir& folder, DaemonUse use) {
    ClientOptions options = optionsFor(folder / "socket");
    options.daemon = use;
    options.daemonProgram = cuedProgram;
    options.daemonArguments = {"--output", "null", "--state-dir", folder / "state"};
    return options;
}

protocol::Status statusAt(const fs::path& socket) {
    return Connection{socket}.must(R"({"op":"status"})").as<protocol::Status>();
}

fs::path privateSocketIn(const TempDir& folder) {
    for (const auto& entry : fs::directory_iterator{folder.path()}) {
        if (entry.is_socket() && entry.path().filename() != "socket") return entry.path();
    }
    return {};
}

// A zombie has ended too: reaping an orphan is up to the machine's init.
bool processEnded(std::int64_t pid) {
    std::error_code gone;
    return fs::read_symlink("/proc/" + std::to_string(pid) + "/exe", gone).empty();
}

// Welcomes one client as the given release, and keeps its lines until it leaves.
class FakeDaemon {
public:
    FakeDaemon(const fs::path& socket, const std::string& version) : listener_{listenAt(socket)} {
        thread_ = std::jthread{[this, version] { serve(version); }};
    }
    ~FakeDaemon() { ::shutdown(listener_.get(), SHUT_RDWR); }

    std::vector<std::string> lines() {
        thread_.join();
        return lines_;
    }

private:
    void serve(const std::string& version) try {
        link::LineConnection client{
            link::Descriptor{::accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC)}};
        while (const auto line = client.receive(patience)) {
            lines_.push_back(*line);
            client.send(R"({"ok":true,"client":1,"stage":"game","version":")" + version + R"(","id":)" +
                            protocol::numberText(Line{*line}["id"].number()) + '}',
                        patience);
        }
    } catch (const Error& left) {
        lines_.emplace_back(left.what());
    }

    link::Descriptor listener_;
    std::vector<std::string> lines_;
    std::jthread thread_;
};

struct DecimalCommas : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    char do_thousands_sep() const override { return '.'; }
    std::string do_grouping() const override { return "\3"; }
};

std::vector<std::string> bytesOfOneFrame() {
    const TempDir folder;
    FakeDaemon daemon{folder / "socket", "99.0.0"};
    {
        Client audio{optionsFor(folder / "socket")};
        const auto frame = audio.frame(1234.5);
        audio.define("hum", {.freq = 1000.25, .durationMs = 12'000});
        audio.play("hum", {.at = {0.5, -1500.75, 0}, .volume = 0.125});
    }
    return daemon.lines();
}

}  // namespace

TEST_CASE("the example runs twice, and its music neither stops nor restarts") {
    Daemon daemon{{.capture = true}};
    fs::create_directory(daemon.folder() / "assets");
    writeSound(daemon.folder() / "assets/theme.ogg", {{sine(100, 0.5, 48'000)}});
    Connection watcher = daemon.connect();
    watcher.must(R"({"op":"hello","stage":"my-game","tool":true})");
    for (int time = 0; time < 2; ++time) {
        const Finished game = run({std::string{examples} + "hello"}, daemon.launch());
        CHECK_MESSAGE(game.status == 0, game.err);
        CHECK(game.out == "coin\n");
    }
    const Line music = watcher.must(R"({"op":"get","cue":"music"})");
    CHECK(music["playing"].boolean());
    CHECK(std::ranges::count(watcher.backlog(), "cue:looped", &Line::event) == 1);
    CHECK(std::ranges::count(watcher.backlog(), "cue:stopped", &Line::event) == 0);
    const double later = watcher.must(R"({"op":"state"})")["clockMs"].number() + 100;
    REQUIRE(eventually([&] { return watcher.must(R"({"op":"state"})")["clockMs"].number() > later; }));

    // Every whole period of the music has the same phase and level, which a gap or a restart would change.
    const Audio capture = daemon.captured();
    const View left = capture.left();
    const std::size_t first = framesAbove(left, 1e-3).front();
    CHECK(amplitudeAt(left.subspan(first, left.size() - first - 2400), 100) ==
          doctest::Approx(0.5).epsilon(0.01));
}

TEST_CASE("the 2D example runs, and a second copy gets a stage of its own") {
    const Daemon daemon;
    Process first{{std::string{examples} + "meadow"}, daemon.launch()};
    const auto stages = [&] {
        std::vector<std::string> names;
        for (const auto& stage : statusAt(daemon.socket()).stages) {
            if (stage.stage.starts_with("meadow-") && !stage.clients.empty()) names.push_back(stage.stage);
        }
        std::ranges::sort(names);
        return names;
    };
    REQUIRE(eventually([&] { return stages().size() == 1; }));
    first.signal(SIGSTOP);
    Process second{{std::string{examples} + "meadow"}, daemon.launch()};
    std::vector<std::string> both;
    REQUIRE(eventually([&] { return (both = stages()).size() == 2; }));
    CHECK(both[1] == both[0] + "-2");
    first.signal(SIGCONT);
    CHECK(second.wait() == 0);
    CHECK(second.err().empty());
    CHECK(mentions(second.out(), "0 ms: windmill"));
    CHECK(mentions(second.out(), "1600 ms: step"));
}

TEST_CASE("CUED_STAGE names the stage") {
    const Daemon daemon;
    Launch launch = daemon.launch();
    launch.environment["CUED_STAGE"] = "chosen";
    const Process game{{std::string{examples} + "meadow"}, launch};
    CHECK(eventually([&] {
        return std::ranges::count(statusAt(daemon.socket()).stages, "chosen",
                                  &protocol::StageStatus::stage) == 1;
    }));
}

TEST_CASE("a locale with decimal commas changes no byte on the wire") {
    const auto plain = bytesOfOneFrame();
    REQUIRE(plain.size() == 3);
    CHECK(mentions(plain[1], R"("at":[0.5,-1500.75,0])"));

    const TempDir locales;
    const Finished made = run({"localedef", "--inputfile=de_DE", "--charmap=ISO-8859-1", locales / "de_DE"});
    REQUIRE_MESSAGE(made.status == 0, made.err);
    ::setenv("LOCPATH", locales.path().c_str(), 1);
    const std::locale before = std::locale::global({std::locale::classic(), new DecimalCommas});
    REQUIRE(std::setlocale(LC_ALL, "de_DE") != nullptr);
    CHECK(std::to_string(0.5) == "0,500000");
    const auto german = bytesOfOneFrame();
    {
        Game game;
        game.wire().must(R"({"op":"set","channel":"ui","volume":0.25})");
        game.audio.sync();
        CHECK(game.audio.channelVolume("ui") == 0.25);
    }
    std::locale::global(before);
    ::unsetenv("LOCPATH");
    CHECK(german == plain);
}

TEST_CASE("with no daemon, a client starts one that is not its child, restarts it, and lets it end") {
    const TempDir folder;
    std::int64_t pid = 0;
    {
        Client audio{startingOptions(folder, DaemonUse::shared)};
        const auto ignored = audio.onError([](const Error&) {});
        audio.define("hum", hum);
        const Voice voice = audio.start("hum", {.loop = true});
        audio.sync();
        pid = statusAt(folder / "socket").pid;
        CHECK(::waitpid(static_cast<pid_t>(pid), nullptr, WNOHANG) == -1);
        ::kill(static_cast<pid_t>(pid), SIGKILL);
        REQUIRE(eventually([&] { return processEnded(pid); }));
        CHECK(voice.progress().get().playing);
        pid = statusAt(folder / "socket").pid;
    }
    CHECK(eventually([&] { return processEnded(pid); }));
}

TEST_CASE("a private daemon has ended by the time its client has, even if it froze") {
    for (const bool frozen : {false, true}) {
        const TempDir folder;
        std::int64_t pid = 0;
        {
            Client audio{startingOptions(folder, DaemonUse::own)};
            audio.define("hum", hum);
            audio.loop("hum");
            audio.sync();
            CHECK_FALSE(fs::exists(folder / "socket"));
            pid = statusAt(privateSocketIn(folder)).pid;
            if (frozen) ::kill(static_cast<pid_t>(pid), SIGSTOP);
        }
        CHECK(processEnded(pid));
    }
}

TEST_CASE("a daemon that is too old gives way to a private one, if one may be started") {
    {
        const TempDir folder;
        const FakeDaemon old{folder / "socket", "0.0.9"};
        Client audio{startingOptions(folder, DaemonUse::shared)};
        audio.sync();
        CHECK(statusAt(privateSocketIn(folder)).stages.size() >= 1);
    }
    const TempDir folder;
    const FakeDaemon old{folder / "socket", "0.0.9"};
    CHECK(mentions(thrownBy([&] { const Client audio{optionsFor(folder / "socket")}; }).what(), "too old"));
}

TEST_CASE("a daemon that cannot be reached or started is explained") {
    const TempDir folder;
    const auto cause = [](const ClientOptions& options) {
        return std::string{thrownBy([&] { const Client audio{options}; }).what()};
    };
    CHECK(mentions(cause(optionsFor(folder / "socket")), "no daemon is listening"));
    CHECK(mentions(cause(optionsFor(folder / std::string(200, 'x'))), "longer than 107 bytes"));
    ClientOptions options = startingOptions(folder, DaemonUse::shared);
    options.daemonArguments.emplace_back("--no-such-flag");
    CHECK(mentions(cause(options), "--no-such-flag"));
    // This one listens before it fails. The script keeps it from the machine's own sound.
    writeText(folder / "alsa.conf", "pcm.default { type hw; card 31 }\n");
    writeText(folder / "cued", "#!/bin/sh\nALSA_CONFIG_PATH=${0%/*}/alsa.conf exec '" +
                                   std::string{cuedProgram} + "' \"$@\"\n");
    fs::permissions(folder / "cued", fs::perms::owner_all);
    options.daemonProgram = folder / "cued";
    options.daemonArguments = {"--output", "no-such-device"};
    CHECK(mentions(cause(options), "no output named"));
    options.daemonProgram = folder / "absent";
    CHECK(mentions(cause(options), "absent is not a program"));
}

TEST_CASE("a game that need not connect carries on, and catches up when a daemon comes") {
    Daemon daemon;
    daemon.stop();
    ClientOptions options = optionsFor(daemon.socket());
    options.mustConnect = false;
    Client audio{options};
    audio.define("hum", hum);
    const Voice voice = audio.start("hum", {.loop = true});
    CHECK_FALSE(audio.connected());
    daemon.start();
    CHECK(voice.progress().get().playing);
}

TEST_CASE("a default folder that others can write to is refused") {
    const Daemon daemon;
    fs::permissions(daemon.socket().parent_path(), fs::perms::all);
    const Finished game = run({std::string{examples} + "hello"}, daemon.launch());
    CHECK(game.status == 1);
    CHECK(mentions(game.err, "other users can write"));
}

// Only root can give a file away.
TEST_CASE("a socket or default folder that another user owns is refused" * doctest::skip(::geteuid() != 0)) {
    for (const bool folder : {false, true}) {
        const Daemon daemon;
        const fs::path given = folder ? daemon.socket().parent_path() : daemon.socket();
        REQUIRE(::chown(given.c_str(), nobody, nobody) == 0);
        const Finished game = run({std::string{examples} + "hello"}, daemon.launch());
        CHECK(game.status == 1);
        CHECK(mentions(game.err, given.string() + " belongs to another user"));
    }
}

TEST_CASE("no daemon is started in a default folder that another user owns" *
          doctest::skip(::geteuid() != 0)) {
    const TempDir home;
    fs::create_directories(home / "run/cued");
    fs::permissions(home / "run/cued", fs::perms::owner_all);
    REQUIRE(::chown((home / "run/cued").c_str(), nobody, nobody) == 0);
    const Finished game =
        run({std::string{examples} + "hello"},
            {.environment = {{"PATH", fs::path{cuedProgram}.parent_path()}}, .home = home.path()});
    CHECK(game.status == 1);
    CHECK(mentions(game.err, "run/cued belongs to another user"));
    CHECK(fs::is_empty(home / "run/cued"));
}

TEST_CASE("another user who listens on the game's own socket is sent nothing" *
          doctest::skip(::geteuid() != 0)) {
    const TempDir folder;
    const link::Descriptor door = listenAt(folder / "socket");
    // A client's peer is whoever last called listen().
    REQUIRE(::seteuid(nobody) == 0);
    const int listened = ::listen(door.get(), 8);
    REQUIRE(::seteuid(0) == 0);
    REQUIRE(listened == 0);
    for (const DaemonUse use : {DaemonUse::existing, DaemonUse::shared}) {
        const Error refusal = thrownBy([&] { const Client audio{startingOptions(folder, use)}; });
        CHECK(refusal.code() == ErrorCode::conflict);
        CHECK(mentions(refusal.what(), "another user (uid 65534) is listening"));
        const link::Descriptor caller{::accept4(door.get(), nullptr, nullptr, SOCK_CLOEXEC)};
        char byte = 0;
        CHECK(::recv(caller.get(), &byte, 1, 0) == 0);
    }
}

}  // namespace cued::test
