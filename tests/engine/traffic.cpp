#include "tests/engine/traffic.hpp"

#include <algorithm>
#include <map>

namespace cued::test {
namespace {

using Grammar = std::map<std::string_view, std::vector<std::string_view>>;

// clang-format off
const Grammar common{
    {"request", {"<sound>", "<sound>", "<sound>", "<control>", "<control>", "<control>", "<declare>", "<stage>", "<world>", "<read>"}},
    {"sound", {
        "play cue:<cue> <play>", "play cue:<cue> voice:<new> loop:<bool> <play>", "play cue:<cue> voice:<new> loop:true <play>",
        "play oneOf:[<cue> <cue>] voice:<new> <play>", "play cue:<cue> once:true voice:<new> <play>", "loop cue:<cue> <play>",
        "acquire request:<new> cue:<cue> loop:<bool> fadeOutMs:<ms> <play>", "acquire request:<new> voice:<new> cue:<cue> <play>",
        "crossfade from:{<target>} cue:<cue> voice:<new> loop:<bool> durationMs:<ms> easing:<easing> <play>",
        "crossfade from:{cue:<cue>} cue:<cue> durationMs:<ms> fade:1 <play>",
        "batch ops:[{op:play cue:<cue> <play>} {op:stop <target>} {op:sync id:inner} {op:loop cue:<cue>}]"}},
    {"control", {
        "stop <target> fadeMs:<ms>", "stop <target>", "set <target> <change>", "set <target> <change>", "set voice:<old> <change>",
        "set <target> paused:false muted:false", "set voice:<old> suspended:<bool>", "place cue:<cue> at:<point>",
        "move voices:[<old> <old>] at:[1,0,0 0,3,-2]", "fade <target> to:<unit> durationMs:<ms> easing:<easing>",
        "fade <target> to:0 stop:true durationMs:<ms> easing:<easing>", "cancelFade <target>", "release request:<old>",
        "release request:<old> fadeOutMs:<ms>"}},
    {"declare", {
        "define cue:<cue> spec:<spec> keep:<bool> options:{<options>}", "define cue:<cue> spec:<spec>", "<file>", "<file>",
        "unload cue:<cue>", "unregister cue:<cue>", "reload cue:<cue>", "tweak cue:<cue> gainDb:-3 pitch:-1 maxInstances:2",
        "tweak revert:true", "applyBank name:bank bank:{cues:{<cue>:{spec:<spec> <options>}} channels:{<channel>:{volume:1}}}"}},
    {"stage", {
        "tick t:<ms> timeScale:<scale>", "setMuted muted:<seldom>", "focus focused:<often>", "unlock", "<rare>",
        "listener at:<point> forward:<point> velocity:<velocity>", "configure <setting>", "configure <setting>",
        "snapshot snapshot:dim weight:<unit> durationMs:<ms>", "set all:true volume:1 paused:false muted:false"}},
    {"rare", {"destroy", "hello lingerMs:<ms>", "hello mirror:true", "hello stage:<name>", "nonsense"}},
    {"world", {
        "source source:<source> at:<point> volume:<unit> velocity:<velocity> spatial:{<spatial>}", "source source:<source>",
        "removeSource source:<source>", "move sources:[<source>] at:[2,0,0]", "removeNode node:<name>",
        "node node:<name> cue:<cue> trigger:<trigger> rows:[[1,0,0,0] [0,2,0,1]] positioned:<bool> delayMs:<ms> fadeInMs:<ms> fadeOutMs:<ms>",
        "node node:<name> cue:<cue> trigger:<trigger> attachTo:box channel:<channel>", "anchor anchor:box min:<point> max:<point>",
        "slice at:[0,0,0,<unit>] tolerance:[0,0,0,0.5]", "slice display:[<source>,0]", "audible node:<name> rows:[<bool> <bool>]",
        "audible node:<name> rows:null", "waypoint on:arrive when:{3:<unit>}", "waypoint on:depart"}},
    {"read", {"state", "sync", "channels", "stats", "looping cue:<cue>", "get <target>", "why cue:<cue>", "meters", "cues"}},
    {"target", {"voice:<old>", "voice:<old>", "voice:<old> owner:<source>", "cue:<cue>", "cue:<cue>", "channel:<channel>", "source:<source>", "all:true"}},
    {"play", {"", "<where>", "<where> <when>", "<where> <how>", "<where> channel:<channel> <how>", "<when> channel:<channel>"}},
    {"where", {"pan:-0.5", "at:<point>", "at:<point> velocity:<velocity> facing:<point> spatial:{<spatial>}", "source:<source>"}},
    {"when", {"delayMs:<ms>", "whenMs:<ms>", "fadeInMs:<ms>", "delayMs:<ms> fadeInMs:<ms>", "align:beat", "<offset>"}},
    {"how", {"volume:<unit>", "speed:<speed>", "lowpassHz:<hz>", "occlusion:<unit>", "reverb:<send>", "virtualize:false"}},
    {"change", {"volume:<unit>", "speed:<speed>", "pan:<unit>", "paused:<bool>", "muted:<bool>", "at:<point>", "lowpassHz:<hz>", "reverb:<send>"}},
    {"options", {"", "maxInstances:2 steal:oldest", "maxInstances:1 steal:quietest", "maxInstances:1 steal:none", "cooldownMs:<ms>",
                 "volumeVariation:0.5 pitchVariation:1", "bpm:600 priority:1", "channel:<channel> spatial:{<spatial>}"}},
    {"setting", {"masterVolume:<unit>", "masterVolume:1", "voiceBudget:<source>", "loopVirtualizationDelayMs:<ms>", "spatial:{<spatial>}",
                 "ducking:[{channel:<channel> by:<channel> attackMs:<ms> releaseMs:<ms>}]", "reverb:{preset:plate decayMs:150 morphMs:<ms>}",
                 "snapshots:{dim:{<channel>:{volume:<unit> lowpassHz:<hz> paused:<seldom>}}}", "airAbsorption:<unit>", "autoMuteOnBlur:<bool>"}},
    {"spatial", {"panning:equalpower", "panning:planar maxDistance:5", "model:linear cull:true maxDistance:20", "model:exponential",
                 "cone:{innerDeg:30 outerDeg:90}"}},
    {"point", {"[0,0,0]", "[1,0,0]", "[-1,0.5]", "[0,-2,1]", "[0.1,0,-1]", "[30,0,-4]", "[5000,0,0]"}},
    {"easing", {"linear", "inOutElastic", "outBounce", "inExpo", "outCirc", "[1 0 1 0]"}},
    {"trigger", {"continuous", "continuous", "once", "onArrive", "onDepart"}},
    {"channel", {"sfx", "music", "music/intro"}},
    {"cue", {"a", "b", "c", "d"}},
    {"name", {"default", "other"}},
    {"source", {"1", "2", "3"}},
    {"ms", {"0", "1", "7.3", "30", "120"}},
    {"unit", {"0", "0.3", "0.8", "1"}},
    {"scale", {"0", "0.5", "1", "1", "40"}},
    {"hz", {"0", "400", "5000"}},
    {"bool", {"true", "false"}},
    {"seldom", {"true", "false", "false", "false"}},
    {"often", {"false", "true", "true", "true"}},
};

const Grammar anySounds{
    {"spec", {"{freq:440 durationMs:40 gain:1}", "{wave:square freq:90 freqTo:30000 durationMs:300}", "{wave:sawtooth freq:5000 durationMs:0.01}"}},
    {"file", {"load cue:<cue> path:ramp.wav options:{<options>}", "load cue:<cue> path:tick.wav", "load cue:<cue> path:missing.wav",
              "load cue:<cue> path:ramp.wav options:{loopStartMs:1 loopEndMs:9 gainDb:24}",
              "register cue:<cue> data:AAAAPw rate:48000 channels:1 more:<seldom>",
              "applyBank bank:{cues:{<cue>:{files:[flat.wav tick.wav]}}}"}},
    {"offset", {"offsetMs:<ms>", "offsetMs:1e10"}},
    {"speed", {"0.015625", "0.9", "1", "16"}},
    {"send", {"<unit>"}},
    {"velocity", {"[0,0,0]", "[20,0,0]", "[-1e9,0,343]"}},
};

const Grammar smoothSounds{
    {"spec", {"{freq:20 durationMs:400 gain:0.02}", "{freq:17 durationMs:3000 gain:0.02}"}},
    {"file", {"define cue:<cue> spec:<spec>"}},
    {"offset", {""}},
    {"speed", {"0.5", "1", "1.3"}},
    {"send", {"0"}},
    {"velocity", {"[0,0,0]", "[20,0,0]"}},
};
// clang-format on

}  // namespace

std::string Traffic::next() {
    return choose("request");
}

std::string Traffic::expand(std::string_view pattern) {
    const auto open = pattern.find('<');
    if (open == std::string_view::npos) return std::string{pattern};
    const auto close = pattern.find('>');
    const std::string chosen = choose(pattern.substr(open + 1, close - open - 1));
    return std::string{pattern.substr(0, open)} + chosen + expand(pattern.substr(close + 1));
}

std::string Traffic::choose(std::string_view symbol) {
    if (symbol == "new") return std::to_string(++lastNumber_);
    if (symbol == "old") return std::to_string(std::max(1, lastNumber_ - static_cast<int>(below(6))));
    const Grammar& grammar = common.contains(symbol)  ? common
                             : sounds_ == Sounds::any ? anySounds
                                                      : smoothSounds;
    const auto& choices = grammar.at(symbol);
    return expand(choices[below(choices.size())]);
}

}  // namespace cued::test
