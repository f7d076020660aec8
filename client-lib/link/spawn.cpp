#include "client-lib/link/spawn.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <system_error>
#include <thread>

#include <cued/error.hpp>

#include "client-lib/link/socket_path.hpp"

namespace cued::link {
namespace {

constexpr int startAttempts = 3;
constexpr Timeout rivalGrace{150};
constexpr Timeout listenPoll{2};
constexpr std::size_t lastWordsBytes = 1024;

[[noreturn]] void throwNotStarted(const std::string& cause) {
    throw Error{ErrorCode::noDaemon, "cannot start the daemon: " + cause};
}

struct Pipe {
    Pipe() {
        std::array<int, 2> ends{};
        if (::pipe2(ends.data(), O_CLOEXEC) != 0) throwNotStarted(std::generic_category().message(errno));
        reading = Descriptor{ends[0]};
        writing = Descriptor{ends[1]};
    }
    Descriptor reading;
    Descriptor writing;
};

bool isProgram(const std::filesystem::path& path) {
    std::error_code ignored;
    return std::filesystem::is_regular_file(path, ignored) && ::access(path.c_str(), X_OK) == 0;
}

// After a fork in a threaded program: only async-signal-safe calls.
[[noreturn]] void becomeDaemon(char* const* argv, int input, int errors) {
    ::setsid();
    // Not _exit, where a sanitizer would flush the game's streams and report on its threads.
    if (::_Fork() != 0) ::syscall(SYS_exit_group, 0);
    // Moved out of the way first, as a program with closed standard streams gets pipes numbered 0 to 2.
    const std::array streams{::fcntl(input, F_DUPFD, 3), ::fcntl(::open("/dev/null", O_WRONLY), F_DUPFD, 3),
                             ::fcntl(errors, F_DUPFD, 3)};
    for (int stream = 0; stream < 3; ++stream) ::dup2(streams[static_cast<std::size_t>(stream)], stream);
    ::closefrom(3);
    // Nobody reads its standard error once it listens.
    ::signal(SIGPIPE, SIG_IGN);
    sigset_t none;
    ::sigemptyset(&none);
    ::sigprocmask(SIG_SETMASK, &none, nullptr);
    ::execv(argv[0], argv);
    ::_exit(127);
}

void startDetached(std::vector<std::string> command, int input, int errors) {
    std::vector<char*> argv;
    argv.reserve(command.size() + 1);
    for (std::string& word : command) argv.push_back(word.data());
    argv.push_back(nullptr);
    const pid_t child = ::_Fork();
    if (child < 0) throwNotStarted(std::generic_category().message(errno));
    if (child == 0) becomeDaemon(argv.data(), input, errors);
    while (::waitpid(child, nullptr, 0) < 0 && errno == EINTR) continue;
}

std::vector<std::string> commandFor(const Launch& launch) {
    const auto program = launch.program.empty() ? findDaemon() : launch.program;
    if (!program) throwNotStarted("there is no `cued` beside this program or on PATH");
    if (!isProgram(*program)) throwNotStarted(program->string() + " is not a program");
    std::vector<std::string> command{*program, "--socket", launch.socket};
    command.insert(command.end(), launch.arguments.begin(), launch.arguments.end());
    if (launch.isPrivate) command.emplace_back("--private");
    return command;
}

// False once the daemon has ended.
bool collectWords(int errors, std::string& words) {
    if (!awaitReady(errors, POLLIN, after(listenPoll))) return true;
    std::array<char, lastWordsBytes> chunk;
    const ssize_t size = ::read(errors, chunk.data(), chunk.size());
    if (size > 0) words.append(chunk.data(), static_cast<std::size_t>(size));
    if (words.size() > lastWordsBytes) words.erase(0, words.size() - lastWordsBytes);
    return size != 0;
}

Descriptor awaitListening(const Launch& launch, int errors, Deadline deadline, std::string& words) {
    while (std::chrono::steady_clock::now() < deadline) {
        if (Descriptor connection = connect(launch.socket, launch.timeout)) return connection;
        if (collectWords(errors, words)) continue;
        // It may have lost the lock to a daemon that is about to listen, or about to leave.
        deadline = std::min(deadline, after(rivalGrace));
        std::this_thread::sleep_for(listenPoll);
    }
    return {};
}

}  // namespace

std::optional<std::filesystem::path> findDaemon() {
    std::error_code ignored;
    const auto home = std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path();
    std::vector<std::filesystem::path> folders{home, home.parent_path() / "server"};
    const char* path = std::getenv("PATH");
    for (std::string_view rest = path != nullptr ? path : ""; !rest.empty();) {
        const std::size_t end = std::min(rest.find(':'), rest.size());
        folders.emplace_back(rest.substr(0, end));
        rest.remove_prefix(std::min(end + 1, rest.size()));
    }
    for (const auto& folder : folders) {
        if (folder.is_absolute() && isProgram(folder / "cued")) return folder / "cued";
    }
    return std::nullopt;
}

Spawned spawn(const Launch& launch) {
    const auto command = commandFor(launch);
    prepareFolder(launch.socket);
    const Deadline deadline = after(launch.timeout);
    std::string words;
    for (int attempt = 0; attempt < startAttempts && std::chrono::steady_clock::now() < deadline; ++attempt) {
        Pipe input;
        Pipe errors;
        startDetached(command, input.reading.get(), errors.writing.get());
        errors.writing = {};
        if (!launch.isPrivate) input.writing = {};
        words.clear();
        if (Descriptor connection = awaitListening(launch, errors.reading.get(), deadline, words)) {
            return {std::move(connection), std::move(input.writing)};
        }
    }
    words.erase(words.find_last_not_of('\n') + 1);
    throwNotStarted(words.empty() ? command.front() + " did not listen on " + launch.socket.string() : words);
}

}  // namespace cued::link
