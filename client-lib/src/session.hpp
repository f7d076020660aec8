#pragma once

#include <cued/client.hpp>

#include "client-lib/link/descriptor.hpp"
#include "client-lib/src/backlog.hpp"
#include "client-lib/src/roster.hpp"
#include "client-lib/src/spin_lock.hpp"
#include "protocol/codec.hpp"

namespace cued::detail {

Error silenceFor(Duration timeout);

template <class Reply>
Outcome::Value readWhole(protocol::Json reply) {
    return std::make_shared<Reply>(protocol::readTrusted<Reply>(reply));
}

// All that the game's threads share with the library's. A call takes the lock, updates the mirror, and
// leaves a record in the ring. It outlives its Client for as long as a handle does.
class Session : public std::enable_shared_from_this<Session> {
public:
    explicit Session(ClientOptions clientOptions);

    template <class Reading>
    auto read(Reading reading) const {
        const std::lock_guard guard{lock_};
        return reading();
    }
    // For changes that send nothing.
    template <class Update>
    auto update(Update change) {
        return read(change);
    }

    // Runs `change`, which may push one record, unless the client has gone.
    template <class Update>
    void call(Update change) {
        std::unique_lock guard{lock_};
        if (closed_) return;
        calls.current = ring_.next();
        change();
        if (!inFrame_) release(guard);
    }

    template <class Op>
    void send(Op op) {
        sendWhile(nullptr, std::move(op));
    }
    // Does nothing once `record` has ended.
    template <class Op>
    void sendWhile(const Record* record, Op op) {
        check(op);
        call([&] {
            if (record != nullptr && record->ended) return;
            predict(op);
            ring_.push(std::move(op));
        });
    }
    template <class Op>
    std::shared_ptr<Outcome> ask(Op op, Duration timeout, Outcome::Reader reader = nullptr) {
        check(op);
        auto outcome = std::make_shared<Outcome>(weak_from_this(), timeout, reader);
        Command command{.body = protocol::Message::of(std::move(op)), .outcome = outcome};
        call([&] { ring_.push(std::move(command)); });
        if (command.outcome) outcome->orphan();
        return outcome;
    }

    void play(std::string_view cue, const PlayOptions& playOptions);
    void place(std::string_view cue, const Point& at, const Point& facing, const Point& velocity);
    void move(VoiceRecord& voice, const Point& at);
    void move(SourceRecord& source, const Point& at);
    // A voice or a source.
    template <class T>
    void set(T& record, const Changes& changes);

    template <class Op>
    std::shared_ptr<Outcome> declare(Op op, Buffer buffer = {});
    Voice start(protocol::Play op);
    Request acquire(protocol::Acquire op);
    Source addSource(const SourceOptions& sourceOptions);
    Node addNode(protocol::SetNode op);
    Fade fade(protocol::Fade op);
    // With `named`, the new sound is a named loop and has no handle.
    Crossfade crossfade(protocol::Crossfade op, bool named);
    void abortFade(const FadeRecord& fade);

    // True if this began the frame, and so must end it.
    bool beginFrame();
    void endFrame();
    // Sends what an open frame holds.
    void flush();
    void sync();
    Subscription onUnlock(std::function<void()> handler);

    // The library's thread.

    int wakeFd() const { return wake_.get(); }
    // Moves the published records to the backlog.
    void drainInto(Backlog& backlog);
    // False if there is more to drain. Otherwise the next call signals wakeFd().
    bool fallAsleep();
    void clearWake();
    // Any thread.
    void wake();
    void follow(const protocol::Message& event);
    void adopt(const protocol::State& state);
    void confirm(Sequence through);
    // The daemon carried it out.
    void complete(const Command& command, std::optional<protocol::Json> reply);
    // It was refused, or will never be sent.
    void abandon(const Command& command, const Error& cause);
    // From here on calls do nothing, and every handle has ended.
    void close();

    const ClientOptions options;
    Dispatcher dispatcher;

    // Under the lock.
    Calls calls;
    Mirror mirror{calls};
    Roster roster{calls, mirror, dispatcher};
    std::vector<protocol::Message> banks;
    std::string stage;
    Id client = 0;
    bool connected = false;

private:
    template <class Op>
    static void check(const Op& op) {
        protocol::validate(protocol::View::of(op));
    }
    template <class Op>
    void predict(Op& op) {
        if constexpr (requires { mirror.predict(op); }) mirror.predict(op);
        if constexpr (requires { roster.predict(op); }) roster.predict(op);
    }
    template <class T>
    std::shared_ptr<T> makeRecord();
    std::shared_ptr<FadeRecord> makeFade(const Target& target, double durationMs);
    template <class Op, class Enlist>
    void create(Op op, std::initializer_list<Record*> records, Enlist enlistRecords);

    void release(std::unique_lock<SpinLock>& guard);
    void publish(std::unique_lock<SpinLock>& guard);
    void awaitConfirmation(std::unique_lock<SpinLock>& guard, Sequence call);
    void announceUnlock();

    mutable SpinLock lock_;
    bool closed_ = false;
    bool inFrame_ = false;
    bool asleep_ = false;
    std::int64_t playsDropped_ = 0;
    Ring<Backlog> ring_;
    Sequence drained_ = 0;
    Handlers onUnlock_;
    std::condition_variable_any confirmed_;
    link::Descriptor wake_;
};

}  // namespace cued::detail
