// How calls pass from the game's threads to the library's, and news comes back.
#include "client-lib/src/session.hpp"

#include <sys/eventfd.h>

#include <system_error>

#include "protocol/daemon_ops.hpp"

namespace cued::detail {

Error silenceFor(Duration timeout) {
    return {ErrorCode::timeout,
            "the daemon did not answer within " + protocol::numberText(timeout.count()) + " ms"};
}

Session::Session(ClientOptions clientOptions)
    : options{std::move(clientOptions)}, wake_{::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)} {
    if (!wake_) throw Error{ErrorCode::limit, "eventfd: " + std::generic_category().message(errno)};
}

void Session::publish(std::unique_lock<SpinLock>& guard) {
    ring_.publish();
    const bool mustWake = ring_.published().sequence > drained_ && std::exchange(asleep_, false);
    guard.unlock();
    if (mustWake) wake();
}

void Session::release(std::unique_lock<SpinLock>& guard) {
    const Sequence last = ring_.next() - 1;
    publish(guard);
    if (!options.synchronous) return;
    awaitConfirmation(guard, last);
    dispatcher.poll();
}

void Session::awaitConfirmation(std::unique_lock<SpinLock>& guard, Sequence call) {
    guard.lock();
    const Duration limit = mirror.cues.anyLoading() ? options.loadTimeout : options.timeout;
    if (!confirmed_.wait_until(guard, deadlineAfter(limit),
                               [&] { return calls.confirmed >= call || closed_; })) {
        throw silenceFor(limit);
    }
    guard.unlock();
}

bool Session::beginFrame() {
    const std::lock_guard guard{lock_};
    return !options.synchronous && !std::exchange(inFrame_, true);
}

void Session::endFrame() {
    std::unique_lock guard{lock_};
    inFrame_ = false;
    publish(guard);
}

void Session::flush() {
    std::unique_lock guard{lock_};
    publish(guard);
}

void Session::sync() {
    const bool loading = read([&] { return mirror.cues.anyLoading(); });
    const auto outcome = ask(protocol::Sync{}, loading ? options.loadTimeout : options.timeout);
    outcome->dismiss();
    outcome->get();
    dispatcher.poll();
}

Subscription Session::onUnlock(std::function<void()> handler) {
    auto waiting = std::make_shared<Handler>([handler = std::move(handler)](const void*) { handler(); });
    const bool already = update([&] {
        if (!mirror.unlocked) enlist(onUnlock_, waiting);
        return mirror.unlocked;
    });
    if (already) waiting->call(nullptr);
    return Subscription{std::move(waiting)};
}

void Session::announceUnlock() {
    if (mirror.unlocked) dispatcher.notify(std::exchange(onUnlock_, {}));
}

void Session::drainInto(Backlog& backlog) {
    std::unique_lock guard{lock_};
    const auto until = ring_.published();
    const std::int64_t dropped = std::exchange(playsDropped_, 0);
    asleep_ = false;
    if (std::exchange(drained_, until.sequence) == until.sequence) return;
    guard.unlock();
    backlog.open(Clock::now());
    ring_.drain(until, backlog);
    backlog.close();
    update([&] { ring_.recycle(); });
    if (dropped == 0) return;
    dispatcher.report(
        {ErrorCode::limit, std::to_string(dropped) + " plays came faster than they could be sent"});
}

bool Session::fallAsleep() {
    const std::lock_guard guard{lock_};
    asleep_ = ring_.published().sequence == drained_;
    return asleep_;
}

void Session::wake() {
    ::eventfd_write(wake_.get(), 1);
}

void Session::clearWake() {
    eventfd_t count = 0;
    ::eventfd_read(wake_.get(), &count);
}

void Session::follow(const protocol::Message& event) {
    // Under the lock, so that a game that sees the change finds its event waiting.
    const std::lock_guard guard{lock_};
    dispatcher.publish(event);
    mirror.follow(event);
    roster.follow(event, client);
    announceUnlock();
}

void Session::adopt(const protocol::State& state) {
    const std::lock_guard guard{lock_};
    mirror.adopt(state);
    roster.paceAll();
    announceUnlock();
}

void Session::confirm(Sequence through) {
    update([&] { calls.confirmed = std::max(calls.confirmed, through); });
    if (options.synchronous) confirmed_.notify_all();
}

void Session::complete(const Command& command, std::optional<protocol::Json> reply) {
    if (!command.outcome) {
        if (const auto* source = command.as<protocol::SetSource>()) update([&] { roster.accept(*source); });
        if (const auto* get = command.as<protocol::Get>()) update([&] { roster.adopt(*get, *reply); });
        return;
    }
    update([&] {
        mirror.cues.finishDeclaration(command, true);
        const auto* bank = command.as<protocol::LoadBank>();
        if (bank == nullptr) return;
        std::erase_if(banks,
                      [&](protocol::View old) { return old.as<protocol::LoadBank>()->path == bank->path; });
        banks.push_back(command.body);
    });
    confirm(command.sequence);
    if (reply) {
        command.outcome->answer(*reply);
    } else {
        command.outcome->succeed();
    }
}

void Session::abandon(const Command& command, const Error& cause) {
    update([&] {
        mirror.cues.finishDeclaration(command, false);
        if (const auto* snapshot = command.as<protocol::Snapshot>())
            mirror.withdraw(*snapshot, command.sequence);
        if (command.creates != 0) roster.abandon(command.creates);
        if (const auto* crossfade = command.as<protocol::Crossfade>()) roster.abandon(*crossfade->fade);
    });
    if (command.outcome) command.outcome->fail(cause);
}

void Session::close() {
    update([&] {
        closed_ = true;
        connected = false;
        ring_.publish();
        roster.close();
        mirror.cues.predictAllRemoved();
        dispatcher.notify(std::exchange(onUnlock_, {}));
    });
    confirmed_.notify_all();
}

}  // namespace cued::detail
