#include "client-lib/src/dialer.hpp"

#include <poll.h>
#include <sys/syscall.h>

#include <array>
#include <charconv>
#include <csignal>
#include <cstdlib>

#include "client-lib/link/socket_path.hpp"
#include "client-lib/src/clock.hpp"
#include "protocol/codec.hpp"

namespace cued::detail {
namespace {

constexpr link::Timeout connectTimeout{200};
constexpr link::Timeout exitTimeout{1000};
// Long enough for a game to restart without a new daemon.
constexpr const char* idleExitMs = "3000";

// FNV-1a, which unlike std::hash is the same in every build.
std::string shortHash(std::string_view text) {
    std::uint32_t hash = 2166136261U;
    for (const char each : text) hash = (hash ^ static_cast<unsigned char>(each)) * 16777619U;
    std::array<char, 8> digits{};
    return {digits.data(), std::to_chars(digits.begin(), digits.end(), hash >> 8, 16).ptr};
}

std::filesystem::path absolutePath(const std::filesystem::path& path) {
    std::error_code fault;
    auto absolute =
        path.empty() ? std::filesystem::current_path(fault) : std::filesystem::absolute(path, fault);
    if (fault) throw Error{ErrorCode::badPath, "cannot read the working directory: " + fault.message()};
    return absolute;
}

std::optional<std::string> unlessEmpty(const std::string& text) {
    return text.empty() ? std::nullopt : std::optional{text};
}

std::array<int, 2> releaseOf(std::string_view version) {
    std::array<int, 2> parts{};
    const char* const end = version.end();
    const char* dot = std::from_chars(version.begin(), end, parts[0]).ptr;
    if (dot != end) std::from_chars(dot + 1, end, parts[1]);
    return parts;
}

}  // namespace

protocol::Hello helloFor(const ClientOptions& options) {
    const char* fromEnvironment = std::getenv("CUED_STAGE");
    protocol::Hello hello{.stage = unlessEmpty(options.stage),
                          .name = unlessEmpty(options.name),
                          .assetRoot = absolutePath(options.assetRoot),
                          .events = options.events,
                          .lingerMs = options.lingerMs,
                          .locked = options.locked,
                          .mirror = true};
    if (!hello.stage && fromEnvironment != nullptr) hello.stage = unlessEmpty(fromEnvironment);
    // The folder's name is not the game's to choose, and matters only to a load.
    protocol::Hello chosen = hello;
    chosen.assetRoot.reset();
    protocol::validate(protocol::View::of(chosen));

    std::error_code ignored;
    const auto program = std::filesystem::read_symlink("/proc/self/exe", ignored);
    if (!hello.name) hello.name = unlessEmpty(program.filename());
    if (!hello.stage) {
        hello.stage = program.filename().string() + '-' +
                      shortHash(program.string() + '\n' + absolutePath({}).string());
        hello.exclusive = true;
    }
    return hello;
}

bool isTooOld(std::string_view daemonVersion) {
    return releaseOf(daemonVersion) < releaseOf(CUED_VERSION);
}

Dialer::Dialer(const ClientOptions& options)
    : use_{options.daemon},
      launch_{.socket = absolutePath(options.socket.empty() ? link::defaultSocketPath()
                                                            : std::filesystem::path{options.socket}),
              .program = options.daemonProgram.empty() ? std::filesystem::path{}
                                                       : absolutePath(options.daemonProgram),
              .arguments = options.daemonArguments,
              .timeout = std::chrono::ceil<link::Timeout>(deadlineAfter(options.timeout) - Clock::now())} {
    if (use_ == DaemonUse::own) makePrivate();
}

// A launcher counts the game as running until every process that it started has gone.
Dialer::~Dialer() {
    lifeline_ = {};
    if (process_ && !link::awaitReady(process_.get(), POLLIN, link::after(exitTimeout))) {
        ::syscall(SYS_pidfd_send_signal, process_.get(), SIGKILL, nullptr, 0);
        link::awaitReady(process_.get(), POLLIN, link::after(exitTimeout));
    }
}

link::Descriptor Dialer::dial() {
    const bool stranger = launch_.isPrivate && !lifeline_;
    if (link::Descriptor connection =
            stranger ? link::Descriptor{} : link::connect(launch_.socket, connectTimeout)) {
        return connection;
    }
    if (use_ == DaemonUse::existing) {
        throw Error{ErrorCode::noDaemon, "no daemon is listening on " + launch_.socket.string()};
    }
    link::Launch launch = launch_;
    if (!launch.isPrivate) launch.arguments.insert(launch.arguments.end(), {"--exit-when-idle", idleExitMs});
    link::Spawned spawned = link::spawn(launch);
    lifeline_ = std::move(spawned.lifeline);
    if (lifeline_) {
        const pid_t daemon = link::peerOf(spawned.connection.get()).pid;
        process_ = link::Descriptor{static_cast<int>(::syscall(SYS_pidfd_open, daemon, 0))};
    }
    return std::move(spawned.connection);
}

bool Dialer::turnPrivate() {
    if (use_ != DaemonUse::shared || launch_.isPrivate) return false;
    makePrivate();
    return true;
}

// Beside the usual socket, under a name that no other game has.
void Dialer::makePrivate() {
    const std::string moment = std::to_string(Clock::now().time_since_epoch().count());
    launch_.socket.replace_filename("private-" + std::to_string(::getpid()) + '-' + shortHash(moment));
    launch_.isPrivate = true;
}

}  // namespace cued::detail
