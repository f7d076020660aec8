#pragma once

#include <cmath>
#include <string>

#include "server/mixer/bus.hpp"
#include "server/mixer/geometry.hpp"

namespace cued::mixer {

struct Voice;
struct StripSlot;

enum class Victim : std::uint8_t { oldest, quietest, none };

struct CueRules {
    std::int64_t maxInstances = 0;  // 0: no limit
    Frame cooldown = 0;
    Victim victim = Victim::oldest;
};

// What a cue's voices have in common. Audio thread, once the mixer has it, except that `name` never changes.
struct Cue {
    std::string name;
    CueRules rules;
    Frame lastStart = -1;
    // The voices that count towards maxInstances.
    std::int64_t instances = 0;
    Voice* oldest = nullptr;
    Voice* newest = nullptr;
};

enum class Ending : std::uint8_t { none, finished, stopped, stolen, muted, locked, cooldown, limit };

// Why a voice is not heard just now.
enum class Silence : std::uint8_t { none, waiting, paused, muted, suspended, tooFar, silenced, overBudget };

// The engine has already combined these with the voice's channel and source.
struct Tuning {
    float speed = 1;
    float pan = 0;
    float trim = 1;
    float lowpassHz = 0;
    float send = 0;
    std::int32_t priority = 0;
    bool paused = false;
    bool muted = false;
    bool operator==(const Tuning&) const = default;
};

// When something begins.
struct Timing {
    Frame delay = 0;          // from the start of the block that applies it
    Frame when = -1;          // or this frame, if that is later
    Voice* leader = nullptr;  // then wait for a multiple of `beats` in this voice
    std::int32_t beats = 1;
};

// Enough to tell a designer what became of a play.
struct Story {
    float recentPeak = 0;  // of the signal, before any gain
    float peak = 0;        // with every gain
    float duckGain = 1;
    Silence silence = Silence::waiting;  // in its first block
};

enum class Phase : std::uint8_t { waiting, playing, ended };
enum class Sleep : std::uint8_t { none, dozing, suspended };

inline constexpr float openCutoff = 14.55F;  // log2 of 24 kHz

// The control thread fills one in and hands it to Stage::start. From then until its `ended` notice it is the
// audio thread's alone. The fields that every block needs come first.
struct Voice {
    dsp::Playhead playhead;
    StripSlot* strip = nullptr;
    Bus* channel = nullptr;
    Bus* source = nullptr;
    Fader volume;
    Level volumeStep;
    Smoother gain;
    Glide life{1};  // the fade in, and the stop
    Glide speed{1};
    Tuning tuning;
    Emitter emitter;
    Heard heard;
    std::uint32_t heardFor = 0;  // the stage's view that `heard` holds for; 0 for none
    std::uint32_t blocksMixed = 0;
    float loudness = 0;
    Frame start = 0;
    Frame mixedAt = -1;  // the last block, since it got its strip
    Story story;

    Phase phase = Phase::waiting;
    Ending ending = Ending::none;  // set when it begins to stop
    Sleep sleep = Sleep::none;
    bool awake = false;
    bool fresh = true;  // it has not yet played a block
    bool isVirtual = false;
    bool wanted = false;  // in this block: loud enough, and within the budget
    bool streamed = false;
    bool heldSuspended = false;
    bool forcedLate = false;
    bool loop = false;
    bool suspendable = false;
    bool limited = false;     // its cue's rules apply to it
    bool counted = false;     // it is among its cue's instances
    bool holdsDelay = false;  // a pause holds its start back
    bool mono = false;
    // A pause lets it run on while it fades, heard or not, so that voices which were in step stay so.
    std::uint16_t coastingBlocks = 0;

    Glide cutoff{openCutoff};  // log2 of Hz
    Glide send{0};
    double framesPerBeat = 0;
    const dsp::Sound* nextSound = nullptr;
    const Bus* endsWith = nullptr;  // it stops when this has no stopping fade any more

    void* owner = nullptr;
    Cue* cue = nullptr;
    Voice* older = nullptr;
    Voice* newer = nullptr;
    std::int64_t serial = 0;  // never changes, so any thread may read it
    Frame playedTo = 0;       // while asleep
    Frame virtualSince = 0;
    std::uint32_t sleepIndex = 0;
    std::uint32_t nextBeat = 0;
    std::uint32_t swapsAsked = 0;
    Notice startedNotice;

    Notice endedNotice;

    void tune(const Tuning& next, Frame blendFrames) {
        const Frame frames = fresh ? 0 : blendFrames;
        if (next.lowpassHz != tuning.lowpassHz)
            cutoff.aim(next.lowpassHz > 0 ? std::min(std::log2(next.lowpassHz), openCutoff) : openCutoff,
                       frames);
        if (next.send != tuning.send) send.aim(next.send, frames);
        if (fresh) speed.aim(next.speed, 0);
        tuning = next;
    }
    bool positioned() const { return emitter.spatial.route != dsp::Route::direct; }
};

}  // namespace cued::mixer
