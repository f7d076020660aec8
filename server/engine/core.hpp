#pragma once

#include <cmath>
#include <functional>

#include "protocol/replies.hpp"
#include "server/engine/engine.hpp"
#include "server/engine/model.hpp"
#include "server/mixer/mixer.hpp"

namespace cued::engine {

// A look at the mixer: `look` runs on the audio thread, then `done` on the control thread.
struct Question final : mixer::Query {
    void answer() noexcept override {
        if (look) look();
    }
    std::function<void()> look;
    std::function<void(Frame block)> done;
};

// Who an event is for, beside the rule of each client's filter.
struct Audience {
    ClientId except = 0;  // unless it mirrors
    ClientId owner = 0;   // the event holds this client's numbers
    ClientId owedTo = 0;  // if it mirrors, it could not make up for missing the event
    bool mirrorsOnly = false;
    bool logOnly = false;
};

// All of the engine's state, and the few things that every part of it does. Control thread.
struct Core {
    Core(Config itsConfig, assets::Library& itsLibrary, Host& itsHost);

    Config config;
    assets::Library& library;
    Host& host;
    mixer::Mixer mixer;

    Frame seen = 0;  // how far the mixer's notices have been taken in
    int offset = 0;  // of the request in hand, within its block
    std::optional<Frame> noticeFrame;
    std::deque<mixer::Notice> notices;
    std::uint64_t inputs = 0;
    bool outputOpened = false;
    double load = 0;
    std::int64_t underruns = 0;
    Frame lastSound = 0;

    std::map<ClientId, Client> clients;
    std::map<std::string, std::unique_ptr<Stage>, std::less<>> stages;
    std::vector<std::unique_ptr<Stage>> closingStages;
    std::unordered_map<const Fade*, std::unique_ptr<Fade>> fades;
    std::unordered_map<const mixer::Query*, std::unique_ptr<Question>> questions;
    std::map<std::int64_t, Load> loads;
    std::int64_t lastLoad = 0;

    bool journalling = false;
    std::vector<Entry> uncommitted;
    Frame lastJournalledSeen = 0;

    Frame frames(double ms) const { return std::llround(ms * config.rate / 1000); }
    double milliseconds(double frameCount) const { return frameCount * 1000 / config.rate; }
    Frame now() const { return noticeFrame.value_or(seen + offset); }
    double clockMs(const Stage& stage, Frame frame) const {
        return milliseconds(static_cast<double>(frame - stage.born));
    }
    Client* findClient(ClientId id);

    template <class Event>
    void emit(Stage& stage, Event event, const Audience& audience = {}) {
        event.t = stage.t.value_or(std::max(0.0, clockMs(stage, now())));
        deliver(stage, protocol::View::of(event), audience);
    }
    // To the clients that have not acted yet, and so count as on the default stage.
    void tellNewcomers(protocol::View event, const Audience& audience = {});
    template <class Op>
    void lasting(const Stage& stage, const Op& change) {
        host.onLastingChange(stage.name, protocol::View::of(change));
    }

    void sendReply(const Pending& to, protocol::View body = {});
    void sendRefusal(const Pending& to, const Error& error);
    // Settles a reply that was deferred.
    void finish(const Pending& to, protocol::View body = {});
    void fail(const Pending& to, const Error& error);

    // `done` runs after the events of the block that applies the commands posted so far.
    void afterBlock(std::function<void(Frame)> done, std::function<void()> look = {});
    Question& ask(std::function<void(Frame)> done, std::function<void()> look = {});

private:
    void deliver(const Stage& stage, protocol::View event, const Audience& audience);
    void offer(const Client& client, protocol::View event, const Audience& audience);
    std::string line_;
};

// One request in hand. A handler that neither replies nor defers has succeeded with nothing to say, and one
// that throws Error must have changed nothing.
struct Call {
    Core& core;
    Client& client;
    Pending pending;
    bool answered = false;

    // Joins the default stage if the client has none.
    Stage& stage();

    template <class Body>
    void reply(const Body& body) {
        answered = true;
        core.sendReply(pending, protocol::View::of(body));
    }
    Pending defer() {
        answered = true;
        ++client.owed;
        return pending;
    }
};

[[noreturn]] void refuseOverLimit(std::string_view what, std::size_t most);

}  // namespace cued::engine
