// How the Courier brings the daemon and the mirror into agreement: on a new connection, and after missed
// events.
#include "client-lib/src/courier.hpp"

namespace cued::detail {

std::shared_ptr<Outcome> Courier::ask(std::deque<Command>& queue, Command command, Outcome::Reader reader) {
    command.outcome = std::make_shared<Outcome>(session_.weak_from_this(), Duration{}, reader);
    return queue.emplace_back(std::move(command)).outcome;
}

std::shared_ptr<Outcome> Courier::askForState(std::deque<Command>& queue) {
    return ask(queue, ownCommand(protocol::GetState{}), readWhole<protocol::State>);
}

void Courier::adoptState(Outcome& answer) {
    session_.adopt(*static_cast<const protocol::State*>(answer.get()));
}

void Courier::dial() {
    exchange_.emplace(session_, dialer_.dial());
    phase_ = Phase::greeting;
    step_ = ask(preamble_, ownCommand(hello_), readWhole<protocol::Welcome>);
}

// After each line, so that a state is taken in before the events that follow it.
void Courier::advance() {
    if (phase_ == Phase::greeting && step_->ready()) welcome();
    if (phase_ == Phase::redeclaring && preamble_.empty() && exchange_->quiet()) readState();
    if (phase_ == Phase::reading && step_->ready()) {
        adoptState(*step_);
        resume();
    }
    if (phase_ == Phase::ready) catchUp();
}

void Courier::welcome() {
    const protocol::Welcome* reply = nullptr;
    std::string shortfall;
    try {
        reply = static_cast<const protocol::Welcome*>(step_->get());
        if (isTooOld(reply->version)) shortfall = "it is version " + reply->version;
    } catch (const Error& refusal) {
        // The options were checked here, so it is the daemon that does not know a field.
        if (refusal.code() != ErrorCode::badField) throw;
        shortfall = refusal.what();
    }
    if (!shortfall.empty()) {
        if (!dialer_.turnPrivate())
            throw Error{ErrorCode::conflict, "the daemon is too old for this game: " + shortfall};
        exchange_.reset();
        phase_ = Phase::offline;
        return;
    }
    hello_.stage = reply->stage;
    const bool first = session_.update([&] {
        session_.stage = reply->stage;
        return std::exchange(session_.client, reply->client) == 0;
    });
    if (!first) return redeclare(reply->state);
    session_.adopt(reply->state);
    resume();
}

// A daemon that crashed has saved its stages, but not buffers; one that quit has saved nothing.
void Courier::redeclare(const protocol::State& state) {
    using protocol::Message;
    phase_ = Phase::redeclaring;
    settingsToRestore_.clear();
    session_.update([&] {
        const Mirror& mirror = session_.mirror;
        for (const Message& bank : session_.banks) ask(preamble_, {.body = bank});
        for (Command& command : mirror.cues.missingFrom(state.cues)) ask(preamble_, std::move(command));
        if (state.cues.empty() && state.settings.channels.empty()) {
            settingsToRestore_ = {Message::of(protocol::Configure{mirror.reportedSettings()}),
                                  Message::of(protocol::SetMuted{mirror.muted.reported()})};
        } else if (!session_.banks.empty()) {
            // The banks are about to put their channels back as they first were.
            settingsToRestore_ = {Message::of(protocol::Configure{state.settings})};
        }
    });
}

void Courier::readState() {
    for (const protocol::Message& body : settingsToRestore_) ask(preamble_, {.body = body});
    step_ = askForState(preamble_);
    phase_ = Phase::reading;
}

void Courier::resume() {
    session_.update([&] {
        backlog_.prepend(session_.roster.restoration());
        std::vector<Command> standing;
        for (auto& body : session_.mirror.connectionState()) standing.push_back({.body = std::move(body)});
        backlog_.prepend(std::move(standing));
        session_.connected = true;
    });
    phase_ = Phase::ready;
    dialDelay_ = {};
    firstConnection_->succeed();
}

// The events that the daemon dropped may have been changes to the stage, or to voices.
void Courier::catchUp() {
    if (catchingUp_ && catchingUp_->ready()) adoptState(*std::exchange(catchingUp_, {}));
    if (catchingUp_ || !exchange_->missedEvents()) return;
    // Last in line, behind any play that restores one of these voices.
    for (Command& question : session_.update([&] { return session_.roster.doubt(); }))
        backlog_.commands().push_back(std::move(question));
    catchingUp_ = askForState(backlog_.commands());
}

}  // namespace cued::detail
