// Sound nodes: sounds that start and stop as their rows come into range and leave it.
#include "server/engine/nodes.hpp"
#include "protocol/json.hpp"
#include "protocol/limits.hpp"
#include "protocol/suggest.hpp"
#include "server/engine/channels.hpp"
#include "server/engine/cues.hpp"
#include "server/engine/endings.hpp"
#include "server/engine/handlers.hpp"
#include "server/engine/settings.hpp"
#include "server/engine/voices.hpp"

namespace cued::engine {
namespace {

using Coordinates = std::vector<double>;

const std::vector<std::int64_t>& displayOf(const Slice& slice) {
    static const std::vector<std::int64_t> firstThree{0, 1, 2};
    return slice.display ? *slice.display : firstThree;
}

double coordinate(const Coordinates& point, std::int64_t dimension) {
    return dimension < std::ssize(point) ? point[dimension] : 0;
}

// The slab says nothing of a dimension until the slice has given a place on it.
bool inSlab(const Slice& slice, const NodeOptions& options, const Coordinates& row) {
    const auto listed = [](const std::vector<std::int64_t>& list, std::int64_t each) {
        return std::ranges::find(list, each) != list.end();
    };
    for (std::int64_t dimension = 0; slice.at && dimension < std::min(std::ssize(row), std::ssize(*slice.at));
         ++dimension) {
        if (listed(displayOf(slice), dimension) || listed(options.extendToAll, dimension)) continue;
        const double middle = (*slice.at)[dimension];
        const double tolerance = slice.tolerance ? coordinate(*slice.tolerance, dimension) : 0;
        if (row[dimension] < middle - tolerance || row[dimension] > middle + tolerance) return false;
    }
    return true;
}

// Whether any of the rows that one of the node's voices stands for passes `test`.
template <class Test>
bool anyRow(const Node& node, std::size_t voice, Test test) {
    const auto& rows = node.declared.options.rows;
    if (rows.empty()) return true;
    if (node.positioned) return test(voice);
    for (std::size_t row = 0; row < rows.size(); ++row) {
        if (test(row)) return true;
    }
    return false;
}

bool rowAudible(const Stage& stage, const Node& node, std::size_t row) {
    const NodeOptions& options = node.declared.options;
    return node.audible ? (*node.audible)[row] != 0 : inSlab(stage.slice, options, options.rows[row]);
}

// Until its anchor is declared, a node sounds from its rows, or from the origin.
Vec3 placeOf(const Stage& stage, const Node& node, std::size_t row) {
    const NodeOptions& options = node.declared.options;
    if (const auto anchor = options.attachTo ? stage.anchors.find(*options.attachTo) : stage.anchors.end();
        anchor != stage.anchors.end()) {
        const auto& [name, low, high] = anchor->second;
        return {(low.x + high.x) / 2, (low.y + high.y) / 2, (low.z + high.z) / 2};
    }
    const auto& display = displayOf(stage.slice);
    const auto axis = [&](std::size_t i) {
        return options.rows.empty() || i >= display.size() ? 0 : coordinate(options.rows[row], display[i]);
    };
    return {axis(0), axis(1), axis(2)};
}

void startRow(Core& core, Stage& stage, const std::shared_ptr<Node>& node, std::size_t index) {
    const NodeOptions& options = node->declared.options;
    const auto& cue = cueNamed(stage, node->declared.cue);
    const PlayOptions play{.at = node->positioned ? Point{placeOf(stage, *node, index)} : Point{},
                           .volume = options.gain,
                           .fadeInMs = options.fadeInMs,
                           .delayMs = options.delayMs,
                           .spatial = options.spatial,
                           .facing = options.facing};
    const Launch plan{.cue = cue,
                      .options = play,
                      .channel = channelFor(*cue, options.channel),
                      .loop = options.trigger == Trigger::continuous,
                      .limited = false,
                      .timing = {.delay = core.offset + core.frames(options.delayMs)}};
    try {
        checkRoomFor(stage, plan);
    } catch (const Error&) {
        return;  // it stays due, and tries again at the next change
    }
    Node::Row& row = node->rows[index];
    if (row.voice != nullptr) stopVoice(core, *row.voice, options.fadeOutMs);
    row.due = false;
    row.voice = &launch(core, stage, plan);
    row.voice->node = node;
    row.voice->row = static_cast<std::uint32_t>(index);
    if (options.trigger == Trigger::once) core.lasting(stage, Spent{node->declared.node, {row.voice->row}});
}

void refreshNode(Core& core, Stage& stage, const std::shared_ptr<Node>& node) {
    const NodeOptions& options = node->declared.options;
    const bool byRange = options.trigger == Trigger::continuous || options.trigger == Trigger::once;
    const bool declared = findCue(stage, node->declared.cue) != nullptr;
    for (std::size_t i = 0; i < node->rows.size(); ++i) {
        Node::Row& row = node->rows[i];
        const bool inRange =
            anyRow(*node, i, [&](std::size_t each) { return rowAudible(stage, *node, each); });
        const bool wasInRange = std::exchange(row.inRange, inRange);
        if (byRange && inRange != wasInRange) row.due = inRange;
        const bool left = wasInRange && !inRange && options.trigger != Trigger::onDepart;

        if (row.voice != nullptr && (left || (!declared && row.voice->loop))) {
            if (!left) row.due = true;
            stopVoice(core, *row.voice, options.fadeOutMs);
        }
        if (row.voice != nullptr && node->positioned) {
            if (const Vec3 at = placeOf(stage, *node, i); at != row.voice->asked.at)
                moveVoice(core, *row.voice, at);
        }
        if (row.due && declared && stage.unlocked) startRow(core, stage, node, i);
    }
}

void refreshListed(Core& core, Stage& stage, const std::map<std::string, std::set<std::string>>& index,
                   const std::string& key) {
    const auto found = index.find(key);
    if (found == index.end()) return;
    for (const std::string& name : found->second) refreshNode(core, stage, stage.nodes.at(name));
}

// Declared again as it was, a node plays on, which is how it survives a level's reload. Loops of it that were
// stopped in between start again.
void revive(Core& core, Stage& stage, const std::shared_ptr<Node>& node) {
    if (node->declared.options.trigger != Trigger::continuous) return;
    for (Node::Row& row : node->rows) row.due = row.inRange && row.voice == nullptr;
    refreshNode(core, stage, node);
}

void unlist(std::map<std::string, std::set<std::string>>& index, const std::string& key,
            const std::string& node) {
    index[key].erase(node);
    if (index[key].empty()) index.erase(key);
}

void removeNode(Core& core, Stage& stage, const std::string& name) {
    const auto removed = stage.nodes.extract(name);
    if (!removed) return;
    const Node& node = *removed.mapped();
    const NodeOptions& options = node.declared.options;
    for (const Node::Row& row : node.rows) {
        if (row.voice != nullptr) stopVoice(core, *row.voice, options.fadeOutMs);
    }
    stage.nodeRows -= options.rows.size();
    unlist(stage.nodesByCue, node.declared.cue, node.declared.node);
    if (options.attachTo) unlist(stage.nodesByAnchor, *options.attachTo, node.declared.node);
    core.lasting(stage, protocol::RemoveNode{node.declared.node});
}

}  // namespace

void refreshNodesOf(Core& core, Stage& stage, const std::string& cue) {
    refreshListed(core, stage, stage.nodesByCue, cue);
}

void refreshNodes(Core& core, Stage& stage) {
    for (const auto& [name, node] : stage.nodes) refreshNode(core, stage, node);
}

void removeNodes(Core& core, Stage& stage) {
    while (!stage.nodes.empty()) removeNode(core, stage, std::string{stage.nodes.begin()->first});
}

void handle(Call& call, const protocol::SetNode& op) {
    Stage& stage = call.stage();
    const NodeOptions& options = op.options;
    const auto existing = stage.nodes.find(op.node);
    const protocol::SetNode* before = existing == stage.nodes.end() ? nullptr : &existing->second->declared;
    if (before != nullptr && before->cue == op.cue && before->options == options) {
        call.core.lasting(stage, op);
        revive(call.core, stage, existing->second);
        return;
    }
    if (before == nullptr && stage.nodes.size() >= limits::nodes)
        refuseOverLimit("nodes on a stage", limits::nodes);
    if (stage.nodeRows - (before != nullptr ? before->options.rows.size() : 0) + options.rows.size() >
        limits::nodeRows) {
        refuseOverLimit("node rows on a stage", limits::nodeRows);
    }
    if (options.channel) checkChannels(stage, std::array{std::string_view{*options.channel}});
    checkSpatial(overlaid(stage.settings.spatial, options.spatial));

    removeNode(call.core, stage, op.node);
    const auto node = stage.nodes[op.node] = std::make_shared<Node>();
    node->declared = op;
    node->positioned = options.positioned.value_or(!options.rows.empty() || options.attachTo);
    node->rows.resize(node->positioned ? std::max<std::size_t>(1, options.rows.size()) : 1);
    stage.nodeRows += options.rows.size();
    stage.nodesByCue[op.cue].insert(op.node);
    if (options.attachTo) stage.nodesByAnchor[*options.attachTo].insert(op.node);
    call.core.lasting(stage, op);
    refreshNode(call.core, stage, node);
}

void handle(Call& call, const Spent& op) {
    const auto found = call.stage().nodes.find(op.node);
    if (found == call.stage().nodes.end()) return;
    std::vector<Node::Row>& rows = found->second->rows;
    for (const std::int64_t index : op.rows) {
        if (index >= std::ssize(rows)) continue;
        rows[index].due = false;
        if (rows[index].voice != nullptr) stopVoice(call.core, *rows[index].voice, 0);
    }
}

void handle(Call& call, const protocol::RemoveNode& op) {
    removeNode(call.core, call.stage(), op.node);
}

void handle(Call& call, const protocol::SetSlice& op) {
    Stage& stage = call.stage();
    overlay(stage.slice.display, op.slice.display);
    overlay(stage.slice.at, op.slice.at);
    overlay(stage.slice.tolerance, op.slice.tolerance);
    call.core.lasting(stage, op);
    refreshNodes(call.core, stage);
}

void handle(Call& call, const protocol::SetAudible& op) {
    Stage& stage = call.stage();
    const auto found = stage.nodes.find(op.node);
    if (found == stage.nodes.end()) {
        protocol::Suggestion suggestion{op.node};
        for (const auto& [name, node] : stage.nodes) suggestion.consider(name);
        throw Error{ErrorCode::badField,
                    "field \"node\": there is none named " + protocol::quote(op.node) + suggestion.text()};
    }
    const std::size_t rows = found->second->declared.options.rows.size();
    if (op.rows && op.rows->size() != rows) {
        throw Error{ErrorCode::badField, "field \"rows\" must have " + std::to_string(rows) +
                                             " entries, as the node has, not " +
                                             std::to_string(op.rows->size())};
    }
    found->second->audible = op.rows;
    call.core.lasting(stage, op);
    refreshNode(call.core, stage, found->second);
}

void handle(Call& call, const protocol::Waypoint& op) {
    Stage& stage = call.stage();
    const Trigger trigger = op.on == Passage::arrive ? Trigger::onArrive : Trigger::onDepart;
    std::vector<std::pair<std::size_t, Interval>> conditions;
    conditions.reserve(op.when.size());
    for (const auto& [dimension, interval] : op.when)
        conditions.emplace_back(std::stoul(dimension), interval);
    for (const auto& entry : stage.nodes) {
        Node& node = *entry.second;
        if (node.declared.options.trigger != trigger) continue;
        const auto matches = [&](std::size_t row) {
            const Coordinates& point = node.declared.options.rows[row];
            return std::ranges::all_of(conditions, [&](const auto& condition) {
                const auto& [dimension, interval] = condition;
                return dimension < point.size() && point[dimension] >= interval.low &&
                       point[dimension] <= interval.high;
            });
        };
        for (std::size_t i = 0; i < node.rows.size(); ++i) node.rows[i].due = anyRow(node, i, matches);
        refreshNode(call.core, stage, entry.second);
    }
}

void handle(Call& call, const protocol::SetAnchor& op) {
    Stage& stage = call.stage();
    if (stage.anchors.size() >= limits::nodes && !stage.anchors.contains(op.anchor))
        refuseOverLimit("anchors on a stage", limits::nodes);
    protocol::SetAnchor& anchor = stage.anchors[op.anchor];
    anchor = {op.anchor, op.min.over(anchor.min.over({})), op.max.over(anchor.max.over({}))};
    call.core.lasting(stage, anchor);
    refreshListed(call.core, stage, stage.nodesByAnchor, op.anchor);
}

}  // namespace cued::engine
