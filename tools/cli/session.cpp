#include "tools/cli/session.hpp"

#include <poll.h>
#include <sys/syscall.h>

#include <algorithm>
#include <deque>
#include <thread>

#include "client-lib/link/socket_path.hpp"
#include "client-lib/link/spawn.hpp"
#include "protocol/design_ops.hpp"
#include "protocol/limits.hpp"
#include "protocol/suggest.hpp"
#include "protocol/wire.hpp"
#include "tools/cli/interrupt.hpp"
#include "tools/cli/output.hpp"
#include "tools/cli/stage_choice.hpp"

namespace cued::cli {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view replyStart = R"({"id":"cuectl",)";
constexpr std::string_view requestId = R"("cuectl")";

template <class... Op>
bool isAnyOf(protocol::View op) {
    return ((op.as<Op>() != nullptr) || ...);
}

bool mayDecode(protocol::View op) {
    using namespace protocol;
    return isAnyOf<Load, Register, LoadBank, ApplyBank, Reload, Batch, Record>(op);
}

void noteNearMiss(const protocol::Status& status, const std::string& stage) {
    if (findStage(status, stage) != nullptr) return;
    protocol::Suggestion suggestion{stage};
    for (const auto& each : status.stages) suggestion.consider(each.stage);
    if (!suggestion.text().empty())
        printError("the stage " + protocol::quote(stage) + " is new" + suggestion.text());
}

}  // namespace

bool needsStage(protocol::View op) {
    using namespace protocol;
    return !isAnyOf<GetStatus, GetDevices, SetOutput, Quit>(op);
}

bool lostDaemon(const Error& error) {
    return error.code() == ErrorCode::noDaemon || error.code() == ErrorCode::timeout;
}

class Session::Connection {
public:
    explicit Connection(link::Descriptor socket) : link_{std::move(socket)} {}

    int descriptor() const { return link_.fd(); }
    void send(std::string_view line, link::Timeout patience) { link_.send(line, patience); }

    std::string awaitReply(link::Timeout patience) {
        const auto deadline = link::after(patience);
        while (auto line = link_.receive(std::chrono::ceil<link::Timeout>(deadline - Clock::now()))) {
            if (line->starts_with(replyStart)) return std::move(*line);
            kept_.push_back(std::move(*line));
        }
        throw Error{ErrorCode::timeout,
                    "the daemon did not answer in " + durationText(static_cast<double>(patience.count()))};
    }

    bool hasLine() const { return !kept_.empty() || link_.hasBufferedLine(); }

    std::optional<std::string> nextLine(Clock::time_point deadline) {
        if (!kept_.empty()) {
            std::string line = std::move(kept_.front());
            kept_.pop_front();
            return line;
        }
        while (!interrupted()) {
            if (const auto line = link_.bufferedLine()) return std::string{*line};
            if (awaitBytes(deadline)) {
                link_.receiveSome();
            } else if (Clock::now() >= deadline) {
                break;
            }
        }
        return std::nullopt;
    }

private:
    bool awaitBytes(Clock::time_point deadline) const {
        const auto now = Clock::now();
        const auto wait = std::chrono::ceil<link::Timeout>(std::clamp(deadline, now, now + 1h) - now);
        pollfd sources[] = {{link_.fd(), POLLIN, 0}, {interruptDescriptor(), POLLIN, 0}};
        return poll(sources, 2, static_cast<int>(wait.count())) > 0 && sources[0].revents != 0;
    }

    link::LineConnection link_;
    std::deque<std::string> kept_;
};

Session::Session(Options options) : options_{std::move(options)} {}
Session::~Session() = default;

std::filesystem::path Session::socketPath() const {
    return options_.socket ? std::filesystem::path{*options_.socket} : link::defaultSocketPath();
}

void Session::connect() {
    if (connection_) return;
    if (auto socket = link::connect(socketPath(), options_.patience)) {
        connection_ = std::make_unique<Connection>(std::move(socket));
    } else if (options_.startsDaemon) {
        connection_ = std::make_unique<Connection>(link::spawn({.socket = socketPath()}).connection);
        // A one-shot that came before the output had opened would not be heard.
        const auto status = settledStatus();
        if (!status.output && status.outputFault)
            printError("started a daemon, but it has no output: " + *status.outputFault);
    } else {
        throw Error{ErrorCode::noDaemon, "no daemon is listening on " + socketPath().string()};
    }
}

protocol::Status Session::settledStatus() {
    const auto deadline = Clock::now() + 3s;
    while (true) {
        auto status = ask<protocol::Status>(protocol::GetStatus{});
        if (status.output || status.outputFault || Clock::now() >= deadline) return status;
        std::this_thread::sleep_for(5ms);
    }
}

protocol::Json Session::quitDaemon() {
    const auto pid = ask<protocol::Status>(protocol::GetStatus{}).pid;
    const link::Descriptor process{static_cast<int>(syscall(SYS_pidfd_open, pid, 0))};
    const auto reply = tell(protocol::Quit{});
    close();
    if (process) link::awaitReady(process.get(), POLLIN, link::after(options_.patience));
    return reply;
}

template <class Use>
auto Session::withConnection(Use use) {
    connect();
    try {
        return use(*connection_);
    } catch (const Error&) {
        close();
        throw;
    }
}

void Session::close() {
    connection_.reset();
    welcome_.reset();
}

const protocol::Welcome& Session::join(protocol::Hello hello) {
    if (!hello.stage) {
        const auto status = ask<protocol::Status>(protocol::GetStatus{});
        hello.stage = chooseStage(status, options_.stage);
        noteNearMiss(status, *hello.stage);
    }
    if (!hello.name) hello.name = "cuectl";
    if (!hello.events) hello.events.emplace();
    hello.tool = true;
    return welcome_.emplace(protocol::readTrusted<protocol::Welcome>(exchange(protocol::View::of(hello))));
}

const protocol::Welcome& Session::welcome() {
    return welcome_ ? *welcome_ : join({});
}

protocol::Json Session::request(protocol::View op) {
    if (needsStage(op)) welcome();
    return exchange(op);
}

protocol::Json Session::exchange(protocol::View op) {
    std::string line;
    protocol::writeRequest(line, op, requestId);
    if (line.size() > limits::lineBytes) {
        throw Error{ErrorCode::limit,
                    "a request may be at most " + std::to_string(limits::lineBytes) + " bytes long"};
    }
    const std::string answer = withConnection([&](Connection& connection) {
        connection.send(line, options_.patience);
        return connection.awaitReply(mayDecode(op) ? 10min : options_.patience);
    });
    const auto reply = reply_.parse('{' + answer.substr(replyStart.size()));
    if (!reply.find("error")) return reply;
    const auto cause = protocol::readTrusted<protocol::Refusal>(reply).error;
    throw Error{cause.code, cause.message};
}

std::optional<std::string> Session::nextLine(Clock::time_point deadline) {
    return withConnection([&](Connection& connection) { return connection.nextLine(deadline); });
}

std::optional<Event> Session::nextEvent(Clock::time_point deadline) {
    auto line = nextLine(deadline);
    if (!line) return std::nullopt;
    auto message = protocol::readEvent(event_.parse(*line));
    return Event{std::move(*line), std::move(message).value_or(protocol::Message{})};
}

bool Session::hasLine() const {
    return connection_ && connection_->hasLine();
}

void Session::sendRaw(std::string_view line) {
    withConnection([&](Connection& connection) { connection.send(line, options_.patience); });
}

int Session::descriptor() const {
    return connection_ ? connection_->descriptor() : -1;
}

}  // namespace cued::cli
