#include "client-lib/src/backlog.hpp"

namespace cued::detail {
namespace {

// A list this long fits in a line, even with every digit written out.
constexpr std::size_t positionsPerMove = 8192;

}  // namespace

void Backlog::take(Sequence sequence, const Position& position, Names /*names*/) {
    last_ = sequence;
    ++takenSinceThinning_;
    auto& list = gathered_[position.ofSource ? 1 : 0];
    list.push_back(position);
    if (list.size() == positionsPerMove) closeList(list);
}

void Backlog::take(Sequence sequence, const QuickPlay& play, Names names) {
    PlayOptions options{.at = play.at, .volume = play.volume, .speed = play.speed, .pan = play.pan};
    if (!names.channel.empty()) options.channel = names.channel;
    if (play.source != 0) options.source = play.source;
    take(sequence, std::move(options), names);
}

void Backlog::take(Sequence sequence, PlayOptions&& options, Names names) {
    take(sequence, protocol::Play{.cue = std::string{names.cue}, .options = std::move(options)}, names);
}

void Backlog::take(Sequence sequence, protocol::Place&& place, Names names) {
    place.cue = names.cue;
    take(sequence, Command{.body = protocol::Message::of(std::move(place))});
}

void Backlog::take(Sequence sequence, Command&& command, Names /*names*/) {
    // A question must see the moves before it, and a request that may carry `at` must come after them.
    const auto* set = command.as<protocol::Set>();
    const bool updatesSource = command.as<protocol::SetSource>() != nullptr && command.creates == 0;
    if (command.outcome || updatesSource || (set != nullptr && set->changes.at)) close();
    command.sequence = last_ = sequence;
    command.queued = now_;
    commands_.push_back(std::move(command));
    ++takenSinceThinning_;
}

void Backlog::close() {
    for (auto& list : gathered_) closeList(list);
}

void Backlog::closeList(std::vector<Position>& positions) {
    if (positions.empty()) return;
    commands_.push_back({.positions = positions, .sequence = last_, .queued = now_});
    positions.clear();
}

void Backlog::prepend(std::vector<Command> commands) {
    takenSinceThinning_ += commands.size();
    commands_.insert(commands_.begin(), std::move_iterator{commands.begin()},
                     std::move_iterator{commands.end()});
}

}  // namespace cued::detail
