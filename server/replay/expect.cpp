#include "server/replay/expect.hpp"

#include <algorithm>

#include "protocol/json.hpp"
#include "protocol/replies.hpp"
#include "protocol/suggest.hpp"

namespace cued::protocol {
namespace {

using FieldNames = std::vector<std::string_view>;

struct ClaimFields {
    FieldNames needsOneOf;
    FieldNames alsoTakes;
};

ClaimFields fieldsOf(replay::Claim claim) {
    using enum replay::Claim;
    switch (claim) {
        case event:
            return {{"event"}, {"stage", "cue", "reason", "node", "voice", "count", "min", "max"}};
        case heard:
            return {{"cue"}, {"stage", "minDb"}};
        case unheard:
            return {{"cue"}, {"stage", "maxDb"}};
        case silence:
            return {{}, {"maxDb"}};
        case level:
        case peak:
            return {{"minDb", "maxDb"}, {"stage", "cue"}};
        case loudness:
            return {{"minLufs", "maxLufs"}, {}};
        case louder:
            return {{"side"}, {"stage", "cue", "minDb"}};
        case noClick:
            return {{}, {"maxStep"}};
        case voices:
            return {{"max"}, {"stage", "cue"}};
        case noLimiting:
        case noLoops:
            break;
    }
    return {};
}

bool among(const FieldNames& names, std::string_view name) {
    return std::ranges::find(names, name) != names.end();
}

// A field that a claim ignored would look as if it were being checked.
std::string misplacedField(const replay::Expect& expect) {
    const auto [needsOneOf, alsoTakes] = fieldsOf(expect.that);
    const std::string claim = quote(nameOf(expect.that));
    bool complete = needsOneOf.empty();
    for (const Field& field : shapeOf<replay::Expect>().fields) {
        if (field.isRequired || field.name.ends_with("Ms") || field.type->size(field.in(&expect)) == 0)
            continue;
        if (among(needsOneOf, field.name)) {
            complete = true;
        } else if (!among(alsoTakes, field.name)) {
            return claim + " does not take " + quote(field.name);
        }
    }
    if (complete) return {};
    return claim + " needs " + quote(needsOneOf.front()) +
           (needsOneOf.size() > 1 ? " or " + quote(needsOneOf.back()) : "");
}

std::string unknownEvent(const replay::Expect& expect) {
    Suggestion suggestion{*expect.event};
    for (const Shape* shape : eventShapes()) {
        if (shape->name != *expect.event) {
            suggestion.consider(shape->name);
            continue;
        }
        for (const auto& [name, given] : {std::pair{"cue", expect.cue.has_value()},
                                          {"reason", expect.reason.has_value()},
                                          {"node", expect.node.has_value()},
                                          {"voice", expect.voice.has_value()}}) {
            if (given && shape->find(name) == nullptr) return quote(shape->name) + " has no " + quote(name);
        }
        const Field* reason = shape->find("reason");
        if (!expect.reason || reason->type->kind != Kind::choice) return {};
        const auto choices = reason->type->choices();
        if (among({choices.begin(), choices.end()}, *expect.reason)) return {};
        return quote(shape->name) + " never has the reason " + quote(*expect.reason);
    }
    return "no event named " + quote(*expect.event) + suggestion.text();
}

std::string expectFault(const replay::Expect& expect) {
    if (std::string fault = misplacedField(expect); !fault.empty()) return fault;
    if (expect.count && (expect.min || expect.max)) return R"(give "count", or "min" and "max", not both)";
    if (expect.min == 0 && !expect.max) return R"("min" of 0 with no "max" cannot fail)";
    if (expect.stage && !expect.cue && !expect.event && expect.that != replay::Claim::voices)
        return R"("stage" needs a "cue", because the stages are heard together)";
    return expect.event ? unknownEvent(expect) : "";
}

}  // namespace

CUED_NAMES(replay::Claim, "event", "heard", "unheard", "silence", "level", "peak", "loudness", "louder",
           "noClick", "noLimiting", "voices", "noLoops")
CUED_NAMES(replay::Side, "left", "right")

// clang-format off
CUED_SHAPE(replay::Expect, declare<T>("expect", "Say what the render should be like", {
    field("that", &T::that).required(),
    field("event", &T::event),
    field("cue", &T::cue),
    field("stage", &T::stage),
    field("reason", &T::reason),
    field("node", &T::node),
    field("voice", &T::voice).id(),
    field("count", &T::count).range(0, 1e15),
    field("min", &T::min).range(0, 1e15),
    field("max", &T::max).range(0, 1e15),
    field("side", &T::side),
    field("minDb", &T::minDb).range(-200, 200),
    field("maxDb", &T::maxDb).range(-200, 200),
    field("minLufs", &T::minLufs).range(-70, 20),
    field("maxLufs", &T::maxLufs).range(-70, 20),
    field("maxStep", &T::maxStep).positive(2),
    field("fromMs", &T::fromMs).duration(),
    field("toMs", &T::toMs).duration(),
}).checked<T, expectFault>())
// clang-format on

}  // namespace cued::protocol
