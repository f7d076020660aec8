#include "protocol/design_ops.hpp"

#include "protocol/limits.hpp"

namespace cued::protocol {
namespace {

std::string bankCueFault(const BankCue& cue) {
    const int given = int{cue.spec.has_value()} + int{cue.file.has_value()} + int{!cue.files.empty()};
    return given == 1 ? "" : R"(give exactly one of "spec", "file" and "files")";
}

std::string tweakFault(const Tweak& tweak) {
    return !tweak.cue && tweak.overrides != Overrides{} ? R"(field "cue" is missing)" : "";
}

// A field with the name, range and meaning of one of a cue's options.
template <class Member>
Field overriding(std::string_view name, Member Overrides::* member) {
    const Field own = field(name, member);
    Field option = *shapeOf<CueOptions>().find(name);
    option.type = own.type;
    option.offset = own.offset;
    return option;
}

}  // namespace

CUED_NAMES(Outcome, "heard", "waiting", "notLoaded", "locked", "muted", "paused", "cooldown", "limit",
           "stolen", "stopped", "tooFar", "overBudget", "ducked", "silenced", "suspended")

// clang-format off
CUED_SHAPE(BankCue, declare<T>("bankCue", "One cue of a bank", {
    field("spec", &T::spec, "a synthesized sound"),
    field("file", &T::file, "a sound file, below the bank's folder").freeText(),
    field("files", &T::files, "sound files to pick from, never the same twice running").freeText().atMost(1024),
    inlined(&T::options),
}).checked<T, bankCueFault>())

CUED_SHAPE(Bank, declare<T>("bank", "Cues, channels, ducking and snapshots", {
    field("$schema", &T::schema, "where an editor finds the schema").freeText(),
    field("version", &T::version, "the format's version").range(1, T::currentVersion),
    field("cues", &T::cues, "cues by name").atMost(limits::cues),
    inlined(&T::settings),
}))

CUED_SHAPE(ApplyBank, declare<T>("applyBank", "Apply a bank's contents, whole or not at all", {
    field("bank", &T::bank, "what a bank file would hold").required(),
    field("root", &T::root, "the folder that its files are below").freeText(),
    field("name", &T::name, "cues of an earlier bank of this name that it lacks are unloaded").freeText(),
    field("partial", &T::partial, "adds to the bank of that name, and unloads nothing"),
}))

CUED_SHAPE(Reload, declare<T>("reload", "Read a cue's files again, and swap them in without stopping", {
    field("cue", &T::cue, "the cue's name").required(),
}))

CUED_SHAPE(Overrides, declare<T>("overrides", "", {
    overriding("gainDb", &T::gainDb), overriding("pitch", &T::pitch), overriding("volumeVariation", &T::volumeVariation),
    overriding("pitchVariation", &T::pitchVariation), overriding("maxInstances", &T::maxInstances),
    overriding("steal", &T::steal), overriding("cooldownMs", &T::cooldownMs), overriding("priority", &T::priority),
    overriding("spatial", &T::spatial),
}))

CUED_SHAPE(Tweak, declare<T>("tweak", "Lay options over whatever the game declares, and list all tweaks", {
    field("cue", &T::cue, "the cue's name"),
    field("revert", &T::revert, "drop the cue's tweak first; with no cue, every tweak"),
    inlined(&T::overrides),
}).checked<T, tweakFault>())

CUED_SHAPE(Why, declare<T>("why", "Explain a cue's last plays", {field("cue", &T::cue, "the cue's name").required()}))
CUED_SHAPE(GetMeters, declare<T>("meters", "Measure the channels and the loudest voices"))
CUED_SHAPE(GetCues, declare<T>("cues", "Describe every cue"))

CUED_SHAPE(TweakList, declare<T>("", "", {field("tweaks", &T::tweaks)}).inFull())

CUED_SHAPE(PlayRecord, declare<T>("", "", {
    field("clockMs", &T::clockMs), field("outcome", &T::outcome), field("playing", &T::playing), field("levelDb", &T::levelDb),
    field("duckedDb", &T::duckedDb), field("distance", &T::distance), field("channel", &T::channel),
}).inFull())

CUED_SHAPE(Explanation, declare<T>("", "", {
    field("declared", &T::declared), field("loading", &T::loading), field("loadFault", &T::loadFault),
    field("clockMs", &T::clockMs), field("plays", &T::plays),
}).inFull())

CUED_SHAPE(VoiceMeter, declare<T>("", "", {
    field("cue", &T::cue), field("channel", &T::channel), field("levelDb", &T::levelDb), field("loop", &T::loop),
    field("at", &T::at).nullable(),
}).inFull())

CUED_SHAPE(ChannelMeter, declare<T>("", "", {
    field("levelDb", &T::levelDb), field("volume", &T::volume), field("duckedDb", &T::duckedDb), field("muted", &T::muted),
    field("paused", &T::paused), field("voices", &T::voices),
}).inFull())

CUED_SHAPE(Meters, declare<T>("", "", {
    field("channels", &T::channels), field("voices", &T::voices), field("stats", &T::stats),
}).inFull())

CUED_SHAPE(CueSummary, declare<T>("", "", {
    field("spec", &T::spec), field("files", &T::files), field("durationMs", &T::durationMs), field("channels", &T::channels),
    field("streamed", &T::streamed), field("looping", &T::looping), field("voices", &T::voices), field("options", &T::options),
}).inFull())

CUED_SHAPE(CueList, declare<T>("", "", {field("cues", &T::cues)}).inFull())
// clang-format on

std::span<const Shape* const> designOps() {
    static const auto ops = shapesOf<ApplyBank, Reload, Tweak, Why, GetMeters, GetCues>();
    return ops;
}

}  // namespace cued::protocol
