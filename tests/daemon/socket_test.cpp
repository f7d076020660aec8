#include <sys/stat.h>
#include <unistd.h>

#include <csignal>

#include "tests/daemon/rig.hpp"

namespace cued::test {
namespace {

constexpr uid_t nobody = 65534;

mode_t modeOf(const std::filesystem::path& path) {
    return static_cast<mode_t>(std::filesystem::status(path).permissions());
}

Arguments nullDaemon(const Arguments& more = {}) {
    Arguments command{cuedProgram, "--output", "null"};
    command.insert(command.end(), more.begin(), more.end());
    return command;
}

}  // namespace

TEST_CASE("the default socket is private, and a clean end leaves nothing beside it") {
    Daemon daemon;
    CHECK(modeOf(daemon.socket()) == 0600);
    CHECK(modeOf(daemon.socket().parent_path()) == 0700);
    Connection client = daemon.connect();
    client.must(defineTone);
    client.must(R"({"op":"quit"})");
    CHECK(daemon.process().wait() == 0);
    CHECK(std::filesystem::is_empty(daemon.socket().parent_path()));
}

TEST_CASE("--socket wins over CUED_SOCKET, and either is private whatever the umask") {
    const TempDir folder;
    const Launch launch{.environment = {{"CUED_SOCKET", folder / "variable"}}};
    const mode_t before = umask(0);
    const Process byFlag{nullDaemon({"--socket", folder / "flag"}), launch};
    const Process byVariable{nullDaemon(), launch};
    umask(before);
    for (const char* name : {"flag", "variable"}) {
        REQUIRE(eventually([&] { return listening(folder / name); }));
        CHECK(modeOf(folder / name) == 0600);
    }
    Connection client{folder / "flag"};
    CHECK(statusOf(client).pid == byFlag.pid());
}

TEST_CASE("of two daemons on a dead one's socket, one wins and the other names it") {
    Daemon dead;
    dead.kill();
    REQUIRE(std::filesystem::is_socket(dead.socket()));
    Process first{nullDaemon(), dead.launch()};
    Process second{nullDaemon(), dead.launch()};
    REQUIRE(eventually([&] { return !first.running() || !second.running(); }));
    Process& winner = first.running() ? first : second;
    Process& loser = &winner == &first ? second : first;
    CHECK(loser.wait() == 1);
    CHECK(contains(loser.err(), with("pid #", winner.pid())));
    REQUIRE(eventually([&] { return listening(dead.socket()); }));
    Connection client = dead.connect();
    CHECK(statusOf(client).pid == winner.pid());
}

TEST_CASE("a live socket is not taken, even when its lock has been deleted") {
    Daemon daemon;
    REQUIRE(std::filesystem::remove(daemon.socket().string() + ".lock"));
    CHECK(contains(run(nullDaemon(), daemon.launch()).err, with("pid #", daemon.process().pid())));
    CHECK(daemon.connect().request(syncOp).ok());
}

TEST_CASE("a file where the socket should be is left alone") {
    const TempDir folder;
    writeText(folder / "notes", "precious");
    const Finished refused = run(nullDaemon({"--socket", folder / "notes"}));
    CHECK(refused.status == 1);
    CHECK(contains(refused.err, "not a socket"));
    CHECK(readText(folder / "notes") == "precious");
}

TEST_CASE("a default folder that others can write to is refused") {
    Daemon daemon;
    daemon.stop();
    std::filesystem::permissions(daemon.socket().parent_path(), std::filesystem::perms::all);
    CHECK(contains(run(nullDaemon(), daemon.launch()).err, "0700"));
}

TEST_CASE("another user's folder or socket is refused" * doctest::skip(geteuid() != 0)) {
    Daemon daemon;
    daemon.kill();
    for (const auto& path : {daemon.socket(), daemon.socket().parent_path()}) {
        REQUIRE(chown(path.c_str(), nobody, nobody) == 0);
        const Finished refused = run(nullDaemon(), daemon.launch());
        CHECK(refused.status == 1);
        CHECK(contains(refused.err, path.string() + " belongs to another user"));
    }
}

TEST_CASE("another user is turned away, even from a socket opened to all" * doctest::skip(geteuid() != 0)) {
    const TempDir folder;
    const Process daemon{nullDaemon({"--socket", folder / "socket"})};
    REQUIRE(eventually([&] { return listening(folder / "socket"); }));
    const auto connectAsNobody = [&] {
        std::optional<Connection> client;
        REQUIRE(seteuid(nobody) == 0);
        if (listening(folder / "socket")) client.emplace(folder / "socket");
        REQUIRE(seteuid(0) == 0);
        return client;
    };
    std::filesystem::permissions(folder.path(), std::filesystem::perms::all);
    CHECK_FALSE(connectAsNobody().has_value());
    std::filesystem::permissions(folder / "socket", std::filesystem::perms::all);
    Connection stranger = connectAsNobody().value();
    CHECK(contains(stranger.next().value().message(), "uid 65534"));
    CHECK_FALSE(stranger.next().has_value());
    CHECK(stranger.closed());
}

TEST_CASE("a bad command line names its fault, and leaves no socket") {
    const TempDir home;
    const std::vector<std::tuple<Arguments, int, std::string>> cases{
        {{"--rate", "12"}, 2, "--rate"},
        {{"--block", "0"}, 2, "--block"},
        {{"--seed", "-1"}, 2, "--seed"},
        {{"--speakers", "9.2"}, 2, "5.1"},
        {{"--asset-root", "nowhere"}, 2, "nowhere"},
        {{"--hrtf", "absent.sofa"}, 1, "absent.sofa"},
        {{"--capture", "nowhere/out.wav"}, 1, "out.wav"},
        {{"--record", "nowhere/out.log"}, 1, "out.log"},
        {{"--socket", std::string(200, 's')}, 1, "longer than"},
        {{"--private"}, 1, "pipe"},
    };
    for (const auto& [arguments, status, named] : cases) {
        const Finished refused = run(nullDaemon(arguments), {.home = home.path()});
        INFO(refused.err);
        CHECK(refused.status == status);
        CHECK(contains(refused.err, named));
        CHECK_FALSE(std::filesystem::exists(home / "run/cued/socket"));
    }
}

TEST_CASE("--exit-when-idle waits for the last client and the last sound") {
    Daemon daemon{{.arguments = {"--exit-when-idle", "500"}, .capture = true}};
    {
        Connection client = daemon.connect();
        client.must(R"({"op":"define","cue":"long","spec":{"freq":1000,"durationMs":1200,"gain":1}})");
        CHECK_FALSE(daemon.process().waitFor(Timeout{800}).has_value());
        client.must(R"({"op":"play","cue":"long"})");
    }
    CHECK(daemon.process().wait() == 0);
    const Audio capture = daemon.captured();
    CHECK(static_cast<double>(audible(capture.left()).size()) == doctest::Approx(57600).epsilon(0.01));
}

TEST_CASE("a private daemon ends with its pipe, music or not, and leaves nothing") {
    Daemon daemon{{.arguments = {"--private"}}};
    Connection client = joined(daemon, "game");
    client.must(defineTone);
    client.must(loopTone);
    daemon.process().closeInput();
    CHECK(daemon.process().wait() == 0);
    CHECK(std::filesystem::is_empty(daemon.socket().parent_path()));
}

}  // namespace cued::test
