#pragma once

#include <atomic>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "server/mixer/voice.hpp"

namespace cued::mixer {

struct StripSlot {
    dsp::Strip strip;
    StripSlot* next = nullptr;
};

// A voice that is not looked at every block, and what would make it worth looking at.
struct Sleeper {
    Vector at;
    float reachSquared = 0;
    Frame wake = 0;
    Voice* voice = nullptr;
    bool wakeCanWait = false;
};

// A voice sleeps in one of two lists, so they share their room and grow towards each other.
class Sleepers {
public:
    Sleepers(Sleeper* first, std::ptrdiff_t direction) : first_{first}, direction_{direction} {}

    std::size_t size() const { return size_; }
    bool empty() const { return size_ == 0; }
    Sleeper& operator[](std::size_t index) { return first_[direction_ * static_cast<std::ptrdiff_t>(index)]; }
    Sleeper& back() { return (*this)[size_ - 1]; }
    void push(const Sleeper& sleeper) { (*this)[size_++] = sleeper; }
    void pop() { --size_; }

private:
    Sleeper* first_;
    std::ptrdiff_t direction_;
    std::size_t size_ = 0;
};

struct Contender {
    std::int32_t priority = 0;
    float loudness = 0;
    Voice* voice = nullptr;
};

// Built on the control thread with room for every voice, so that the audio thread never grows one.
struct VoiceLists {
    explicit VoiceLists(std::size_t capacity = 1);

    std::vector<Voice*> awake;
    std::vector<Sleeper> sleeperRoom;
    Sleepers dozing{&sleeperRoom.front(), 1};     // checked every block
    Sleepers suspended{&sleeperRoom.back(), -1};  // checked in turn
    std::vector<Contender> contenders;
};

struct StageRules {
    double timeScale = 1;
    std::size_t voiceBudget = 1024;
    Frame suspendAfter = -1;  // negative: never
    float masterVolume = 1;
    float reverbVolume = 1;
    bool muted = false;
};

struct Placing {
    Voice* voice;
    Position at;
};

struct Census {
    std::size_t voices = 0;
    std::size_t waiting = 0;
    std::size_t audible = 0;
    std::size_t suspended = 0;
};

// One game's voices, as the audio thread plays them. After construction every call is the audio thread's, and
// none allocates, frees, locks or does I/O. A call about a voice that has ended does nothing.
class Stage {
public:
    Stage(std::string name, const Block& block, void* owner)
        : name_{std::move(name)}, block_{block}, owner_{owner} {}

    // Room, made by the control thread. `lists` comes back holding the old ones.
    void growInto(VoiceLists& lists);
    void addStrips(std::span<StripSlot> slots);

    void setRules(const StageRules& rules);
    Ears& changeEars();
    void setDucks(std::span<Duck> ducks);
    void openReverb(dsp::Reverb& reverb) {
        reverb_ = &reverb;
        reverbOpen_ = true;
    }
    // Silences its tail, until it is opened again.
    void closeReverb() { reverbOpen_ = false; }
    // The stage leaves the mixer once it is silent.
    void close() { closing_ = true; }

    void start(Voice& voice, const Timing& timing);
    void stop(Voice& voice, Frame fadeFrames, Ending ending = Ending::stopped);
    void tune(Voice& voice, const Tuning& tuning, Frame blendFrames);
    void setVolume(Voice& voice, float volume);
    void fade(Voice& voice, Fade& fade, const Timing& timing);
    // For a loop that gave up its name for the bus's stopping fade: nothing could stop it if that were cut
    // short.
    void endWithFade(Voice& voice, const Bus& bus);
    // It no longer counts towards its cue's maxInstances.
    static void uncount(Voice& voice);
    void holdSuspended(Voice& voice, bool held);
    void swapSound(Voice& voice, const dsp::Sound& sound);
    Emitter& changeEmitter(Voice& voice) {
        if (!voice.awake) {
            // The control thread may already be reading an ended voice.
            if (voice.phase == Phase::ended) return unusedEmitter_;
            rouse(voice);
        }
        voice.heardFor = 0;
        return voice.emitter;
    }

    void place(std::span<const Placing> placings);

    void fade(Bus& bus, Fade& fade, const Timing& timing);
    void blend(Bus& bus, float snapshotGain, Frame frames);
    // Before a bus is freed.
    void forget(Bus& bus);

    // False once the stage has closed.
    bool render();

    // After render(), for queries.
    Census census() const { return {voices_, waiting_, audible_, lists_.suspended.size()}; }
    std::span<Voice* const> awake() const { return lists_.awake; }
    const Heard& heard(Voice& voice) const;
    double positionAfterBlock(const Voice& voice) const;
    Silence silence(const Voice& voice) const;
    // Any thread: as of the last block.
    bool wasReverberating() const { return wasReverberating_.load(std::memory_order_relaxed); }

    Stage* next = nullptr;

private:
    bool reverberating() const { return reverb_ != nullptr && reverb_->ringing(); }

    // stage.cpp
    Frame startFrame(const Timing& timing);
    void end(Voice& voice, Ending ending, Frame lastFrame);
    void stopUnasked(Voice& voice, Frame fadeFrames, Ending ending);
    // buses.cpp
    void keepMoving(Bus& bus);
    void stepBuses();
    void stopVoicesOnStoppedBuses();
    void stepDucks();
    // admission.cpp
    void admit(Voice& voice);
    Ending makeRoom(Voice& newcomer);
    Voice* quietestOf(const Cue& cue) const;
    // sleep.cpp
    void rouse(Voice& voice);
    void wakeSleepers();
    bool trySleep(Voice& voice);
    void leaveSleep(Voice& voice);
    void resume(Voice& voice);
    // voicing.cpp
    bool consider(Voice& voice);
    void enforceBudget();
    void play(Voice& voice);
    void setVirtual(Voice& voice, bool isVirtual);
    Level stepGain(Voice& voice, int first);
    bool starved(Voice& voice, bool audible);
    void mix(Voice& voice, const dsp::Stride& stride, const Level& level);
    void announceBeats(Voice& voice, const dsp::Stride& stride) const;
    void takeNextSound(Voice& voice) const;
    void releaseStrip(Voice& voice);
    void ringOutStrips();

    std::string name_;
    const Block& block_;
    void* owner_;
    StageRules rules_;
    Ears ears_;
    Emitter unusedEmitter_;
    std::uint32_t view_ = 1;  // changes whenever the ears do

    VoiceLists lists_;
    std::size_t voices_ = 0;
    std::size_t waiting_ = 0;
    std::size_t audible_ = 0;
    std::size_t lapCursor_ = 0;  // counts down through the suspended
    std::size_t lapStep_ = 0;
    Frame nextLap_ = 0;

    StripSlot* freeStrips_ = nullptr;
    StripSlot* ringingStrips_ = nullptr;
    Bus* movingBuses_ = nullptr;
    std::span<Duck> ducks_;
    dsp::Reverb* reverb_ = nullptr;
    Smoother reverbGain_;
    bool reverbOpen_ = false;

    std::atomic<bool> wasReverberating_ = false;

    bool closing_ = false;
    Notice goneNotice_;
};

// A voice is virtual under the first, and comes back at the second.
inline constexpr float inaudibleGain = 0.001F;
inline constexpr float audibleGain = 0.002F;

}  // namespace cued::mixer
