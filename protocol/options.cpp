// The shapes of the structs that several messages share.
#include <cued/events.hpp>

#include "protocol/channel_names.hpp"
#include "protocol/limits.hpp"
#include "protocol/shape.hpp"

namespace cued::protocol {
namespace {

constexpr double hourMs = 3'600'000;
constexpr double highestHz = 1e6;

std::string spatialFault(const Spatial& spatial) {
    const bool crossed =
        spatial.refDistance && spatial.maxDistance && *spatial.maxDistance < *spatial.refDistance;
    return crossed ? R"("maxDistance" must be at least "refDistance")" : "";
}

std::string cueFault(const CueOptions& options) {
    const bool crossed = options.loopEndMs && *options.loopEndMs <= options.loopStartMs.value_or(0);
    return crossed ? R"("loopEndMs" must be after "loopStartMs")" : "";
}

std::string playFault(const PlayOptions& options) {
    if (options.delayMs && options.whenMs) return R"(give "delayMs" or "whenMs", not both)";
    if (options.at && options.source) return R"(give "at" or "source", not both)";
    return options.alignTo && !options.align ? R"("alignTo" needs "align")" : "";
}

std::string targetFault(const Target& target) {
    const int given = int{target.voice.has_value()} + int{target.cue.has_value()} +
                      int{target.channel.has_value()} + int{target.source.has_value()} + int{target.all};
    if (given != 1) return R"(give exactly one of "voice", "cue", "channel", "source" and "all")";
    return target.owner && !target.voice && !target.source ? R"("owner" goes with "voice" or "source")" : "";
}

std::string duckFault(const Duck& duck) {
    const bool ducksItself = eitherWithinOther(duck.channel, duck.by);
    return ducksItself ? R"("channel" and "by" must differ, and neither may be nested in the other)" : "";
}

std::string nodeFault(const NodeOptions& options) {
    for (const auto& row : options.rows) {
        if (row.empty() || row.size() > limits::dimensions) {
            return "each of \"rows\" must have from 1 to " + std::to_string(limits::dimensions) +
                   " coordinates";
        }
        if (row.size() != options.rows.front().size())
            return R"(all "rows" must have the same number of coordinates)";
    }
    const bool nowhere = options.positioned == true && options.rows.empty() && !options.attachTo;
    return nowhere ? R"("positioned" needs "rows" or "attachTo")" : "";
}

std::string sliceFault(const Slice& slice) {
    if (slice.display && (slice.display->empty() || slice.display->size() > 3))
        return R"("display" must name one to three dimensions)";
    const bool uneven = slice.at && slice.tolerance && slice.at->size() != slice.tolerance->size();
    return uneven ? R"("at" and "tolerance" must have the same length)" : "";
}

template <class T, class Member>
Field speedField(Member T::* member) {
    return field("speed", member, "playback rate; 2 is an octave up").range(limits::slowest, limits::fastest);
}

template <class T, class Member>
Field lowpassField(Member T::* member) {
    return field("lowpassHz", member, "low-pass cut-off; 0 is no filter").range(0, highestHz);
}

template <class T, class Member>
Field sendField(Member T::* member) {
    return field("reverb", member, "how much goes to the stage's reverb").unit();
}

constexpr std::string_view facingHelp = "the way the sound points, for its cone";
constexpr std::string_view velocityHelp = "units a second, for Doppler";
constexpr std::string_view spatialHelp = "how position becomes level and direction";
constexpr std::string_view occlusionHelp = "0 is in the open, 1 is behind a wall";

}  // namespace

CUED_NAMES(ErrorCode, "bad-json", "unknown-op", "bad-field", "unknown-cue", "bad-path", "load-failed",
           "conflict", "limit", "no-daemon", "timeout")
CUED_NAMES(Wave, "sine", "square", "sawtooth", "triangle")
CUED_NAMES(Panning, "hrtf", "equalpower", "planar")
CUED_NAMES(DistanceModel, "inverse", "linear", "exponential")
CUED_NAMES(Steal, "oldest", "quietest", "none")
CUED_NAMES(Align, "beat", "bar")
CUED_NAMES(ReverbPreset, "room", "hall", "cave", "plate", "outdoors")
CUED_NAMES(Trigger, "continuous", "once", "onArrive", "onDepart")
CUED_NAMES(Passage, "arrive", "depart")
CUED_NAMES(Ease, "linear", "inSine", "outSine", "inOutSine", "inQuad", "outQuad", "inOutQuad", "inCubic",
           "outCubic", "inOutCubic", "inQuart", "outQuart", "inOutQuart", "inQuint", "outQuint", "inOutQuint",
           "inExpo", "outExpo", "inOutExpo", "inCirc", "outCirc", "inOutCirc", "inBack", "outBack",
           "inOutBack", "inElastic", "outElastic", "inOutElastic", "inBounce", "outBounce", "inOutBounce")

// clang-format off
CUED_SHAPE(Spec, declare<T>("spec", "A synthesized sound", {
    field("wave", &T::wave, "the waveform"),
    field("freq", &T::freq, "pitch in Hz").positive(highestHz).required(),
    field("freqTo", &T::freqTo, "the pitch that a one-shot sweeps to").positive(highestHz),
    field("durationMs", &T::durationMs, "a one-shot's length").positive(hourMs).required(),
    field("gain", &T::gain, "starting level").unit(),
}))

CUED_SHAPE(Cone, declare<T>("cone", "A sound that is louder in front", {
    field("innerDeg", &T::innerDeg, "full level within this angle").range(0, 360),
    field("outerDeg", &T::outerDeg, "outerGain beyond this angle").range(0, 360),
    field("outerGain", &T::outerGain, "the level outside the cone").unit(),
}))

CUED_SHAPE(Spatial, declare<T>("spatial", "How position becomes level and direction", {
    field("panning", &T::panning, "hrtf (the default) for headphones, equalpower for speakers, planar for 2D"),
    field("model", &T::model, "how level falls with distance (inverse)"),
    field("refDistance", &T::refDistance, "full level within this distance (1)").positive(limits::coordinate),
    field("maxDistance", &T::maxDistance, "no quieter beyond this distance (10000)").positive(limits::coordinate),
    field("rolloff", &T::rolloff, "how fast level falls (1)").range(0, limits::coordinate),
    field("cone", &T::cone, "louder around `facing`"),
    field("cull", &T::cull, "silent beyond maxDistance"),
}).checked<T, spatialFault>())

CUED_SHAPE(CueOptions, declare<T>("options", "How a cue plays", {
    field("channel", &T::channel, "default channel for its plays"),
    field("volume", &T::volume, "default volume for its plays").unit(),
    field("spatial", &T::spatial, spatialHelp),
    field("gainDb", &T::gainDb, "a trim on every play").range(-200, 24),
    field("pitch", &T::pitch, "a shift on every play, in semitones").range(-48, 48),
    field("volumeVariation", &T::volumeVariation, "each play's volume is lowered by up to this share").unit(),
    field("pitchVariation", &T::pitchVariation, "each play is shifted by up to this many semitones").range(0, 48),
    field("maxInstances", &T::maxInstances, "how many may sound at once").id(),
    field("steal", &T::steal, "which one gives way at maxInstances"),
    field("cooldownMs", &T::cooldownMs, "plays sooner than this after the last are skipped").duration(),
    field("priority", &T::priority, "higher wins a place in the voice budget").range(-1e9, 1e9),
    field("loopStartMs", &T::loopStartMs, "where a loop returns to").duration(),
    field("loopEndMs", &T::loopEndMs, "where a loop turns back").duration(),
    field("stream", &T::stream, "decode while playing; by default long files do"),
    field("bpm", &T::bpm, "tempo, for beat events and aligned plays").range(1, 1000),
    field("beatsPerBar", &T::beatsPerBar, "beats in a bar").range(1, 64),
}).checked<T, cueFault>())

CUED_SHAPE(PlayOptions, declare<T>("play", "", {
    field("at", &T::at, "position"),
    field("loop", &T::loop, "repeat until stopped"),
    field("channel", &T::channel, "the channel to play on (sfx)"),
    field("volume", &T::volume, "the voice's volume (1)").unit(),
    speedField(&T::speed),
    field("pan", &T::pan, "-1 left to 1 right, for an unpositioned sound").range(-1, 1),
    field("fadeInMs", &T::fadeInMs, "rise from silence over this long").duration(),
    field("offsetMs", &T::offsetMs, "start this far into the sound").duration(),
    field("delayMs", &T::delayMs, "start this much later").range(-limits::durationMs, limits::durationMs),
    field("whenMs", &T::whenMs, "start at this time on the stage's clock").range(-1e13, 1e13),
    field("spatial", &T::spatial, spatialHelp),
    field("facing", &T::facing, facingHelp),
    field("velocity", &T::velocity, velocityHelp),
    field("source", &T::source, "sound through this emitter").id(),
    field("virtualize", &T::virtualize, "false: never suspend this loop"),
    lowpassField(&T::lowpassHz),
    field("occlusion", &T::occlusion, occlusionHelp).unit(),
    sendField(&T::reverb),
    field("align", &T::align, "wait for the music's next beat or bar"),
    field("alignTo", &T::alignTo, "the cue whose beat to wait for"),
}).checked<T, playFault>())

CUED_SHAPE(Changes, declare<T>("changes", "", {
    field("volume", &T::volume, "0 to 1"),
    speedField(&T::speed),
    field("pan", &T::pan, "-1 left to 1 right"),
    field("paused", &T::paused, "hold its place"),
    field("muted", &T::muted, "silent, but keeping time"),
    field("at", &T::at, "position"),
    field("facing", &T::facing, facingHelp),
    field("velocity", &T::velocity, velocityHelp),
    lowpassField(&T::lowpassHz),
    field("occlusion", &T::occlusion, occlusionHelp).unit(),
    sendField(&T::reverb),
    field("suspended", &T::suspended, "suspend a loop by hand"),
}))

CUED_SHAPE(Target, declare<T>("target", "What to act on", {
    field("voice", &T::voice, "a handle").id(),
    field("cue", &T::cue, "a cue's named loop"),
    field("channel", &T::channel, "a channel"),
    field("source", &T::source, "an emitter").id(),
    field("all", &T::all, "every channel"),
    field("owner", &T::owner, "the connection whose handle or emitter it is").id(),
}).checked<T, targetFault>())

CUED_SHAPE(Listener, declare<T>("listener", "", {
    field("at", &T::at, "position"),
    field("forward", &T::forward, "the way it looks"),
    field("up", &T::up, "the top of its head"),
    field("velocity", &T::velocity, velocityHelp),
}))

CUED_SHAPE(ChannelSettings, declare<T>("channel", "A channel's settings", {
    field("volume", &T::volume, "0 to 1").unit(),
    field("muted", &T::muted, "silent, but keeping time"),
    field("paused", &T::paused, "its voices hold their place"),
    speedField(&T::speed),
    field("pan", &T::pan, "added to its voices' pan").range(-1, 1),
    lowpassField(&T::lowpassHz),
    sendField(&T::reverb),
}))

CUED_SHAPE(Duck, declare<T>("duck", "Lowers one channel while another is heard", {
    field("channel", &T::channel, "the channel that gives way").required(),
    field("by", &T::by, "the channel that it gives way to").required(),
    field("depthDb", &T::depthDb, "how far down").range(0, 120),
    field("attackMs", &T::attackMs, "time to go down").duration(),
    field("releaseMs", &T::releaseMs, "time to come back").duration(),
}).checked<T, duckFault>())

CUED_SHAPE(SnapshotChannel, declare<T>("snapshotChannel", "What a snapshot lays over a channel", {
    field("volume", &T::volume, "multiplies the channel's").unit(),
    lowpassField(&T::lowpassHz),
    sendField(&T::reverb),
    field("paused", &T::paused, "pauses the channel"),
}))

CUED_SHAPE(ReverbSettings, declare<T>("reverb", "A stage's reverb", {
    field("preset", &T::preset, "gives the fields that are left out"),
    field("decayMs", &T::decayMs, "time to fall by 60 dB").range(100, 30'000),
    field("damping", &T::damping, "how much sooner the treble dies").unit(),
    field("predelayMs", &T::predelayMs, "time before the first echo").range(0, 200),
    field("volume", &T::volume, "the reverb's level").unit(),
    field("morphMs", &T::morphMs, "time to get there from the last settings").range(0, 60'000),
}).inFull())

CUED_SHAPE(Settings, declare<T>("settings", "A stage's settings", {
    field("masterVolume", &T::masterVolume, "the whole stage's volume").unit(),
    field("spatial", &T::spatial, "defaults for positioned sounds"),
    field("channels", &T::channels, "channels by name, created if new").atMost(limits::channels),
    field("autoMuteOnBlur", &T::autoMuteOnBlur, "pause while unfocused"),
    field("voiceBudget", &T::voiceBudget, "how many positioned voices are mixed").range(0, limits::voiceBudget),
    field("loopVirtualizationDelayMs", &T::loopVirtualizationDelayMs, "suspend a loop unheard for this long; null never").duration(),
    field("ducking", &T::ducking, "replaces the ducking rules").atMost(limits::ducks),
    field("snapshots", &T::snapshots, "snapshots by name, each of channels by name").atMost(limits::channels),
    field("reverb", &T::reverb, "the stage's reverb"),
    field("dopplerFactor", &T::dopplerFactor, "scales Doppler; 0 turns it off").range(0, 100),
    field("speedOfSound", &T::speedOfSound, "units a second").positive(limits::coordinate),
    field("airAbsorption", &T::airAbsorption, "dulls far sounds; 1 is like air with units of metres").range(0, 1000),
}))

CUED_SHAPE(SourceOptions, declare<T>("source", "", {
    field("at", &T::at, "position"),
    field("volume", &T::volume, "multiplies its sounds'").unit(),
    field("spatial", &T::spatial, spatialHelp),
    field("channel", &T::channel, "default channel for its sounds"),
    field("facing", &T::facing, facingHelp),
    field("velocity", &T::velocity, velocityHelp),
}))

CUED_SHAPE(NodeOptions, declare<T>("node", "", {
    field("trigger", &T::trigger, "what starts it"),
    field("rows", &T::rows, "its points").range(-limits::coordinate, limits::coordinate).atMost(limits::nodeRows),
    field("positioned", &T::positioned, "a voice for each row; false: one for all"),
    field("gain", &T::gain, "its volume").unit(),
    field("delayMs", &T::delayMs, "wait after coming into range").duration(),
    field("fadeInMs", &T::fadeInMs, "time to swell").duration(),
    field("fadeOutMs", &T::fadeOutMs, "time to die away on leaving range").duration(),
    field("channel", &T::channel, "the channel to play on"),
    field("spatial", &T::spatial, spatialHelp),
    field("facing", &T::facing, facingHelp),
    field("attachTo", &T::attachTo, "sound from the middle of this anchor"),
    field("extendToAll", &T::extendToAll, "dimensions on which it is always in range").range(0, limits::dimensions - 1).atMost(limits::dimensions),
}).checked<T, nodeFault>())

CUED_SHAPE(Slice, declare<T>("slice", "", {
    field("display", &T::display, "the dimensions that are x, y and z").range(0, limits::dimensions - 1),
    field("at", &T::at, "the slab's middle on each dimension").range(-limits::coordinate, limits::coordinate).atMost(limits::dimensions),
    field("tolerance", &T::tolerance, "half the slab's width on each dimension").range(0, 1e300).atMost(limits::dimensions),
}).checked<T, sliceFault>())
// clang-format on

}  // namespace cued::protocol
