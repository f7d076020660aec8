#include "tests/dsp/rig.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "server/assets/sofa.hpp"

namespace cued::test {
namespace {

// Returns false once the strip has nothing more to play.
bool playBlock(Rig& rig, dsp::Strip& strip, const RigVoice& voice, int blockNumber, double ms) {
    if (blockNumber < voice.firstBlock) return true;
    const std::size_t first = static_cast<std::size_t>(blockNumber - voice.firstBlock) * rig.setup.block;
    const std::size_t length = voice.channels[0].size();
    if (first >= length) return rig.renderer.ringOut(strip);
    dsp::Planes planes;
    dsp::Signal signal{{}, static_cast<int>(voice.channels.size())};
    for (int channel = 0; channel < signal.channels; ++channel) {
        const std::size_t frames = std::min<std::size_t>(rig.setup.block, length - first);
        float* plane = planes[channel].data();
        std::fill(std::copy_n(&voice.channels[channel][first], frames, plane), plane + rig.setup.block, 0.0F);
        signal.planes[channel] = plane;
    }
    rig.renderer.mix(strip, signal, voice.voicingAt(ms));
    return true;
}

}  // namespace

Rig::Rig(const RigSetup& rigSetup)
    : setup(rigSetup),
      renderer(setup.rate, setup.block, setup.layout,
               setup.head ? setup.head : assets::builtInHead(setup.rate)) {}

Audio Rig::render(const std::vector<RigVoice>& voices, double ms) {
    const auto frames = static_cast<std::size_t>(std::lround(ms * setup.rate / 1000));
    std::vector<dsp::Strip> strips(voices.size());
    std::vector<char> sounding(voices.size(), 1);
    Samples interleaved(static_cast<std::size_t>(setup.block) * renderer.channels());
    Audio audio{std::vector<Samples>(renderer.channels()), setup.rate};
    for (int block = 0; audio.frames() < frames + renderer.latency(); ++block) {
        const double now = 1000.0 * block * setup.block / setup.rate;
        if (beforeBlock) beforeBlock(now);
        renderer.begin();
        for (std::size_t i = 0; i < voices.size(); ++i) {
            if (sounding[i] != 0 && !playBlock(*this, strips[i], voices[i], block, now)) sounding[i] = 0;
        }
        if (reverb != nullptr) renderer.addReverb(*reverb, unity);
        lowestLimiterGain = std::min(lowestLimiterGain, renderer.finish(interleaved));
        audio.append(interleaved);
    }
    for (Samples& channel : audio.channels) {
        channel.erase(channel.begin(), channel.begin() + renderer.latency());
        channel.resize(frames);
    }
    return audio;
}

Audio Rig::render(const std::vector<Samples>& channels, const dsp::Voicing& voicing, double tailMs) {
    return render({{channels, always(voicing)}},
                  1000.0 * static_cast<double>(channels[0].size()) / setup.rate + tailMs);
}

Samples lowTone(double ms, int rate) {
    return sine(100, 0.5, static_cast<std::size_t>(ms * rate / 1000), rate);
}

dsp::Direction towards(double azimuthDeg, double elevationDeg) {
    const double azimuth = azimuthDeg * std::numbers::pi / 180;
    const double elevation = elevationDeg * std::numbers::pi / 180;
    return {static_cast<float>(std::sin(azimuth) * std::cos(elevation)),
            static_cast<float>(std::sin(elevation)),
            static_cast<float>(-std::cos(azimuth) * std::cos(elevation))};
}

std::function<dsp::Voicing(double)> always(const dsp::Voicing& voicing) {
    return [voicing](double) { return voicing; };
}

}  // namespace cued::test
