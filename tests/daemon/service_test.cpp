#include <sys/socket.h>
#include <sys/un.h>

#include <algorithm>
#include <csignal>

#include "client-lib/link/descriptor.hpp"
#include "protocol/limits.hpp"
#include "tests/daemon/rig.hpp"

namespace cued::test {
namespace {

// Stands where systemd would, to hear sd_notify.
class NotifySocket {
public:
    explicit NotifySocket(const std::filesystem::path& path)
        : socket_{socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0)} {
        sockaddr_un address{.sun_family = AF_UNIX};
        path.string().copy(address.sun_path, sizeof address.sun_path - 1);
        REQUIRE(bind(socket_.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0);
    }

    bool hears(std::string_view wanted) const {
        return eventually([&] {
            char text[512];
            const ssize_t size = recv(socket_.get(), text, sizeof text, MSG_DONTWAIT);
            return size > 0 && std::string_view(text, size) == wanted;
        });
    }

private:
    link::Descriptor socket_;
};

}  // namespace

TEST_CASE("socket activation starts a daemon that says it is ready, and feeds the watchdog") {
    const TempDir folder;
    const NotifySocket systemd{folder / "notify"};
    Process daemon{{"systemd-socket-activate",
                    "--listen",
                    folder / "socket",
                    "-E",
                    "ALSA_CONFIG_PATH",
                    "-E",
                    "NOTIFY_SOCKET=" + (folder / "notify").string(),
                    "-E",
                    "WATCHDOG_USEC=400000",
                    "-E",
                    "ASAN_OPTIONS",
                    "-E",
                    "LSAN_OPTIONS",
                    "-E",
                    "UBSAN_OPTIONS",
                    "-E",
                    "TSAN_OPTIONS",
                    cuedProgram,
                    "--output",
                    "null"}};
    REQUIRE(eventually([&] { return contains(daemon.err(), "Listening on"); }));
    Connection first{folder / "socket"};
    first.must(defineTone);
    CHECK(std::filesystem::is_directory(folder / "socket.state"));
    CHECK(systemd.hears("READY=1"));
    for (int feed = 0; feed < 3; ++feed) CHECK(systemd.hears("WATCHDOG=1"));
    daemon.signal(SIGTERM);
    CHECK(systemd.hears("STOPPING=1"));
    CHECK(daemon.wait() == 0);
    CHECK(std::filesystem::is_socket(folder / "socket"));
}

TEST_CASE("the units pass systemd-analyze verify") {
    const TempDir folder;
    std::string service = readText(CUED_SOURCE_DIR "/systemd/cued.service.in");
    const std::string_view unset = "@bindir@/cued";
    service.replace(service.find(unset), unset.size(), protocol::quote(cuedProgram));
    writeText(folder / "cued.socket", readText(CUED_SOURCE_DIR "/systemd/cued.socket"));
    const auto verify = [&](const std::string& text) {
        writeText(folder / "cued.service", text);
        return run({"systemd-analyze", "--user", "verify", "--recursive-errors=no", folder / "cued.service",
                    folder / "cued.socket"});
    };
    const Finished verified = verify(service);
    CHECK_MESSAGE(verified.status == 0, verified.err);
    CHECK(verify(service + "WantedBuy=default.target\n").status != 0);
}

TEST_CASE("a storm of faults writes only a few lines to the log") {
    Daemon daemon;
    std::vector<Connection> clients;
    while (clients.size() < limits::clients + 200) clients.push_back(daemon.connect());
    REQUIRE(clients.back().next().value().code() == "limit");
    const std::string log = daemon.process().err();
    CHECK(contains(log, "refused a connection"));
    CHECK(std::ranges::count(log, '\n') < 100);
}

}  // namespace cued::test
