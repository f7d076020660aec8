// What a backlog can do without, while the daemon lags.
#include <algorithm>
#include <unordered_set>

#include "client-lib/src/session.hpp"
#include "protocol/limits.hpp"

namespace cued::detail {
namespace {

// Past this many stale commands, only the last request of each kind for each thing is kept.
constexpr std::size_t crowdedCommands = 16'384;

bool setsValues(const Command& command) {
    const auto* shape = command.body.shape;
    static const auto shapes =
        protocol::shapesOf<protocol::Tick, protocol::SetListener, protocol::Place, protocol::Set,
                           protocol::SetMuted, protocol::Focus, protocol::SetSlice, protocol::SetAudible,
                           protocol::SetAnchor>();
    return std::ranges::find(shapes, shape) != shapes.end();
}

bool namesSomething(std::string_view field) {
    static constexpr std::array<std::string_view, 11> names{
        "cue", "voice", "channel", "source", "request", "node", "anchor", "snapshot", "all", "owner", "path"};
    return std::ranges::find(names, field) != names.end();
}

// The same for two requests when the later leaves nothing of the earlier: its op, what it acts on, and
// which fields it gives.
std::string overwritingKey(protocol::View body) {
    std::string key{body.shape->name};
    for (const protocol::Field& field : body.shape->fields) {
        const void* value = field.in(body.data);
        key += ',';
        if (namesSomething(field.name) || field.type->kind == protocol::Kind::map) {
            protocol::writeValue(key, *field.type, value);
        } else if (field.type->kind == protocol::Kind::point) {
            key += static_cast<char>('0' + static_cast<const Point*>(value)->dimensions);
        } else if (field.type->kind == protocol::Kind::optional && field.type->size(value) != 0) {
            key += '+';
        }
    }
    return key;
}

// The number in a request's "voice", "source" or "request", or 0.
Id numberIn(protocol::View body, std::string_view name) {
    const protocol::Field* field = body.shape->find(name);
    if (field == nullptr) return 0;
    const void* value = field->in(body.data);
    if (field->type->kind == protocol::Kind::integer) return *static_cast<const Id*>(value);
    return static_cast<const std::optional<Id>*>(value)->value_or(0);
}

// One pass over a backlog.
class Thinning {
public:
    Thinning(Session& session, Clock::time_point staleBefore)
        : session_{session}, staleBefore_{staleBefore} {}

    // Oldest first.
    void dropPointless(std::deque<Command>& commands) {
        std::size_t left = commands.size();
        std::erase_if(commands, [&](const Command& command) {
            const bool overflowing = left-- > limits::voices + limits::sources && command.creates != 0;
            if (command.body.shape == nullptr || !(pointless(command) || (overflowing && stale(command))))
                return false;
            if (command.creates != 0) neverMade_.insert(command.creates);
            drop(command);
            return true;
        });
    }

    // Newest first.
    void dropOverwritten(std::deque<Command>& commands) {
        const bool crowded = commands.size() > crowdedCommands;
        std::deque<Command> kept;
        for (; !commands.empty(); commands.pop_back()) {
            Command& command = commands.back();
            if (command.body.shape == nullptr) {
                dropOldPositions(command.positions);
                if (command.positions.empty()) continue;
            } else if (overwritten(command, crowded)) {
                drop(command);
                continue;
            }
            kept.push_front(std::move(command));
        }
        commands = std::move(kept);
    }

private:
    bool stale(const Command& command) const { return command.queued < staleBefore_; }

    bool known(Id id) const {
        return session_.read([&] { return session_.roster.knows(id); });
    }

    bool pointless(const Command& command) const {
        // A crossfade also stops a sound.
        if (command.as<protocol::Crossfade>() != nullptr) return false;
        if (neverMade_.contains(numberIn(command.body, "source"))) return true;
        if (neverMade_.contains(numberIn(command.body, "request"))) return true;
        if (!stale(command)) return false;
        if (command.isOneShot()) return true;
        if (command.creates != 0 && command.as<protocol::Fade>() == nullptr) {
            return session_.read([&] { return session_.roster.unwanted(command.creates); });
        }
        const Id voice = numberIn(command.body, "voice");
        return voice != 0 && !command.outcome && numberIn(command.body, "owner") == 0 && !known(voice);
    }

    bool overwritten(const Command& command, bool crowded) {
        // The mirror is waiting for that answer.
        if (command.isLibrarysOwn() && (command.outcome || command.as<protocol::Get>() != nullptr))
            return false;
        const bool values = setsValues(command);
        if (!values && (!crowded || command.isOneShot())) return false;
        const bool seen = !keys_.insert(overwritingKey(command.body)).second;
        return seen && (values || (stale(command) && command.as<protocol::SetSource>() == nullptr));
    }

    void dropOldPositions(std::vector<Position>& positions) {
        std::vector<Position> kept;
        for (auto each = positions.rbegin(); each != positions.rend(); ++each) {
            if (moved_.insert(each->id).second && known(each->id)) kept.push_back(*each);
        }
        positions = std::move(kept);
    }

    void drop(const Command& command) {
        if (command.outcome) command.outcome->dismiss();
        session_.abandon(command,
                         {ErrorCode::limit, "the request was dropped, as the daemon is not reading"});
    }

    Session& session_;
    Clock::time_point staleBefore_;
    std::unordered_set<Id> neverMade_;
    std::unordered_set<Id> moved_;
    std::unordered_set<std::string> keys_;
};

}  // namespace

bool Backlog::grown() const {
    return takenSinceThinning_ * 2 >= keptByThinning_ || commands_.size() < crowdedCommands / 4;
}

void Backlog::thin(Session& session, Clock::time_point staleBefore) {
    Thinning thinning{session, staleBefore};
    thinning.dropPointless(commands_);
    thinning.dropOverwritten(commands_);
    keptByThinning_ = commands_.size();
    takenSinceThinning_ = 0;
}

}  // namespace cued::detail
