#include "server/daemon/output/sound_card.hpp"

#include <alsa/asoundlib.h>
#include <jack/jack.h>
#include <pa_linux_alsa.h>
#include <portaudio.h>

#include <algorithm>
#include <thread>

#include "protocol/json.hpp"

namespace cued::daemon {
namespace {

constexpr std::chrono::milliseconds firstCallWait{600};
// Below the sound servers' own threads, and within the limit that the service asks for.
constexpr int realTimePriority = 8;
constexpr int standInBlocksPerSecond = 8;
constexpr double standInLatencySeconds = 0.5;
constexpr std::chrono::milliseconds soundServerDelay{50};
constexpr int usualBusyRetries = 100;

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

std::string listAlsaNames() {
    void** hints = nullptr;
    if (snd_device_name_hint(-1, "pcm", &hints) < 0) return {};
    std::string names;
    for (void** hint = hints; *hint != nullptr; ++hint) {
        char* name = snd_device_name_get_hint(*hint, "NAME");
        if (name != nullptr) names.append(name).push_back('\n');
        std::free(name);
    }
    snd_device_name_free_hint(hints);
    return names;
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
        if (std::exchange(outdated_, false)) snd_config_update_free_global();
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

bool SoundCard::outdated() {
    outdated_ = stream_ != nullptr && listAlsaNames() != alsaNames_;
    return outdated_;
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
        if (!awaitCallbacks(doubted ? 2 * bufferedFrames() / block_ + 3 : 1))
            throw std::runtime_error(protocol::quote(device->name) + " opens, but asks for no sound");
        raisePriority();
        alsaNames_ = listAlsaNames();
    } catch (const std::runtime_error& error) {
        result.fault = error.what();
    }
    return result;
}

PaError SoundCard::openStream(PaStream*& stream, int block, double latencySeconds, Callback* callback) {
    const PaStreamParameters format{.device = device_,
                                    .channelCount = pump_.channels(),
                                    .sampleFormat = paFloat32,
                                    .suggestedLatency = latencySeconds};
    const PaError result =
        Pa_OpenStream(&stream, nullptr, &format, pump_.rate(), block, paNoFlag, callback, this);
    if (result != paNoError) return result;
    return Pa_SetStreamFinishedCallback(stream, [](void* context) {
        auto& card = *static_cast<SoundCard*>(context);
        if (!card.endingStream_) card.ended_ = true;
    });
}

// PortAudio reports an end that was asked for just as it does a device's loss.
void SoundCard::endStream(PaStream* stream, PaError (*end)(PaStream*)) {
    if (stream == nullptr) return;
    endingStream_ = true;
    end(stream);
    endingStream_ = false;
}

dsp::Frame SoundCard::bufferedFrames() const {
    return static_cast<dsp::Frame>(Pa_GetStreamInfo(stream_)->outputLatency * pump_.rate());
}

void SoundCard::start(const protocol::Device& device) {
    device_ = indexOfDevice(device);
    soundCallbacks_ = 0;
    ended_ = detached_ = false;
    const double latency = std::max(latencyMs_ / 1000.0, 1.0 * block_ / pump_.rate());
    require(openStream(stream_, block_, latency, playSound), device.name);
    governor_.reset(pump_.timeOf(bufferedFrames() + block_));
    require(Pa_StartStream(stream_), device.name);
}

bool SoundCard::awaitCallbacks(std::uint64_t needed) const {
    const auto deadline =
        Clock::now() + firstCallWait + pump_.timeOf(static_cast<dsp::Frame>(needed) * block_);
    while (soundCallbacks_ < needed) {
        if (Clock::now() > deadline) return false;
        std::this_thread::sleep_for(std::chrono::milliseconds{1});
    }
    return true;
}

// Where this is not allowed, the thread plays on as an ordinary one.
void SoundCard::raisePriority() const {
    const sched_param priority{.sched_priority = realTimePriority};
    pthread_setschedparam(audioThread_, SCHED_FIFO | SCHED_RESET_ON_FORK, &priority);
}

void SoundCard::drain() const {
    if (stream_ != nullptr) std::this_thread::sleep_for(pump_.timeOf(bufferedFrames()) + soundServerDelay);
}

void SoundCard::close() {
    endStream(std::exchange(standIn_, nullptr), Pa_CloseStream);
    endStream(std::exchange(stream_, nullptr), Pa_CloseStream);
    if (std::exchange(initialised_, false)) Pa_Terminate();
}

void SoundCard::rest() {
    // JACK calls every client in every period, whatever it asks for.
    if (clockless() || Pa_GetHostApiInfo(Pa_GetDeviceInfo(device_)->hostApi)->type != paALSA) return;
    // A card that takes only one stream should say so at once.
    PaAlsa_SetRetriesBusy(0);
    const PaError opened =
        openStream(standIn_, pump_.rate() / standInBlocksPerSecond, standInLatencySeconds, playSilence);
    PaAlsa_SetRetriesBusy(usualBusyRetries);
    if (opened == paNoError && Pa_StartStream(standIn_) == paNoError) {
        endStream(stream_, Pa_StopStream);
    } else {
        endStream(std::exchange(standIn_, nullptr), Pa_CloseStream);
    }
}

void SoundCard::wake() {
    detached_ = false;
    if (standIn_ == nullptr) return;
    soundCallbacks_ = 0;
    if (Pa_StartStream(stream_) == paNoError && awaitCallbacks(1)) {
        raisePriority();
    } else {
        ended_ = true;
    }
    endStream(std::exchange(standIn_, nullptr), Pa_CloseStream);
}

int SoundCard::playSound(const void* /*input*/, void* output, unsigned long frames,
                         const PaStreamCallbackTimeInfo* /*time*/, PaStreamCallbackFlags flags,
                         void* context) {
    auto& card = *static_cast<SoundCard*>(context);
    Pump& pump = card.pump_;
    const std::span interleaved{static_cast<float*>(output), frames * pump.channels()};
    card.audioThread_.store(pthread_self(), std::memory_order_relaxed);
    ++card.soundCallbacks_;
    if (card.detached_) {
        std::ranges::fill(interleaved, 0.0F);
    } else if (pump.pull(Driver::device, interleaved) && (flags & paOutputUnderflow) != 0) {
        pump.countUnderrun();
    }
    if (pump.channels() > 2) toAlsaOrder(interleaved, pump.channels());
    card.governor_.pace(pump.timeOf(static_cast<dsp::Frame>(frames)));
    return paContinue;
}

int SoundCard::playSilence(const void* /*input*/, void* output, unsigned long frames,
                           const PaStreamCallbackTimeInfo* /*time*/, PaStreamCallbackFlags /*flags*/,
                           void* context) {
    auto& card = *static_cast<SoundCard*>(context);
    std::fill_n(static_cast<float*>(output), frames * card.pump_.channels(), 0.0F);
    ++card.silenceCallbacks_;
    return paContinue;
}

}  // namespace cued::daemon
