#include "server/dsp/renderer.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "server/dsp/limiter.hpp"
#include "server/dsp/vectors.hpp"

namespace cued::dsp {
namespace {

// Longer than a frame at 60 Hz, so that a position that is set once a frame moves without pauses.
constexpr int glideMs = 20;
constexpr float stayStill = 1;

constexpr Plane silentPlane{};
constexpr Signal silence(int channels) {
    Signal signal{{}, channels};
    signal.planes.fill(silentPlane.data());
    return signal;
}

// A signal, and the gain that it still needs.
struct Levelled {
    const float* samples;
    float gain;
};

}  // namespace

struct Renderer::State {
    State(int outputRate, int blockFrames, Layout speakerLayout)
        : rate(outputRate),
          block(blockFrames),
          layout(speakerLayout),
          channels(speakerCount(layout)),
          glideBlocks(std::max(rate * glideMs / 1000 / block, 1)),
          limiter(rate, block, channels) {}

    Feed feedFor(Route route, int signalChannels) const {
        if (route == Route::hrtf && binaural) return Feed::ears;
        return route == Route::direct && signalChannels > 1 ? Feed::bed : Feed::point;
    }

    void startFeed(Strip& strip, Feed feed, const Voicing& voicing) {
        if (feed == Feed::point) strip.speakers = pointGains(layout, voicing);
        if (feed == Feed::bed) strip.bedPan = voicing.pan;
        if (feed == Feed::ears) binaural->start(strip.ears, voicing.direction);
    }

    void start(Strip& strip, Feed feed, const Voicing& voicing) {
        strip.started = true;
        strip.changingFeed = false;
        strip.feed = feed;
        strip.route = voicing.route;
        strip.direction = voicing.direction;
        strip.pan = voicing.pan;
        strip.moveBlocksLeft = 0;
        strip.ears.framesInFlight = 0;
        strip.sending = false;
        strip.send = {voicing.send, voicing.send};
        strip.lowpass.start(voicing.lowpassHz, rate);
        strip.filtering = false;
        startFeed(strip, feed, voicing);
    }

    // Returns the share of the way to the voicing's place that is left after this block.
    float move(Strip& strip, const Voicing& voicing) const {
        if (voicing.route != strip.route || voicing.direction != strip.direction ||
            voicing.pan != strip.pan) {
            strip.route = voicing.route;
            strip.direction = voicing.direction;
            strip.pan = voicing.pan;
            strip.moveBlocksLeft = glideBlocks;
        }
        return strip.moveBlocksLeft > 0 ? stepGlide(strip.moveBlocksLeft) : stayStill;
    }

    const float* toMono(const Signal& signal) {
        if (signal.channels == 1) return signal.planes[0];
        mono.fill(0);
        for (int channel = 0; channel < signal.channels; ++channel) {
            const float share = monoShare(signal.channels, channel);
            addScaled(signal.planes[channel], {share, share}, mono, block);
        }
        return mono.data();
    }

    // A steady gain costs nothing, as it joins the gains that follow.
    Levelled level(const float* samples, const Gain& gain) {
        if (gain.from == gain.to) return {samples, gain.to};
        applyGain(samples, gain, levelled.data(), block);
        return {levelled.data(), 1};
    }

    void addToSpeakers(Levelled in, const SpeakerGains& from, const SpeakerGains& to) {
        for (int i = 0; i < channels; i += 2) {
            if (from[i] + to[i] + from[i + 1] + to[i + 1] == 0) continue;
            addToPair(in.samples, {from[i] * in.gain, to[i] * in.gain},
                      {from[i + 1] * in.gain, to[i + 1] * in.gain}, &mix[i], block);
        }
    }

    void feedPoint(Strip& strip, const Signal& signal, const Voicing& voicing, float remaining) {
        const SpeakerGains from = strip.speakers;
        if (remaining != stayStill) {
            const SpeakerGains target = pointGains(layout, voicing);
            for (int i = 0; i < channels; ++i) strip.speakers[i] = approach(from[i], target[i], remaining);
        }
        addToSpeakers(level(toMono(signal), voicing.gain), from, strip.speakers);
    }

    void feedBed(Strip& strip, const Signal& signal, const Voicing& voicing, float remaining) {
        const float from = strip.bedPan;
        if (remaining != stayStill) strip.bedPan = approach(from, voicing.pan, remaining);
        for (int channel = 0; channel < signal.channels; ++channel) {
            const SpeakerGains to = bedGains(layout, signal.channels, channel, strip.bedPan);
            addToSpeakers(level(signal.planes[channel], voicing.gain),
                          from == strip.bedPan ? to : bedGains(layout, signal.channels, channel, from), to);
        }
    }

    void play(Strip& strip, Feed feed, const Signal& signal, const Voicing& voicing, float remaining) {
        if (feed == Feed::point) {
            feedPoint(strip, signal, voicing, remaining);
        } else if (feed == Feed::ears) {
            binaural->add(strip.ears, toMono(signal), voicing.gain, voicing.direction, remaining);
        } else {
            feedBed(strip, signal, voicing, remaining);
        }
    }

    Signal scaled(const Signal& signal, Ramp share) {
        Signal result{{}, signal.channels};
        for (int channel = 0; channel < signal.channels; ++channel) {
            applyGain(signal.planes[channel], {share.from, share.to, 0, block}, shared[channel].data(),
                      block);
            result.planes[channel] = shared[channel].data();
        }
        return result;
    }

    void drainEars(Strip& strip) {
        if (strip.ears.framesInFlight > 0) binaural->add(strip.ears, silentPlane.data(), {}, {}, stayStill);
    }

    // Fades the new feed in, and the others out from where they stood.
    void changeFeed(Strip& strip, Feed wanted, const Signal& signal, const Voicing& voicing,
                    float remaining) {
        if (!strip.changingFeed) {
            strip.feedShares = {};
            strip.feedShares[static_cast<int>(strip.feed)] = {1, 1};
        }
        strip.feed = wanted;
        strip.changingFeed = false;
        for (const Feed feed : {Feed::point, Feed::bed, Feed::ears}) {
            const Ramp share =
                strip.feedShares[static_cast<int>(feed)].advance(feed == wanted ? 1 : 0, glideBlocks);
            const bool draining = feed == Feed::ears && strip.ears.framesInFlight > 0;
            if (share.from > 0 || share.to > 0) {
                if (share.from == 0 && !draining) startFeed(strip, feed, voicing);
                play(strip, feed, scaled(signal, share), voicing, feed == wanted ? remaining : stayStill);
                if (feed != wanted) strip.changingFeed = true;
            } else if (draining) {
                drainEars(strip);
                strip.changingFeed = true;
            }
        }
    }

    void send(Strip& strip, const Signal& signal, const Voicing& voicing) {
        const Ramp share = strip.send.advance(voicing.send, glideBlocks);
        strip.sending = share.to != 0;
        if (voicing.reverb == nullptr) return;
        const Levelled in = level(toMono(signal), voicing.gain);
        voicing.reverb->send(in.samples, {share.from * in.gain, share.to * in.gain});
    }

    Signal filter(Strip& strip, const Signal& signal, float hz) {
        strip.lowpass.glideTo(hz, rate);
        const Signal result = strip.lowpass.process(signal, filtered, block, glideBlocks);
        strip.filtering = !strip.lowpass.open();
        return result;
    }

    int rate;
    int block;
    Layout layout;
    int channels;
    int glideBlocks;
    std::unique_ptr<Binaural> binaural;  // on headphones only
    Limiter limiter;
    Planes mix{};

    // Working room, each for one stage of a voice's way.
    Planes filtered{};
    Planes shared{};
    Plane mono{};
    Plane levelled{};
};

Renderer::Renderer(int rate, int block, Layout layout, std::shared_ptr<const Head> head) {
    if (block < blockStep || block > maxBlock || block % blockStep != 0) {
        throw std::invalid_argument("the block must be a multiple of 32 frames, and at most 256");
    }
    chooseVectors();
    state_ = std::make_unique<State>(rate, block, layout);
    if (layout != Layout::headphones) return;
    if (!head || head->rate != rate)
        throw std::invalid_argument("headphones need a head at the output's rate");
    state_->binaural = std::make_unique<Binaural>(std::move(head), block);
}

Renderer::~Renderer() = default;

int Renderer::channels() const noexcept {
    return state_->channels;
}

int Renderer::latency() const noexcept {
    return state_->limiter.latency();
}

int Renderer::tailFrames(Route route) const noexcept {
    return state_->feedFor(route, 1) == Feed::ears ? state_->binaural->tailFrames() : 0;
}

void Renderer::begin() noexcept {
    std::fill_n(state_->mix.begin(), state_->channels, Plane{});
}

void Renderer::mix(Strip& strip, const Signal& signal, const Voicing& voicing) noexcept {
    State& s = *state_;
    const Feed feed = s.feedFor(voicing.route, signal.channels);
    if (!strip.started) s.start(strip, feed, voicing);
    strip.channels = static_cast<std::uint8_t>(signal.channels);
    strip.lastGain = voicing.gain.to;

    Signal filtered;
    const bool filtering = voicing.lowpassHz != 0 || strip.filtering;
    if (filtering) filtered = s.filter(strip, signal, voicing.lowpassHz);
    const Signal& heard = filtering ? filtered : signal;

    if (voicing.send != 0 || strip.sending) s.send(strip, heard, voicing);
    const float remaining = s.move(strip, voicing);
    if (feed != strip.feed || strip.changingFeed) {
        s.changeFeed(strip, feed, heard, voicing, remaining);
    } else {
        s.play(strip, feed, heard, voicing, remaining);
    }
}

bool Renderer::ringOut(Strip& strip) noexcept {
    if (!strip.started) return false;
    const auto filterRings = [&] {
        return strip.filtering && strip.lastGain != 0 && strip.lowpass.ringing();
    };
    if (filterRings()) {
        mix(strip, silence(strip.channels),
            {{strip.lastGain, strip.lastGain}, strip.route, strip.direction, strip.pan, strip.lowpass.hz()});
    } else {
        state_->drainEars(strip);
    }
    return filterRings() || strip.ears.framesInFlight > 0;
}

void Renderer::addReverb(Reverb& reverb, const Gain& gain) noexcept {
    if (!reverb.ringing()) return;
    State& s = *state_;
    // The centre and the LFE stay dry, and the other speakers share the power of two.
    const int outputs = std::max(s.channels - 2, 2);
    const float share = std::sqrt(2 / static_cast<float>(outputs));
    reverb.render(std::span(s.shared).first(outputs));
    for (int i = 0; i < outputs; ++i) {
        const Levelled wet = s.level(s.shared[i].data(), gain);
        addScaled(wet.samples, {wet.gain * share, wet.gain * share}, s.mix[i < 2 ? i : i + 2], s.block);
    }
}

float Renderer::finish(std::span<float> interleaved) noexcept {
    if (state_->binaural) state_->binaural->finish(state_->mix);
    return state_->limiter.process(state_->mix, interleaved);
}

}  // namespace cued::dsp
