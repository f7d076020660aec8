#pragma once

#include <sys/types.h>

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "protocol/codec.hpp"
#include "tests/support/files.hpp"

// Real processes and real sockets. A wait that runs out throws, unless it returns an optional or a bool.
namespace cued::test {

using Timeout = std::chrono::milliseconds;
inline constexpr Timeout patience{20'000};

inline constexpr const char* cuedProgram = CUED_BUILD_DIR "/server/cued";
inline constexpr const char* cuectlProgram = CUED_BUILD_DIR "/tools/cuectl";

bool eventually(const std::function<bool()>& condition, Timeout timeout = patience);

using Arguments = std::vector<std::string>;
using Environment = std::map<std::string, std::string>;

struct Launch {
    // A process inherits only PATH and the sanitizers' options, and can reach no sound server. These win.
    Environment environment;
    // HOME; the XDG folders are `run`, `state` and `config` in it. A new private folder if empty.
    std::filesystem::path home;
    std::filesystem::path directory;  // `home` if empty
    // All of standard input. Without it, standard input is a pipe that stays open until closeInput().
    std::optional<std::string> input;
};

// Killed on destruction. A status is the exit code, or 128 plus the signal.
class Process {
public:
    explicit Process(const Arguments& command, const Launch& launch = {});
    ~Process();
    Process(const Process&) = delete;
    Process& operator=(const Process&) = delete;

    pid_t pid() const { return pid_; }
    void signal(int number) const;
    void write(std::string_view text) const;
    void closeInput();
    std::optional<int> waitFor(Timeout timeout);
    int wait();
    bool running() { return !waitFor(Timeout{0}); }
    // What it has written so far.
    std::string out() const { return readText(files_ / "out"); }
    std::string err() const { return readText(files_ / "err"); }

private:
    TempDir files_;
    pid_t pid_ = 0;
    int input_ = -1;
    std::optional<int> status_;
};

struct Finished {
    int status = 0;
    std::string out;
    std::string err;
};
Finished run(const Arguments& command, Launch launch = {});

// One JSON line, parsed. A Json taken from it is valid while a copy of it lives.
class Line {
public:
    explicit Line(std::string text);

    const std::string& text() const { return text_; }
    protocol::Json json() const { return document_->root(); }
    bool has(std::string_view key) const { return json().find(key).has_value(); }
    protocol::Json operator[](std::string_view key) const;
    template <class T>
    T as() const {
        return protocol::readTrusted<T>(json());
    }

    bool ok() const { return (*this)["ok"].boolean(); }
    // Each is empty where the line has none.
    std::string event() const;
    std::string code() const { return errorPart("code"); }
    std::string message() const { return errorPart("message"); }

private:
    std::string errorPart(std::string_view key) const;

    std::string text_;
    std::shared_ptr<protocol::Document> document_;
};

class Connection {
public:
    explicit Connection(const std::filesystem::path& socket);
    ~Connection();
    Connection(Connection&& other) noexcept;

    int descriptor() const { return socket_; }
    void sendBytes(std::string_view bytes) const;
    void send(std::string_view line) const { sendBytes(std::string{line} + '\n'); }
    void finishSending() const;

    // Adds an id to the object, and returns its reply. Lines that come first are kept in backlog().
    Line request(std::string_view object);
    // The same, but throws if it is refused.
    Line must(std::string_view object);
    // Takes the first such event, from the backlog or as it comes.
    Line event(std::string_view name);
    // Takes the next line, backlog first. Nothing on a timeout, or once the daemon has closed its end.
    std::optional<Line> next(Timeout timeout = patience);
    std::vector<Line>& backlog() { return backlog_; }
    bool closed() const { return closed_; }

private:
    std::optional<Line> receive(Timeout timeout);
    Line take(const std::function<bool(const Line&)>& wanted, std::string_view what);

    int socket_;
    std::string received_;
    std::size_t taken_ = 0;
    std::vector<Line> backlog_;
    int requests_ = 0;
    bool closed_ = false;
};

bool listening(const std::filesystem::path& socket);

struct DaemonOptions {
    Arguments arguments;
    std::string output = "null";
    bool capture = false;
    Environment environment;
};

// A `cued` that is answering on a private socket. Its working directory, and so its asset root, is folder().
class Daemon {
public:
    explicit Daemon(DaemonOptions options = {});
    // With SIGTERM, so that a sanitizer sees the daemon's end, and its leaks.
    ~Daemon();

    const std::filesystem::path& folder() const { return folder_.path(); }
    // Also the default socket of a process that is started with launch().
    std::filesystem::path socket() const { return folder_ / "run/cued/socket"; }
    Launch launch() const { return {.environment = options_.environment, .home = folder()}; }
    Connection connect() const { return Connection{socket()}; }
    Process& process() { return *process_; }

    // SIGTERM; returns the status.
    int stop();
    // SIGKILL, leaving whatever a crash leaves.
    void kill();
    // Again, after stop() or kill(), with the same folders.
    void start();
    // Stops the daemon, and reads what it captured.
    Audio captured();

private:
    DaemonOptions options_;
    TempDir folder_;
    std::optional<Process> process_;
};

}  // namespace cued::test
