#include "client-lib/src/courier.hpp"

#include <poll.h>

#include <algorithm>
#include <csignal>

namespace cued::detail {
namespace {

using std::chrono::milliseconds;

constexpr milliseconds flushTime{500};
constexpr milliseconds thinningInterval{50};
constexpr milliseconds firstDialDelay{20};
constexpr milliseconds longestDialDelay{500};
// A request that was in flight at this many crashes may well be their cause.
constexpr int mostSendings = 3;
// A backlog this long is thinned even while the daemon keeps answering.
constexpr std::size_t longBacklog = 65'536;

// The game's signal handlers expect the game's threads.
std::thread threadWithoutSignals(std::function<void()> body) {
    sigset_t all;
    sigset_t before;
    ::sigfillset(&all);
    ::pthread_sigmask(SIG_SETMASK, &all, &before);
    std::thread thread{std::move(body)};
    ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
    ::pthread_setname_np(thread.native_handle(), "cued");
    return thread;
}

}  // namespace

Courier::Courier(Session& session)
    : session_{session},
      hello_{helloFor(session.options)},
      dialer_{session.options},
      firstConnection_{std::make_shared<Outcome>(session.weak_from_this(), session.options.timeout)} {
    firstConnection_->dismiss();
    session.stage = *hello_.stage;
    thread_ = threadWithoutSignals([this] { run(); });
}

Courier::~Courier() {
    session_.flush();
    closing_ = true;
    session_.wake();
    thread_.join();
    session_.close();
    giveUp();
    session_.dispatcher.close();
}

void Courier::run() {
    for (;;) {
        // Read before draining, so that the calls made before closing are all seen.
        if (!closeBy_ && closing_) closeBy_ = Clock::now() + flushTime;
        session_.drainInto(backlog_);
        if (finished()) return;
        try {
            turn();
        } catch (const Error& error) {
            disconnect(error);
        }
    }
}

bool Courier::finished() {
    if (!closeBy_) return false;
    if (!exchange_ || Clock::now() > *closeBy_) return true;
    return backlog_.commands().empty() && exchange_->delivered();
}

void Courier::turn() {
    if (!exchange_ && Clock::now() >= nextDial_) {
        dial();
        // Starting a daemon takes a while, and the ring has filled meanwhile.
        return;
    }
    thinBacklog();
    if (exchange_) exchange_->send(phase_ == Phase::ready ? backlog_.commands() : preamble_);
    if (!finished()) awaitWork();
    while (exchange_ && exchange_->handleLine()) advance();
}

// Now and then while the daemon lags, and once more as it comes back.
void Courier::thinBacklog() {
    const bool lagged = lagging_;
    lagging_ = phase_ != Phase::ready || exchange_->stalled();
    const bool overfull = lagging_ || backlog_.commands().size() > longBacklog;
    const bool caughtUp = lagged && !lagging_;
    const bool due = caughtUp || (overfull && Clock::now() >= nextThinning_ && backlog_.grown());
    if (!due) return;
    const Duration age = std::min(session_.options.staleAfter, Duration{Clock::now().time_since_epoch()});
    backlog_.thin(session_, Clock::now() - std::chrono::ceil<Clock::duration>(age));
    nextThinning_ = Clock::now() + thinningInterval;
}

void Courier::awaitWork() {
    const auto& waiting = phase_ == Phase::ready ? backlog_.commands() : preamble_;
    const bool writing = exchange_ && (exchange_->writing() || (!waiting.empty() && !exchange_->stalled()));
    std::array<pollfd, 2> watched{{
        {.fd = session_.wakeFd(), .events = POLLIN},
        {.fd = exchange_ ? exchange_->fd() : -1,
         .events = static_cast<short>(POLLIN | (writing ? POLLOUT : 0))},
    }};
    const bool idle = phase_ == Phase::ready && exchange_->delivered() && !closeBy_;
    const int timeoutMs = idle ? -1 : static_cast<int>(firstDialDelay.count());
    // While the daemon lags the ring is emptied on the timer, which spares the game a system call.
    const bool mayRest = (lagging_ && !idle) || session_.fallAsleep();
    ::poll(watched.data(), watched.size(), mayRest ? timeoutMs : 0);
    if (watched[0].revents != 0) session_.clearWake();
    if ((watched[1].revents & ~POLLOUT) != 0) exchange_->receive();
}

void Courier::disconnect(const Error& cause) {
    // A daemon that hangs up before its welcome was on its way out, and another can be started.
    if (!exchange_ || cause.code() != ErrorCode::noDaemon) firstConnection_->fail(cause);
    if (phase_ == Phase::ready)
        session_.dispatcher.report({cause.code(), std::string{cause.what()} + "; reconnecting"});
    if (exchange_) requeue(exchange_->takeUnanswered(), cause);
    exchange_.reset();
    preamble_.clear();
    catchingUp_.reset();
    phase_ = Phase::offline;
    dialDelay_ = std::clamp<Clock::duration>(dialDelay_ * 2, firstDialDelay, longestDialDelay);
    nextDial_ = Clock::now() + dialDelay_;
}

void Courier::requeue(std::vector<Command> unanswered, const Error& cause) {
    std::erase_if(backlog_.commands(), std::mem_fn(&Command::isLibrarysOwn));
    std::erase_if(unanswered, [&](const Command& command) {
        if (command.isLibrarysOwn()) return true;
        const bool overtaken =
            command.outcome && session_.read([&] { return session_.mirror.cues.overtaken(command); });
        // A one-shot may have been heard already.
        const bool hopeless = command.isOneShot() || command.timesSent >= mostSendings;
        if (overtaken) {
            session_.complete(command, std::nullopt);
        } else if (hopeless) {
            session_.abandon(command, cause);
        }
        return overtaken || hopeless;
    });
    backlog_.prepend(std::move(unanswered));
    session_.update([&] {
        session_.connected = false;
        session_.roster.loseConnection();
    });
}

void Courier::giveUp() {
    session_.drainInto(backlog_);
    if (exchange_) backlog_.prepend(exchange_->takeUnanswered());
    for (const Command& command : backlog_.commands()) {
        if (command.outcome) command.outcome->orphan();
    }
}

}  // namespace cued::detail
