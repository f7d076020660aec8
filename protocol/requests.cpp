#include "protocol/requests.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "protocol/json.hpp"
#include "protocol/limits.hpp"

namespace cued::protocol {
namespace {

std::string helloFault(const Hello& hello) {
    if (hello.protocol == version) return {};
    return "field \"protocol\" is " + std::to_string(hello.protocol) + ", but this daemon speaks " +
           std::to_string(version);
}

std::string registerFault(const Register& op) {
    return op.rate.has_value() != op.channels.has_value() ? R"(give "rate" and "channels" together)" : "";
}

std::string choiceFault(const Play& play) {
    return play.cue.has_value() == !play.oneOf.empty() ? R"(give either "cue" or a "oneOf" that is not empty)"
                                                       : "";
}

std::string playOpFault(const Play& play) {
    if (play.options.loop && !play.voice)
        return R"("loop" needs a "voice" to stop it by; or use the op "loop")";
    return choiceFault(play);
}

std::string crossfadeFault(const Crossfade& op) {
    if (op.play.once) return R"("once" does not go with a crossfade)";
    return op.from.cue && !op.play.voice ? choiceFault(op.play) : playOpFault(op.play);
}

std::string acquireFault(const Acquire& op) {
    return choiceFault(op.play);
}

std::string setFault(const Set& op) {
    const Changes& changes = op.changes;
    const bool group = op.target.channel || op.target.all;
    if (changes.suspended && (group || op.target.source))
        return R"(field "suspended" needs a "voice" or a "cue")";
    if (!group) return {};
    if (changes.volume && (*changes.volume < 0 || *changes.volume > 1)) {
        return "field \"volume\" must be from 0 to 1 for a channel, not " + numberText(*changes.volume);
    }
    const bool placed = changes.at || changes.facing || changes.velocity || changes.occlusion;
    return placed ? R"(a channel has no "at", "facing", "velocity" or "occlusion")" : "";
}

bool wellPacked(std::string_view bytes) {
    if (bytes.size() % sizeof(PackedPosition) != 0) return false;
    for (; !bytes.empty(); bytes.remove_prefix(sizeof(PackedPosition))) {
        PackedPosition position{};
        std::memcpy(&position, bytes.data(), sizeof position);
        for (const float each : {position.x, position.y, position.z}) {
            if (std::isnan(each) || std::abs(each) > limits::coordinate) return false;
        }
    }
    return true;
}

std::string moveFault(const Move& op) {
    if (!wellPacked(op.packedVoices.data) || !wellPacked(op.packedSources.data)) {
        return R"("packedVoices" and "packedSources" must be 16-byte entries with coordinates in range)";
    }
    const bool packed = !op.packedVoices.data.empty() || !op.packedSources.data.empty();
    if ((op.voices && op.sources) || (!op.voices && !op.sources && !packed))
        return R"(give either "voices" or "sources")";
    const std::size_t count = op.voices ? op.voices->size() : op.sources ? op.sources->size() : 0;
    if (op.at.size() == 3 * count) return {};
    return "field \"at\" must have " + std::to_string(3 * count) + " numbers, three for each, not " +
           std::to_string(op.at.size());
}

std::string fadeFault(const Fade& op) {
    return op.stop && op.to != 0 ? R"("stop" needs "to" to be 0)" : "";
}

std::string getFault(const Get& op) {
    return op.target.all ? R"("all" cannot be read; use the op "channels")" : "";
}

std::string waypointFault(const Waypoint& op) {
    for (const auto& [dimension, interval] : op.when) {
        const bool digits = dimension.size() <= 2 &&
                            std::ranges::all_of(dimension, [](char c) { return c >= '0' && c <= '9'; });
        if (!digits) return "field \"when\" needs dimension numbers as its names, not " + quote(dimension);
    }
    return {};
}

template <class T>
Field cueField(std::string T::* member) {
    return field("cue", member, "the cue's name").required();
}

template <class T>
Field keepField(std::optional<bool> T::* member) {
    return field("keep", member, "leave the loop running if the sound is the same (true the first time)");
}

template <class T>
Field ownerField(std::optional<Id> T::* member) {
    return field("owner", member, "the connection whose numbers these are").id();
}

constexpr std::string_view optionsHelp = "how the cue plays";
constexpr std::string_view easingHelp = "a curve's name, or evenly spaced values from 0 to 1";
constexpr std::string_view fadeHelp = "a number to find in its fade:ended";

// A play's fields under the rules of the op that holds it.
Shape holdingPlay(Shape shape, std::string (*fault)(const void*)) {
    std::erase_if(shape.checks, [&](const Shape::Check& check) { return check.fault == fault; });
    return shape;
}

}  // namespace

// clang-format off
CUED_SHAPE(Hello, declare<T>("hello", "Join a stage, creating it if it is new", {
    field("protocol", &T::protocol, "the protocol's version"),
    field("stage", &T::stage, "the stage's name (default)"),
    field("name", &T::name, "this client's name, for status"),
    field("assetRoot", &T::assetRoot, "the folder that its paths start from").freeText(),
    field("events", &T::events, "the names, or prefixes like cue:*, to send (all)").atMost(limits::eventFilters),
    field("lingerMs", &T::lingerMs, "stop the loops this long after the game has gone").duration(),
    field("locked", &T::locked, "a new stage is silent until unlock"),
    field("exclusive", &T::exclusive, "take a numbered stage if another exclusive client has this one"),
    field("mirror", &T::mirror, "also send the events needed to keep a copy of the stage"),
    field("tool", &T::tool, "this client is not a game"),
}).checked<T, helloFault>())

CUED_SHAPE(Tick, declare<T>("tick", "Set the game's time", {
    field("t", &T::t, "the time that events carry"),
    field("timeScale", &T::timeScale, "how fast fades run").range(0, 1e6),
}))

CUED_SHAPE(Batch, declare<T>("batch", "Apply several requests in one audio block", {
    field("ops", &T::ops, "the requests").required(),
}))

CUED_SHAPE(GetState, declare<T>("state", "Read the stage's cues, loops and clock"))
CUED_SHAPE(Sync, declare<T>("sync", "Wait until everything before has reached the mixer"))
CUED_SHAPE(Destroy, declare<T>("destroy", "Stop every sound and empty the stage"))
CUED_SHAPE(Unlock, declare<T>("unlock", "Open the gate of a locked stage"))
CUED_SHAPE(GetChannels, declare<T>("channels", "List the channels"))
CUED_SHAPE(GetStats, declare<T>("stats", "Count voices and measure load"))
CUED_SHAPE(Configure, declare<T>("configure", "Change the stage's settings, and read them all", {inlined(&T::settings)}))
CUED_SHAPE(SetListener, declare<T>("listener", "Move or turn the listener", {inlined(&T::listener)}))

CUED_SHAPE(SetMuted, declare<T>("setMuted", "Silence the stage, or bring it back", {
    field("muted", &T::muted, "true to silence").required(),
}))

CUED_SHAPE(Focus, declare<T>("focus", "Say whether the game has the focus", {
    field("focused", &T::focused, "false pauses the stage").required(),
}))

CUED_SHAPE(Snapshot, declare<T>("snapshot", "Blend a snapshot in or out", {
    field("snapshot", &T::snapshot, "its name").required(),
    field("weight", &T::weight, "1 is all the way in, 0 is out").unit(),
    field("durationMs", &T::durationMs, "how long the blend takes").range(0, 3'600'000),
}))

CUED_SHAPE(Define, declare<T>("define", "Bind a name to a synthesized sound", {
    cueField(&T::cue),
    field("spec", &T::spec, "the sound").required(),
    keepField(&T::keep),
    field("options", &T::options, optionsHelp),
}))

CUED_SHAPE(Load, declare<T>("load", "Bind a name to a sound file", {
    cueField(&T::cue),
    field("path", &T::path, "the file, below the root").freeText().required(),
    field("root", &T::root, "the folder that the path starts from").freeText(),
    keepField(&T::keep),
    field("options", &T::options, optionsHelp),
}))

CUED_SHAPE(Register, declare<T>("register", "Bind a name to a sound from memory", {
    cueField(&T::cue),
    field("data", &T::data, "a sound file's bytes, or 32-bit float samples").required(),
    field("more", &T::more, "another part follows"),
    field("rate", &T::rate, "the samples' rate").range(1000, 768'000),
    field("channels", &T::channels, "how many channels the samples interleave").range(1, 8),
    keepField(&T::keep),
    field("options", &T::options, optionsHelp),
}).checked<T, registerFault>())

CUED_SHAPE(Unload, declare<T>("unload", "Forget a cue and stop its loop", {cueField(&T::cue)}))
CUED_SHAPE(Unregister, declare<T>("unregister", "Forget a cue that came from memory", {cueField(&T::cue)}))
CUED_SHAPE(IsLooping, declare<T>("looping", "Ask whether a cue's named loop is running", {cueField(&T::cue)}))

CUED_SHAPE(Play, declare<T>("play", "Sound a cue", {
    field("cue", &T::cue, "the cue's name"),
    field("oneOf", &T::oneOf, "cues to pick one from at random"),
    field("voice", &T::voice, "a number to control it by").id(),
    field("once", &T::once, "share the voice if this cue already has a shared one on the channel"),
    inlined(&T::options),
}).checked<T, playOpFault>())

CUED_SHAPE(Loop, declare<T>("loop", "Start a cue's named loop", {cueField(&T::cue), inlined(&T::options)}).without("loop"))

CUED_SHAPE(Place, declare<T>("place", "Move a cue's named loop", {
    cueField(&T::cue),
    field("at", &T::at, "position").required(),
    field("facing", &T::facing, "the way it points, for its cone"),
    field("velocity", &T::velocity, "units a second, for Doppler"),
}))

CUED_SHAPE(Stop, declare<T>("stop", "Stop a loop, a voice, a channel, a source or everything", {
    inlined(&T::target),
    field("fadeMs", &T::fadeMs, "how long it takes to reach silence").duration(),
}))

CUED_SHAPE(Set, declare<T>("set", "Change what is playing", {inlined(&T::target), inlined(&T::changes)}).checked<T, setFault>())

CUED_SHAPE(Move, declare<T>("move", "Move many voices or sources", {
    field("voices", &T::voices, "handles").id(),
    field("sources", &T::sources, "emitters").id(),
    field("at", &T::at, "x, y and z for each in turn").range(-limits::coordinate, limits::coordinate),
    field("packedVoices", &T::packedVoices, "for each handle: uint32 number, float32 x, y, z, little-endian"),
    field("packedSources", &T::packedSources, "the same for emitters"),
    ownerField(&T::owner),
}).checked<T, moveFault>())

CUED_SHAPE(Fade, declare<T>("fade", "Fade a volume", {
    inlined(&T::target),
    field("to", &T::to, "the volume to reach").unit().required(),
    field("durationMs", &T::durationMs, "how long it takes").duration().required(),
    field("easing", &T::easing, easingHelp),
    field("stop", &T::stop, "stop on reaching silence"),
    field("fade", &T::fade, fadeHelp).id(),
}).checked<T, fadeFault>())

CUED_SHAPE(CancelFade, declare<T>("cancelFade", "End a fade where it is", {inlined(&T::target)}))

CUED_SHAPE(Crossfade, holdingPlay(declare<T>("crossfade", "Fade one sound out and a new one in", {
    field("from", &T::from, "what fades out and stops").required(),
    field("durationMs", &T::durationMs, "how long it takes").duration().required(),
    field("easing", &T::easing, easingHelp),
    field("fade", &T::fade, fadeHelp).id(),
    inlined(&T::play),
}), shapeOf<Play>().checks.back().fault).checked<T, crossfadeFault>())

CUED_SHAPE(Get, declare<T>("get", "Read a voice, a channel or a source", {inlined(&T::target)}).checked<T, getFault>())

CUED_SHAPE(Acquire, holdingPlay(declare<T>("acquire", "Become an owner of a cue's shared voice", {
    field("request", &T::request, "a number to release it by").id().required(),
    field("fadeOutMs", &T::fadeOutMs, "the default for its release").duration(),
    inlined(&T::play),
}), shapeOf<Play>().checks.back().fault).without("once").checked<T, acquireFault>())

CUED_SHAPE(Release, declare<T>("release", "Give up a share in a voice", {
    field("request", &T::request, "the number given to acquire").id().required(),
    field("fadeOutMs", &T::fadeOutMs, "the fade, if this is the last owner").duration(),
}))

CUED_SHAPE(SetSource, declare<T>("source", "Create or update an emitter", {
    field("source", &T::source, "its number").id().required(),
    ownerField(&T::owner),
    inlined(&T::options),
}))

CUED_SHAPE(RemoveSource, declare<T>("removeSource", "Stop an emitter's sounds and drop it", {
    field("source", &T::source, "its number").id().required(),
    ownerField(&T::owner),
}))

CUED_SHAPE(SetNode, declare<T>("node", "Declare a sound that starts and stops itself", {
    field("node", &T::node, "its name").required(),
    cueField(&T::cue),
    inlined(&T::options),
}))

CUED_SHAPE(RemoveNode, declare<T>("removeNode", "Fade a node out and drop it", {field("node", &T::node, "its name").required()}))
CUED_SHAPE(SetSlice, declare<T>("slice", "Set the slab in which nodes' rows are audible", {inlined(&T::slice)}))

CUED_SHAPE(SetAudible, declare<T>("audible", "Say which of a node's rows are audible", {
    field("node", &T::node, "its name").required(),
    field("rows", &T::rows, "true or false for each row; null returns to the slab").nullable().required(),
}))

CUED_SHAPE(Waypoint, declare<T>("waypoint", "Start the nodes that wait for an arrival or a departure", {
    field("on", &T::on, "which kind").required(),
    field("when", &T::when, "by dimension number: a value (give or take 0.5) or [low, high]").atMost(limits::dimensions),
}).checked<T, waypointFault>())

CUED_SHAPE(SetAnchor, declare<T>("anchor", "Declare or move a box that nodes can attach to", {
    field("anchor", &T::anchor, "its name").required(),
    field("min", &T::min, "one corner").required(),
    field("max", &T::max, "the opposite corner").required(),
}))

CUED_SHAPE(Invalid, declare<T>("invalid", "A line that could not be read", {
    field("was", &T::op).freeText(),
    field("code", &T::code).required(),
    field("message", &T::message).freeText().required(),
}))
// clang-format on

std::span<const Shape* const> stageOps() {
    static const auto ops =
        shapesOf<Hello, Tick, Batch, GetState, Sync, Configure, Destroy, Define, Load, Unload, Play, Loop,
                 Place, Stop, IsLooping, SetMuted, SetListener, Unlock, Set, Move, Fade, CancelFade,
                 Crossfade, Get, GetChannels, Acquire, Release, Register, Unregister, Focus, Snapshot,
                 SetSource, RemoveSource, GetStats, SetNode, RemoveNode, SetSlice, SetAudible, Waypoint,
                 SetAnchor>();
    return ops;
}

}  // namespace cued::protocol
