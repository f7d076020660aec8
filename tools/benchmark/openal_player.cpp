#define AL_ALEXT_PROTOTYPES
#include <AL/al.h>
#include <AL/alc.h>
#include <AL/alext.h>

#include <cstdlib>
#include <stdexcept>
#include <string_view>

#include "tools/benchmark/driver.hpp"
#include "tools/benchmark/player.hpp"

namespace cued::bench {
namespace {

// A loopback device, whose context is the current one for as long as it lives.
class Loopback {
public:
    Loopback(bool hrtf, int sources) {
        setenv("ALSOFT_CONF", CUED_OPENAL_CONFIG, 1);
        device_.reset(alcLoopbackOpenDeviceSOFT(nullptr));
        const std::array<std::array<ALCint, 2>, 6> attributes{{{ALC_FORMAT_CHANNELS_SOFT, ALC_STEREO_SOFT},
                                                               {ALC_FORMAT_TYPE_SOFT, ALC_FLOAT_SOFT},
                                                               {ALC_FREQUENCY, rate},
                                                               {ALC_HRTF_SOFT, hrtf ? ALC_TRUE : ALC_FALSE},
                                                               {ALC_MONO_SOURCES, sources},
                                                               {0, 0}}};
        if (device_) context_.reset(alcCreateContext(device_.get(), attributes[0].data()));
        if (!context_) throw std::runtime_error("OpenAL cannot open a loopback device");
        alcMakeContextCurrent(context_.get());
        ALCint hrtfOn = ALC_FALSE;
        alcGetIntegerv(device_.get(), ALC_HRTF_SOFT, 1, &hrtfOn);
        if ((hrtfOn == ALC_TRUE) != hrtf) throw std::runtime_error("OpenAL did not take the HRTF setting");
    }
    ~Loopback() { alcMakeContextCurrent(nullptr); }

    void render(std::span<float> stereo) { alcRenderSamplesSOFT(device_.get(), stereo.data(), block); }

private:
    std::unique_ptr<ALCdevice, decltype(&alcCloseDevice)> device_{nullptr, alcCloseDevice};
    std::unique_ptr<ALCcontext, decltype(&alcDestroyContext)> context_{nullptr, alcDestroyContext};
};

// Versions that have several call their cheapest one a spline.
ALint cubicResampler() {
    const auto nameOf = reinterpret_cast<LPALGETSTRINGISOFT>(alGetProcAddress("alGetStringiSOFT"));
    for (ALint index = 0; index < alGetInteger(AL_NUM_RESAMPLERS_SOFT); ++index) {
        if (std::string_view(nameOf(AL_RESAMPLER_NAME_SOFT, index)).starts_with("Cubic")) return index;
    }
    throw std::runtime_error("OpenAL has no cubic resampler");
}

class OpenAlPlayer : public Player {
public:
    explicit OpenAlPlayer(const Crowd& crowd)
        : crowd_(crowd),
          loopback_(crowd.style.hrtf, static_cast<int>(crowd.voices.size())),
          sources_(crowd.voices.size()) {
        alGenBuffers(clipCount, buffers_.data());
        for (int number = 0; number < clipCount; ++number) {
            alBufferData(buffers_[number], AL_FORMAT_MONO_FLOAT32, clip(number).data(),
                         clipFrames * sizeof(float), rate);
        }
        alGenSources(static_cast<ALsizei>(sources_.size()), sources_.data());
        for (std::size_t i = 0; i < sources_.size(); ++i) prepare(sources_[i], crowd.voices[i]);
        place(crowd.path[0]);
        alSourcePlayv(static_cast<ALsizei>(sources_.size()), sources_.data());
        if (alGetError() != AL_NO_ERROR) throw std::runtime_error("OpenAL refused the voices");
    }

    ~OpenAlPlayer() override {
        alDeleteSources(static_cast<ALsizei>(sources_.size()), sources_.data());
        alDeleteBuffers(clipCount, buffers_.data());
    }

    std::span<const float> playBlock() override {
        if (crowd_.style.moving) place(crowd_.path[++blocks_ % crowd_.path.size()]);
        loopback_.render(output_);
        return output_;
    }

private:
    void prepare(ALuint source, const Crowd::Voice& voice) {
        alSourcei(source, AL_BUFFER, static_cast<ALint>(buffers_[voice.clip]));
        alSourcei(source, AL_LOOPING, AL_TRUE);
        alSourcei(source, AL_SAMPLE_OFFSET, voice.offsetFrames);
        alSourcef(source, AL_GAIN, Crowd::volume);
        alSourcef(source, AL_PITCH, voice.speed);
        if (crowd_.style.pitched) alSourcei(source, AL_SOURCE_RESAMPLER_SOFT, cubicResampler());
    }

    void place(const std::vector<Crowd::Position>& positions) {
        for (std::size_t i = 0; i < sources_.size(); ++i)
            alSourcefv(sources_[i], AL_POSITION, positions[i].data());
    }

    const Crowd& crowd_;
    Loopback loopback_;
    std::array<ALuint, clipCount> buffers_{};
    std::vector<ALuint> sources_;
    std::array<float, std::size_t{2} * block> output_{};
    std::size_t blocks_ = 0;
};

}  // namespace

std::unique_ptr<Player> openAlPlayer(const Crowd& crowd) {
    return std::make_unique<OpenAlPlayer>(crowd);
}

std::string openAlVersion() {
    const Loopback loopback(false, 1);
    const std::string version = alGetString(AL_VERSION);
    return version.substr(version.rfind(' ') + 1);
}

}  // namespace cued::bench
