#include "tools/benchmark/live_daemon.hpp"

#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <algorithm>
#include <fstream>

namespace cued::bench {
namespace {

std::filesystem::path unusedSocket() {
    static int started = 0;
    return std::filesystem::temp_directory_path() /
           ("cued-bench-" + std::to_string(getpid()) + "-" + std::to_string(++started));
}

link::Spawned startDaemon(const std::filesystem::path& socket, std::vector<std::string> arguments) {
    arguments.insert(arguments.end(), {"--output", "null"});
    return link::spawn(
        {.socket = socket, .program = CUED_PROGRAM, .arguments = std::move(arguments), .isPrivate = true});
}

}  // namespace

LiveDaemon::LiveDaemon(std::vector<std::string> arguments)
    : socket_{unusedSocket()},
      spawned_{startDaemon(socket_, std::move(arguments))},
      connection_{std::move(spawned_.connection)},
      procFolder_{"/proc/" + std::to_string(process())} {
    ask(R"({"op":"hello","stage":"bench","events":[],"tool":true,"id":1})");
}

ClientOptions LiveDaemon::clientOptions() const {
    return {.stage = "bench", .socket = socket_, .daemon = DaemonUse::existing, .timeout = daemonPatience};
}

link::LineConnection LiveDaemon::connect() const {
    return link::LineConnection{link::connect(socket_, daemonPatience)};
}

void LiveDaemon::ask(std::string_view request) {
    send(request);
    const std::string reply = connection_.receive(daemonPatience).value();
    if (reply.find(R"("ok":true)") == std::string::npos) throw std::runtime_error("cued said " + reply);
}

void LiveDaemon::quit() {
    ask(R"({"op":"quit","id":1})");
    if (!link::awaitReady(connection_.fd(), 0, link::after(daemonPatience)))
        throw std::runtime_error("cued did not end");
}

double LiveDaemon::cpuSeconds(bool controlOnly) const {
    double nanoseconds = 0;
    for (const auto& task : std::filesystem::directory_iterator{procFolder_ / "task"}) {
        double own = 0;
        std::ifstream{task.path() / "schedstat"} >> own;
        if (!controlOnly || task.path().filename() == procFolder_.filename()) nanoseconds += own;
    }
    return nanoseconds / 1e9;
}

double LiveDaemon::residentMb() const {
    double pages = 0;
    std::ifstream{procFolder_ / "statm"} >> pages >> pages;
    return pages * static_cast<double>(getpagesize()) / 1e6;
}

Cuectl::Cuectl(const LiveDaemon& daemon, std::vector<std::string> words, const link::Descriptor& terminal) {
    words.insert(words.begin(), {CUECTL_PROGRAM, "--socket", daemon.socket(), "--stage", "bench"});
    std::vector<char*> arguments(words.size() + 1);
    std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO}) {
        if (terminal) posix_spawn_file_actions_adddup2(&actions, terminal.get(), stream);
    }
    const int fault = posix_spawn(&process_, CUECTL_PROGRAM, &actions, nullptr, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    if (fault != 0) throw std::system_error{fault, std::generic_category(), CUECTL_PROGRAM};
}

double Cuectl::wait() const {
    int status = 0;
    rusage usage{};
    if (wait4(process_, &status, 0, &usage) < 0 || status != 0) throw std::runtime_error("cuectl failed");
    return static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

std::pair<link::Descriptor, link::Descriptor> socketPair() {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        throw std::runtime_error("no socket pair");
    return {link::Descriptor{ends[0]}, link::Descriptor{ends[1]}};
}

double medianMicroseconds(int runs, const std::function<void()>& work) {
    std::vector<double> times(runs);
    for (double& time : times) {
        const auto start = WallClock::now();
        work();
        time = std::chrono::duration<double, std::micro>{WallClock::now() - start}.count();
    }
    std::ranges::sort(times);
    return times[runs / 2];
}

}  // namespace cued::bench
