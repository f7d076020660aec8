#include "client-lib/src/exchange.hpp"

#include <algorithm>

#include "client-lib/src/encode.hpp"
#include "protocol/limits.hpp"
#include "protocol/wire.hpp"

namespace cued::detail {
namespace {

constexpr std::chrono::milliseconds stallTime{250};
constexpr std::string_view batchOpening = R"({"op":"batch","ops":[)";
constexpr std::size_t batchClosingBytes = 32;

// A load is answered late, but takes its place in a batch like any change.
bool travelsAlone(const Command& command) {
    return command.outcome && command.as<protocol::Load>() == nullptr;
}

// What the library keeps depends on its reply, so it has an id even in a batch.
bool needsReply(const Command& command) {
    const auto* source = command.as<protocol::SetSource>();
    return command.outcome || command.creates != 0 || command.as<protocol::Snapshot>() != nullptr ||
           command.as<protocol::Get>() != nullptr ||
           (source != nullptr && source->options.spatial != Spatial{});
}

}  // namespace

bool Exchange::stalled() const {
    return !delivered() && Clock::now() - lastProgress_ > stallTime;
}

void Exchange::send(std::deque<Command>& commands) {
    if (written_ == line_.size()) {
        const bool held = receiptsDue_ > 0 && stalled();
        if (!upload_ && (commands.empty() || held)) return;
        if (delivered()) lastProgress_ = Clock::now();
        line_.clear();
        written_ = 0;
        if (!upload_) compose(commands);
        if (upload_) composeUploadPart();
        if (line_.empty()) return;
        line_ += '\n';
    }
    const std::size_t sent = connection_.sendSome(std::string_view{line_}.substr(written_));
    written_ += sent;
    // A line longer than the socket's buffer moves on only as the daemon reads it.
    if (sent > 0 && (sent < written_ || upload_)) lastProgress_ = Clock::now();
}

void Exchange::compose(std::deque<Command>& commands) {
    if (commands.size() > 1 && !travelsAlone(commands[0]) && !travelsAlone(commands[1]))
        composeBatch(commands);
    if (!line_.empty()) return;
    Command command = std::move(commands.front());
    commands.pop_front();
    if (command.as<protocol::Register>() != nullptr) {
        upload_ = std::move(command);
        uploaded_ = 0;
    } else if (!appendCommand(command, true, limits::lineBytes - 1)) {
        refuse(command, {ErrorCode::limit, "the " + protocol::quote(command.body.shape->name) +
                                               " request is longer than " +
                                               std::to_string(limits::lineBytes) + " bytes"});
        // Confirms it, in its turn.
        Command standIn{.body = protocol::Message::of(protocol::Batch{}), .sequence = command.sequence};
        appendCommand(standIn, true, limits::lineBytes);
    }
}

// Leaves the line empty if not even the first command fits.
void Exchange::composeBatch(std::deque<Command>& commands) {
    line_ = batchOpening;
    Command receipt;
    std::size_t count = 0;
    for (; count < limits::batchOps && !commands.empty() && !travelsAlone(commands.front()); ++count) {
        const Sequence sequence = commands.front().sequence;
        if (!appendCommand(commands.front(), false, limits::lineBytes - batchClosingBytes)) break;
        receipt.sequence = std::max(receipt.sequence, sequence);
        commands.pop_front();
        line_ += ',';
    }
    if (count == 0) {
        line_.clear();
        return;
    }
    line_.back() = ']';
    line_.append(",\"id\":").append(std::to_string(await(receipt, true))).push_back('}');
}

void Exchange::composeUploadPart() {
    uploaded_ = writeUploadPart(line_, *upload_, uploaded_, nextId_);
    if (uploaded_ < upload_->buffer.bytes().size()) return;
    ++upload_->timesSent;
    await(*upload_, false);
    upload_.reset();
}

// Takes the command, unless the line would outgrow `room`.
bool Exchange::appendCommand(Command& command, bool alone, std::size_t room) {
    const bool answered = alone || needsReply(command);
    const std::size_t before = line_.size();
    writeCommand(line_, command, answered ? nextId_ : 0);
    if (line_.size() > room) {
        line_.resize(before);
        return false;
    }
    ++command.timesSent;
    if (answered) await(command, !command.outcome);
    if (!command.outcome && !command.isLibrarysOwn()) unconfirmed_.push_back(std::move(command));
    return true;
}

std::uint64_t Exchange::await(const Command& command, bool isReceipt) {
    receiptsDue_ += isReceipt ? 1 : 0;
    Command kept{.body = command.body,
                 .outcome = command.outcome,
                 .creates = command.creates,
                 .buffer = command.buffer,
                 .sequence = command.sequence,
                 .queued = command.queued,
                 .timesSent = command.timesSent};
    awaited_.emplace_hint(awaited_.end(), nextId_, Awaited{std::move(kept), isReceipt});
    return nextId_++;
}

void Exchange::refuse(const Command& command, const Error& error) {
    if (!command.outcome) session_.dispatcher.report(error);
    session_.abandon(command, error);
}

void Exchange::receive() {
    connection_.receiveSome();
}

bool Exchange::handleLine() {
    const auto line = connection_.bufferedLine();
    if (!line) return false;
    if (!worthReading(*line)) return true;
    const protocol::Json json = document_.parse(*line);
    if (json.find("event")) {
        handleEvent(json);
    } else {
        handleReply(json);
    }
    return true;
}

// The events that come by the thousand are not parsed unless the game listens to them.
bool Exchange::worthReading(std::string_view line) const {
    constexpr std::string_view opening = R"({"event":")";
    if (!line.starts_with(opening)) return true;
    line.remove_prefix(opening.size());
    const std::string_view name = line.substr(0, line.find('"'));
    const bool frequent = name == CuePlayed::name || name == CueSkipped::name || name.starts_with("node:");
    return !frequent || session_.dispatcher.wants(name);
}

void Exchange::handleEvent(protocol::Json json) {
    const auto event = protocol::readEvent(json);
    if (!event) return;
    missedEvents_ = missedEvents_ || event->as<EventsMissed>() != nullptr;
    session_.follow(*event);
}

void Exchange::handleReply(protocol::Json reply) {
    lastProgress_ = Clock::now();
    const auto id = reply.find("id");
    auto entry =
        id ? awaited_.extract(static_cast<std::uint64_t>(id->number())) : decltype(awaited_)::node_type{};
    const Command& command = entry ? entry.mapped().command : protocol::defaultOf<Command>();
    const Sequence sequence = command.sequence;
    if (entry && entry.mapped().isReceipt) --receiptsDue_;
    if (!reply.find("error")) {
        session_.complete(command, reply);
    } else {
        const auto cause = protocol::readTrusted<protocol::Refusal>(reply).error;
        // Whoever waits on the future must find the mirror settled.
        if (command.outcome) session_.confirm(sequence);
        refuse(command, {cause.code, cause.message});
    }
    session_.confirm(sequence);
    while (!unconfirmed_.empty() && unconfirmed_.front().sequence <= sequence) unconfirmed_.pop_front();
}

std::vector<Command> Exchange::takeUnanswered() {
    std::vector<Command> commands{std::move_iterator{unconfirmed_.begin()},
                                  std::move_iterator{unconfirmed_.end()}};
    if (upload_) commands.push_back(std::move(*upload_));
    for (auto& [id, awaited] : awaited_) {
        if (awaited.command.outcome) commands.push_back(std::move(awaited.command));
    }
    std::ranges::stable_sort(commands, {}, &Command::sequence);
    unconfirmed_.clear();
    upload_.reset();
    awaited_.clear();
    return commands;
}

}  // namespace cued::detail
