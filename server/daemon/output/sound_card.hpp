#pragma once

#include <pthread.h>

#include <atomic>

#include "protocol/daemon_ops.hpp"
#include "server/daemon/output/governor.hpp"
#include "server/daemon/output/pump.hpp"

struct PaStreamCallbackTimeInfo;

namespace cued::daemon {

using Devices = std::vector<protocol::Device>;

// Before any thread starts: silences ALSA and JACK, and hides JACK unless it is wanted, because PortAudio
// aborts the process once a JACK server that it has seen goes away.
void prepareSoundLibraries(bool wantJack);

// Null if there is none of that name.
const protocol::Device* findDevice(const Devices& devices, std::string_view name);
std::string describeMissing(const Devices& devices, std::string_view name);

// All use of PortAudio. Its calls can block for as long as a sound server is frozen, so they belong to one
// thread that does nothing else.
class SoundCard {
public:
    struct Opened {
        Devices devices;
        std::string name;
        std::optional<std::string> fault;
        bool missing = false;
    };

    SoundCard(Pump& pump, int block, int latencyMs) : pump_{pump}, block_{block}, latencyMs_{latencyMs} {}

    // Looks afresh, unless a device is open.
    Devices list();
    // True if ALSA's devices have changed since this one was opened.
    bool outdated();
    // Closes what was open. Succeeds once the device has asked for sound. After a fault, call close().
    // A device that is `doubted` must ask for more than fills its buffer, which even a stalled one does.
    Opened open(const std::string& name, bool doubted);
    // Waits until the device has played what it has been given.
    void drain() const;
    void close();

    // After detach(). Stops the stream, where a second and slower one can play silence in its place: that
    // keeps the hardware awake, so that the next sound loses nothing, and shows if the device goes.
    void rest();
    void wake();

    // Any thread. Until wake() or the next open(), the device takes nothing from the pump.
    void detach() { detached_ = true; }
    std::uint64_t callbacks() const { return soundCallbacks_ + silenceCallbacks_; }
    bool ended() const { return ended_; }
    bool clockless() const { return governor_.engaged(); }

private:
    using Callback = int(const void* input, void* output, unsigned long frames,
                         const PaStreamCallbackTimeInfo* time, unsigned long flags, void* card);
    // Audio threads.
    static Callback playSound, playSilence;

    int openStream(void*& stream, int block, double latencySeconds, Callback* callback);
    void endStream(void* stream, int (*end)(void*));
    dsp::Frame bufferedFrames() const;
    void start(const protocol::Device& device);
    bool awaitCallbacks(std::uint64_t needed) const;
    void raisePriority() const;

    Pump& pump_;
    const int block_;
    const int latencyMs_;
    bool initialised_ = false;
    int device_ = 0;
    void* stream_ = nullptr;
    void* standIn_ = nullptr;
    std::string alsaNames_;
    bool outdated_ = false;
    Governor governor_;
    std::atomic<std::uint64_t> soundCallbacks_ = 0;
    std::atomic<std::uint64_t> silenceCallbacks_ = 0;
    std::atomic<pthread_t> audioThread_{};
    std::atomic<bool> detached_ = false;
    std::atomic<bool> endingStream_ = false;
    std::atomic<bool> ended_ = false;
};

}  // namespace cued::daemon
