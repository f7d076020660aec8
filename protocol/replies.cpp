// The shapes of all that a stage sends: replies and events.
#include "protocol/replies.hpp"

namespace cued::protocol {
namespace {

template <class T>
Shape event(std::string_view help, std::initializer_list<Field> fields) {
    return declare<T>(T::name, help, fields).inFull();
}

template <class T>
Shape reply(std::initializer_list<Field> fields) {
    return declare<T>("", "", fields).inFull();
}

template <class T>
Shape soundEvent(std::string_view help) {
    return event<T>(help, {field("cue", &T::cue), field("t", &T::t), field("gain", &T::gain),
                           field("at", &T::at).nullable()});
}

template <class T>
Shape suspensionEvent(std::string_view help) {
    return event<T>(help, {field("voice", &T::voice), field("cue", &T::cue), field("owner", &T::owner),
                           field("t", &T::t)});
}

template <class T>
Shape nodeEvent(std::string_view help) {
    return event<T>(help, {field("node", &T::node), field("row", &T::row), field("t", &T::t)});
}

}  // namespace

CUED_NAMES(SkipReason, "muted", "locked", "cooldown", "limit")
CUED_NAMES(Change, "declared", "removed", "settings", "destroyed")
CUED_NAMES(EndReason, "finished", "stopped", "stolen", "skipped")
CUED_NAMES(RequestEnd, "released", "stopped", "finished")

// clang-format off
CUED_SHAPE(State, reply<T>({
    field("muted", &T::muted), field("unlocked", &T::unlocked), field("cues", &T::cues), field("looping", &T::looping),
    field("clockMs", &T::clockMs), field("focused", &T::focused), field("timeScale", &T::timeScale),
    field("settings", &T::settings),
}))

CUED_SHAPE(Welcome, reply<T>({
    field("protocol", &T::protocol), field("version", &T::version), field("client", &T::client), field("rate", &T::rate),
    field("stage", &T::stage), inlined(&T::state),
}))

CUED_SHAPE(VoiceState, reply<T>({
    field("playing", &T::playing), field("suspended", &T::suspended), field("cue", &T::cue).nullable(),
    field("channel", &T::channel).nullable(), field("loop", &T::loop), field("volume", &T::volume),
    field("speed", &T::speed), field("pan", &T::pan), field("paused", &T::paused), field("muted", &T::muted),
    field("startMs", &T::startMs), field("positionMs", &T::positionMs), field("loudness", &T::loudness),
    field("at", &T::at).nullable(), field("source", &T::source).nullable(),
}))

CUED_SHAPE(GroupState, reply<T>({
    field("volume", &T::volume), field("muted", &T::muted), field("paused", &T::paused), field("at", &T::at),
}))

CUED_SHAPE(Stats, reply<T>({
    field("voices", &T::voices), field("audible", &T::audible), field("virtual", &T::virtualVoices),
    field("suspendedLoops", &T::suspendedLoops), field("sources", &T::sources), field("assetBytes", &T::assetBytes),
    field("load", &T::load), field("underruns", &T::underruns),
}))

CUED_SHAPE(Looping, reply<T>({field("looping", &T::looping)}))
CUED_SHAPE(ChannelList, reply<T>({field("channels", &T::channels)}))
CUED_SHAPE(Refusal::Cause, reply<T>({field("code", &T::code), field("message", &T::message)}))
CUED_SHAPE(Refusal, reply<T>({field("op", &T::op), field("error", &T::error)}))

CUED_SHAPE(CuePlayed, soundEvent<T>("A cue was asked to play"))
CUED_SHAPE(CueLooped, soundEvent<T>("A named loop began"))
CUED_SHAPE(CueStopped, event<T>("A named loop ended", {field("cue", &T::cue), field("t", &T::t)}))
CUED_SHAPE(CueSkipped, event<T>("A play was not sounded", {field("cue", &T::cue), field("t", &T::t), field("reason", &T::reason)}))
CUED_SHAPE(CueBeat, event<T>("A cue that has a tempo reached a beat", {
    field("cue", &T::cue), field("t", &T::t), field("bar", &T::bar), field("beat", &T::beat), field("clockMs", &T::clockMs),
}))

CUED_SHAPE(AssetLoaded, event<T>("A file is playable", {
    field("path", &T::path), field("url", &T::url), field("cue", &T::cue), field("t", &T::t),
}))
CUED_SHAPE(AssetFailed, event<T>("A file could not be used", {
    field("path", &T::path), field("url", &T::url), field("reason", &T::reason), field("cue", &T::cue), field("t", &T::t),
}))

CUED_SHAPE(AudioMuted, event<T>("The stage was muted or unmuted", {field("muted", &T::muted), field("t", &T::t)}))
CUED_SHAPE(AudioUnlocked, event<T>("The stage can be heard from now on", {field("t", &T::t)}))
CUED_SHAPE(StageChanged, event<T>("Another client changed a cue, a channel or a setting", {
    field("change", &T::change), field("cue", &T::cue), field("settings", &T::settings), field("t", &T::t),
}))

CUED_SHAPE(VoiceStarted, event<T>("A handle began to play", {
    field("voice", &T::voice), field("cue", &T::cue), field("startMs", &T::startMs), field("volume", &T::volume),
    field("channel", &T::channel), field("owner", &T::owner), field("t", &T::t),
}))
CUED_SHAPE(VoiceEnded, event<T>("A handle is silent for good", {
    field("voice", &T::voice), field("cue", &T::cue), field("reason", &T::reason), field("owner", &T::owner), field("t", &T::t),
}))
CUED_SHAPE(VoiceChanged, event<T>("Something else changed or stopped a handle (only with `mirror`)", {
    field("voice", &T::voice), field("playing", &T::playing), inlined(&T::changes), field("owner", &T::owner), field("t", &T::t),
}))
CUED_SHAPE(VoiceSuspended, suspensionEvent<T>("An unheard loop was put to sleep"))
CUED_SHAPE(VoiceResumed, suspensionEvent<T>("A suspended loop is back"))

CUED_SHAPE(FadeEnded, declare<T>(T::name, "A fade finished, or was cut short", {
    inlined(&T::target), field("completed", &T::completed).required(), field("volume", &T::volume).required(),
    field("fade", &T::fade), field("by", &T::by).required(), field("t", &T::t).required(),
}))
CUED_SHAPE(RequestEnded, event<T>("A share in a voice is over", {
    field("request", &T::request), field("reason", &T::reason), field("owner", &T::owner), field("t", &T::t),
}))

CUED_SHAPE(NodeStarted, nodeEvent<T>("A node's row began to sound"))
CUED_SHAPE(NodeEnded, nodeEvent<T>("A node's row fell silent"))

CUED_SHAPE(DeviceOpened, event<T>("An output opened", {field("device", &T::device), field("t", &T::t)}))
CUED_SHAPE(DeviceLost, event<T>("The output went away", {field("device", &T::device), field("reason", &T::reason), field("t", &T::t)}))
CUED_SHAPE(EventsMissed, event<T>("This connection read too slowly", {field("count", &T::count)}))
// clang-format on

std::span<const Shape* const> eventShapes() {
    static const auto events =
        shapesOf<CuePlayed, CueLooped, CueStopped, CueSkipped, CueBeat, AssetLoaded, AssetFailed, AudioMuted,
                 AudioUnlocked, StageChanged, VoiceStarted, VoiceEnded, VoiceChanged, VoiceSuspended,
                 VoiceResumed, FadeEnded, RequestEnded, NodeStarted, NodeEnded, DeviceOpened, DeviceLost,
                 EventsMissed>();
    return events;
}

}  // namespace cued::protocol
