#include "tests/support/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <system_error>
#include <thread>
#include <utility>

namespace cued::test {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

[[noreturn]] void failWith(int error, const std::string& what) {
    throw std::system_error{error, std::generic_category(), what};
}

Arguments environmentFor(const fs::path& home, Environment variables) {
    for (const auto& [name, folder] :
         {std::pair{"XDG_RUNTIME_DIR", "run"}, {"XDG_STATE_HOME", "state"}, {"XDG_CONFIG_HOME", "config"}}) {
        if (fs::create_directories(home / folder)) fs::permissions(home / folder, fs::perms::owner_all);
        variables.try_emplace(name, home / folder);
    }
    // ALSA aborts on a configuration with no device at all, so name one that cannot open.
    const fs::path noSound = home / "config/no-sound.conf";
    if (!fs::exists(noSound)) writeText(noSound, "pcm.default { type hw; card 31 }\n");
    variables.try_emplace("ALSA_CONFIG_PATH", noSound);
    variables.try_emplace("PULSE_SERVER", "unix:" + (home / "run/no-sound").string());
    variables.try_emplace("HOME", home);
    for (const char* name : {"PATH", "ASAN_OPTIONS", "LSAN_OPTIONS", "UBSAN_OPTIONS", "TSAN_OPTIONS"}) {
        if (const char* value = std::getenv(name)) variables.try_emplace(name, value);
    }
    Arguments entries;
    for (const auto& [name, value] : variables)
        entries.push_back(std::string{name}.append("=").append(value));
    return entries;
}

std::vector<char*> pointersTo(const Arguments& words) {
    std::vector<char*> pointers;
    for (const std::string& word : words) pointers.push_back(const_cast<char*>(word.c_str()));
    pointers.push_back(nullptr);
    return pointers;
}

// -1 if nothing listens there.
int connectTo(const fs::path& path) {
    sockaddr_un address{.sun_family = AF_UNIX};
    path.string().copy(address.sun_path, sizeof address.sun_path - 1);
    const int socket = ::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (connect(socket, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0) return socket;
    close(socket);
    return -1;
}

}  // namespace

bool eventually(const std::function<bool()>& condition, Timeout timeout) {
    const auto deadline = Clock::now() + timeout;
    while (!condition()) {
        if (Clock::now() >= deadline) return false;
        std::this_thread::sleep_for(Timeout{2});
    }
    return true;
}

Process::Process(const Arguments& command, const Launch& launch) {
    const fs::path home = launch.home.empty() ? files_.path() : launch.home;
    const Arguments environment = environmentFor(home, launch.environment);
    int pipeEnds[2];
    if (pipe2(pipeEnds, O_CLOEXEC) != 0) failWith(errno, "pipe");
    input_ = pipeEnds[1];

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (launch.input) {
        writeText(files_ / "in", *launch.input);
        posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, (files_ / "in").c_str(), O_RDONLY, 0);
    } else {
        posix_spawn_file_actions_adddup2(&actions, pipeEnds[0], STDIN_FILENO);
    }
    for (const auto& [descriptor, name] : {std::pair{STDOUT_FILENO, "out"}, {STDERR_FILENO, "err"}}) {
        writeText(files_ / name, "");
        posix_spawn_file_actions_addopen(&actions, descriptor, (files_ / name).c_str(), O_WRONLY | O_APPEND,
                                         0);
    }
    posix_spawn_file_actions_addchdir_np(&actions,
                                         (launch.directory.empty() ? home : launch.directory).c_str());

    // A shell starts background jobs with SIGINT ignored, and children would inherit that.
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t everySignal;
    sigfillset(&everySignal);
    posix_spawnattr_setsigdefault(&attributes, &everySignal);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);

    const int error = posix_spawnp(&pid_, command.at(0).c_str(), &actions, &attributes,
                                   pointersTo(command).data(), pointersTo(environment).data());
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    close(pipeEnds[0]);
    if (error != 0) {
        closeInput();
        failWith(error, "cannot start " + command[0]);
    }
}

Process::~Process() {
    closeInput();
    if (status_) return;
    signal(SIGKILL);
    waitpid(pid_, nullptr, 0);
}

void Process::signal(int number) const {
    if (!status_) ::kill(pid_, number);
}

void Process::write(std::string_view text) const {
    if (::write(input_, text.data(), text.size()) != std::ssize(text)) failWith(errno, "write to a process");
}

void Process::closeInput() {
    if (input_ >= 0) close(std::exchange(input_, -1));
}

std::optional<int> Process::waitFor(Timeout timeout) {
    int status = 0;
    if (!status_ && eventually([&] { return waitpid(pid_, &status, WNOHANG) == pid_; }, timeout)) {
        status_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    }
    return status_;
}

int Process::wait() {
    if (!waitFor(3 * patience)) throw std::runtime_error("a process did not end; it said: " + err());
    return *status_;
}

Finished run(const Arguments& command, Launch launch) {
    if (!launch.input) launch.input = "";
    Process process{command, launch};
    return {process.wait(), process.out(), process.err()};
}

Line::Line(std::string text) : text_{std::move(text)}, document_{std::make_shared<protocol::Document>()} {
    document_->parse(text_);
}

protocol::Json Line::operator[](std::string_view key) const {
    if (const auto member = json().find(key)) return *member;
    throw std::runtime_error("no " + protocol::quote(key) + " in " + text_);
}

std::string Line::event() const {
    return has("event") ? std::string{(*this)["event"].string()} : "";
}

std::string Line::errorPart(std::string_view key) const {
    return has("error") ? std::string{(*this)["error"].find(key).value().string()} : "";
}

Connection::Connection(const fs::path& socket) : socket_{connectTo(socket)} {
    if (socket_ < 0) throw std::runtime_error("nothing listens on " + socket.string());
}

Connection::~Connection() {
    if (socket_ >= 0) close(socket_);
}

Connection::Connection(Connection&& other) noexcept
    : socket_{std::exchange(other.socket_, -1)},
      received_{std::move(other.received_)},
      taken_{other.taken_},
      backlog_{std::move(other.backlog_)},
      requests_{other.requests_},
      closed_{other.closed_} {}

void Connection::sendBytes(std::string_view bytes) const {
    while (!bytes.empty()) {
        const ssize_t sent = ::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
        if (sent < 0) failWith(errno, "send to the daemon");
        bytes.remove_prefix(sent);
    }
}

void Connection::finishSending() const {
    shutdown(socket_, SHUT_WR);
}

Line Connection::request(std::string_view object) {
    const std::string id = "r" + std::to_string(++requests_);
    send(std::string{object.substr(0, object.rfind('}'))} + R"(,"id":")" + id + "\"}");
    return take([&](const Line& line) { return line.has("id") && line["id"].string() == id; }, object);
}

Line Connection::must(std::string_view object) {
    Line reply = request(object);
    if (!reply.ok()) throw std::runtime_error(std::string{object} + " was refused: " + reply.text());
    return reply;
}

Line Connection::event(std::string_view name) {
    return take([&](const Line& line) { return line.event() == name; }, name);
}

std::optional<Line> Connection::next(Timeout timeout) {
    if (backlog_.empty()) return receive(timeout);
    return take([](const Line&) { return true; }, "a line");
}

Line Connection::take(const std::function<bool(const Line&)>& wanted, std::string_view what) {
    if (const auto found = std::ranges::find_if(backlog_, wanted); found != backlog_.end()) {
        Line line = std::move(*found);
        backlog_.erase(found);
        return line;
    }
    const auto deadline = Clock::now() + patience;
    while (auto line = receive(std::chrono::ceil<Timeout>(deadline - Clock::now()))) {
        if (wanted(*line)) return *line;
        backlog_.push_back(std::move(*line));
    }
    throw std::runtime_error((closed_ ? "closed while waiting for " : "timed out waiting for ") +
                             std::string{what.substr(0, 200)});
}

std::optional<Line> Connection::receive(Timeout timeout) {
    std::size_t end = 0;
    while ((end = received_.find('\n', taken_)) == std::string::npos) {
        received_.erase(0, std::exchange(taken_, 0));
        pollfd readable{.fd = socket_, .events = POLLIN};
        if (closed_ || timeout < Timeout{0} || poll(&readable, 1, static_cast<int>(timeout.count())) <= 0)
            return {};
        char bytes[65536];
        const ssize_t count = read(socket_, bytes, sizeof bytes);
        closed_ = count <= 0;
        if (!closed_) received_.append(bytes, count);
    }
    const std::size_t start = std::exchange(taken_, end + 1);
    return Line{received_.substr(start, end - start)};
}

bool listening(const fs::path& socket) {
    const int descriptor = connectTo(socket);
    return descriptor >= 0 && close(descriptor) == 0;
}

Daemon::Daemon(DaemonOptions options) : options_{std::move(options)} {
    start();
}

Daemon::~Daemon() {
    if (!process_) return;
    process_->signal(SIGTERM);
    process_->signal(SIGCONT);
    process_->waitFor(patience);
}

void Daemon::start() {
    Arguments command{cuedProgram, "--output", options_.output};
    if (options_.capture) command.insert(command.end(), {"--capture", folder_ / "capture.wav"});
    command.insert(command.end(), options_.arguments.begin(), options_.arguments.end());
    process_.emplace(command, launch());
    if (!eventually([&] { return !process_->running() || listening(socket()); }) || !process_->running()) {
        throw std::runtime_error("cued did not start: " + process_->err());
    }
    connect().must(R"({"op":"status"})");
}

int Daemon::stop() {
    process_->signal(SIGTERM);
    return process_->wait();
}

void Daemon::kill() {
    process_->signal(SIGKILL);
    process_->wait();
}

Audio Daemon::captured() {
    if (stop() != 0) throw std::runtime_error("cued did not end cleanly: " + process_->err());
    return readSound(folder_ / "capture.wav");
}

}  // namespace cued::test
