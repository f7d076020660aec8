#pragma once

#include <pthread.h>

#include <atomic>

#include "protocol/daemon_ops.hpp"
#include "server/daemon/output/pump.hpp"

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
    // Closes what was open. Succeeds once the device has asked for sound. After a fault, call close().
    // A device that is `doubted` must ask for more than fills its buffer, which even a stalled one does.
    Opened open(const std::string& name, bool doubted);
    void close();

    // Any thread.
    std::uint64_t callbacks() const { return callbacks_; }
    bool ended() const { return ended_; }

    // Audio thread.
    void play(std::span<float> interleaved, bool underran) noexcept;
    int channels() const { return pump_.channels(); }

private:
    void start(const protocol::Device& device);
    void awaitCallbacks(const std::string& name, bool doubted) const;

    Pump& pump_;
    const int block_;
    const int latencyMs_;
    bool initialised_ = false;
    void* stream_ = nullptr;
    std::atomic<std::uint64_t> callbacks_ = 0;
    std::atomic<pthread_t> audioThread_{};
    std::atomic<bool> ended_ = false;
};

}  // namespace cued::daemon
