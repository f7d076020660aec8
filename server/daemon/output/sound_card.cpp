#include "server/daemon/output/sound_card.hpp"

#include <alsa/asoundlib.h>
#include <jack/jack.h>
#include <portaudio.h>

#include <algorithm>
#include <thread>

#include "protocol/json.hpp"

namespace cued::daemon {
namespace {

constexpr std::chrono::milliseconds firstCallWait{600};
// Below the sound servers' own threads, and within the limit that the service asks for.
constexpr int realTimePriority = 8;

void ignoreAlsaError(const char* /*file*/, int /*line*/, const char* /*function*/, int /*code*/,
                     const char* /*format*/, ...) {}

void require(PaError result, const std::string& name) {
    if (result == paNoError) return;
    const char* cause =
        result == paUnanticipatedHostError ? Pa_GetLastHostErrorInfo()->errorText : Pa_GetErrorText(result);
    throw std::runtime_error("cannot open " + protocol::quote(name) + ": " + cause);
}

PaDeviceIndex indexOfDevice(const protocol::Device& device) {
    PaDeviceIndex index = 0;
    while (device.name != Pa_GetDeviceInfo(index)->name || Pa_GetDeviceInfo(index)->maxOutputChannels == 0)
        ++index;
    return index;
}

int onCallback(const void* /*input*/, void* output, unsigned long frames,
               const PaStreamCallbackTimeInfo* /*time*/, PaStreamCallbackFlags flags, void* context) {
    auto& card = *static_cast<SoundCard*>(context);
    card.play({static_cast<float*>(output), frames * card.channels()}, (flags & paOutputUnderflow) != 0);
    return paContinue;
}

// The mixer has the centre and the LFE before the rear pair, as WAV does. ALSA has them after it.
void toAlsaOrder(std::span<float> interleaved, std::size_t channels) noexcept {
    for (std::size_t frame = 0; frame < interleaved.size(); frame += channels) {
        std::swap(interleaved[frame + 2], interleaved[frame + 4]);
        std::swap(interleaved[frame + 3], interleaved[frame + 5]);
    }
}

}  // namespace

void prepareSoundLibraries(bool wantJack) {
    if (!wantJack) setenv("JACK_DEFAULT_SERVER", "cued-wants-no-jack", 1);
    snd_lib_error_set_handler(ignoreAlsaError);
    jack_set_error_function([](const char*) {});
    jack_set_info_function([](const char*) {});
}

const protocol::Device* findDevice(const Devices& devices, std::string_view name) {
    const auto found = std::ranges::find_if(devices, [&](const protocol::Device& device) {
        return name == "default" ? device.isDefault : device.name == name;
    });
    return found == devices.end() ? nullptr : &*found;
}

std::string describeMissing(const Devices& devices, std::string_view name) {
    if (name == "default" && devices.empty()) return "there is no output device";
    std::string text = "no output named " + protocol::quote(name) + "; the outputs are \"null\"";
    for (const protocol::Device& device : devices) text.append(", ").append(protocol::quote(device.name));
    return text;
}

Devices SoundCard::list() {
    // PortAudio only looks for devices as it initialises.
    if (stream_ == nullptr) {
        close();
        initialised_ = Pa_Initialize() == paNoError;
    }
    Devices devices;
    for (PaDeviceIndex index = 0; index < Pa_GetDeviceCount(); ++index) {
        const PaDeviceInfo& info = *Pa_GetDeviceInfo(index);
        if (info.maxOutputChannels == 0) continue;
        devices.push_back({info.name, info.maxOutputChannels, index == Pa_GetDefaultOutputDevice()});
    }
    return devices;
}

SoundCard::Opened SoundCard::open(const std::string& name, bool doubted) {
    close();
    Opened result{.devices = list()};
    const protocol::Device* device = findDevice(result.devices, name);
    result.missing = device == nullptr;
    try {
        if (result.missing) throw std::runtime_error(describeMissing(result.devices, name));
        result.name = device->name;
        start(*device);
        awaitCallbacks(device->name, doubted);
        // Where this is not allowed, the thread plays on as an ordinary one.
        const sched_param priority{.sched_priority = realTimePriority};
        pthread_setschedparam(audioThread_, SCHED_FIFO | SCHED_RESET_ON_FORK, &priority);
    } catch (const std::runtime_error& error) {
        result.fault = error.what();
    }
    return result;
}

void SoundCard::start(const protocol::Device& device) {
    const PaStreamParameters format{
        .device = indexOfDevice(device),
        .channelCount = channels(),
        .sampleFormat = paFloat32,
        .suggestedLatency = std::max(latencyMs_ / 1000.0, 1.0 * block_ / pump_.rate())};
    callbacks_ = 0;
    ended_ = false;
    require(Pa_OpenStream(&stream_, nullptr, &format, pump_.rate(), block_, paNoFlag, onCallback, this),
            device.name);
    Pa_SetStreamFinishedCallback(stream_, [](void* card) { static_cast<SoundCard*>(card)->ended_ = true; });
    require(Pa_StartStream(stream_), device.name);
}

void SoundCard::awaitCallbacks(const std::string& name, bool doubted) const {
    const auto buffered = static_cast<dsp::Frame>(Pa_GetStreamInfo(stream_)->outputLatency * pump_.rate());
    const auto needed = static_cast<std::uint64_t>(doubted ? 2 * buffered / block_ + 3 : 1);
    const auto deadline =
        Clock::now() + firstCallWait + pump_.timeOf(static_cast<dsp::Frame>(needed) * block_);
    while (callbacks_ < needed) {
        if (Clock::now() > deadline)
            throw std::runtime_error(protocol::quote(name) + " opens, but asks for no sound");
        std::this_thread::sleep_for(std::chrono::milliseconds{1});
    }
}

void SoundCard::close() {
    if (stream_ != nullptr) Pa_CloseStream(std::exchange(stream_, nullptr));
    if (std::exchange(initialised_, false)) Pa_Terminate();
}

void SoundCard::play(std::span<float> interleaved, bool underran) noexcept {
    audioThread_.store(pthread_self(), std::memory_order_relaxed);
    ++callbacks_;
    if (pump_.pull(Driver::device, interleaved) && underran) pump_.countUnderrun();
    if (channels() > 2) toAlsaOrder(interleaved, channels());
}

}  // namespace cued::daemon
