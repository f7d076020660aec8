#include "server/dsp/playback/varispeed.hpp"

#include <bit>
#include <cstring>

#include "server/dsp/panning.hpp"
#include "server/dsp/playback/kernels.hpp"
#include "server/dsp/playback/sinc_filters.hpp"

namespace cued::dsp {
namespace {

// Up to this speed only what is above 22 kHz in a 48 kHz recording can fold back under 20 kHz.
constexpr Fixed fastestUnfiltered = oneFrame * 5 / 4;

// What keeps a speed from aliasing: halvings of the rate, then a low-pass for the speed that is left.
struct AntiAlias {
    int halvings = 0;
    const SpeedFilter* lowpass = nullptr;

    bool operator==(const AntiAlias&) const = default;
};

AntiAlias antiAliasFor(Fixed step) {
    if (step <= fastestUnfiltered) return {};
    const int halvings = static_cast<int>(std::bit_width(static_cast<unsigned>(wholePart(step - 1)))) - 1;
    return {halvings, &lowpassFor(static_cast<double>(step >> halvings) / oneFrame)};
}

int sizeOf(Range range) {
    return static_cast<int>(range.size());
}

const float* fetch(const Track& track, Range range, Scratch& scratch) {
    const Sound& sound = track.sound;
    if (!track.mixedDown) return sound.window(track.channel, range, track.looping, scratch.copied.data());
    float* mix = scratch.filtered.data();
    std::fill_n(mix, range.size(), 0.0F);
    for (int channel = 0; channel < sound.channels(); ++channel) {
        accumulate(sound.window(channel, range, track.looping, scratch.copied.data()),
                   monoShare(sound.channels(), channel), sizeOf(range), mix);
    }
    return mix;
}

// The track at its rate / 2^halvings, over a range of those slower frames.
const float* fetchHalved(const Track& track, int halvings, Range range, Scratch& scratch) {
    if (halvings == 0) return fetch(track, range, scratch);
    const Range wider{2 * range.first - halfBandReach, 2 * range.end + halfBandReach - 1};
    deinterleave(fetchHalved(track, halvings - 1, wider, scratch), sizeOf(wider) / 2 + 1, scratch.even.data(),
                 scratch.odd.data());
    // Every other tap of a half-band filter is zero, except for the middle one.
    float* out = scratch.filtered.data();
    convolve(scratch.even.data(), halfBandTaps(), sizeOf(range), out);
    accumulate(scratch.odd.data() + halfBandReach / 2, 0.5F, sizeOf(range), out);
    return out;
}

// Speed 1, where every frame has the same fraction and one long filter serves them all.
void readShifted(const Track& track, Fixed start, int frames, float* out, Scratch& scratch) {
    const Frame first = wholePart(start);
    if (fractionPart(start) == 0) {
        std::memcpy(out, fetch(track, {first, first + frames}, scratch), frames * sizeof(float));
        return;
    }
    const Range range{first + 1 - shiftReach, first + frames + shiftReach};
    convolve(fetch(track, range, scratch), shiftTaps(fractionPart(start)), frames, out);
}

void readInterpolated(const Track& track, const Path& path, AntiAlias filter, int frames, float* out,
                      Scratch& scratch) {
    Path slower{path.start >> filter.halvings, path.step >> filter.halvings, path.bend >> filter.halvings};
    const Frame first = wholePart(slower.start);
    const Range range{first + 1 - interpolationReach,
                      wholePart(slower.at(frames - 1)) + interpolationReach + 2};
    slower.start = fractionPart(slower.start);
    if (filter.lowpass == nullptr) {
        interpolate(fetch(track, range, scratch), slower, frames, out);
        return;
    }
    const int reach = filter.lowpass->reach;
    convolve(fetchHalved(track, filter.halvings, {range.first - reach, range.end + reach}, scratch),
             filter.lowpass->taps(), sizeOf(range), scratch.even.data());
    interpolate(scratch.even.data(), slower, frames, out);
}

void readThrough(const Track& track, Path path, AntiAlias filter, int frames, float* out, Scratch& scratch) {
    const Loop& loop = track.sound.loop();
    while (true) {
        const int run = track.looping ? path.framesBefore(loop.wrapAt, frames) : frames;
        if (path.step == oneFrame && path.bend == 0) {
            readShifted(track, path.start, run, out, scratch);
        } else {
            readInterpolated(track, path, filter, run, out, scratch);
        }
        if (run == frames) return;
        path = path.from(run);
        path.start -= loop.period;
        frames -= run;
        out += run;
    }
}

}  // namespace

void varispeed(const Track& track, const Path& path, int frames, float* out, Scratch& scratch) noexcept {
    const AntiAlias arriving = antiAliasFor(path.stepAt(frames));
    readThrough(track, path, arriving, frames, out, scratch);
    if (path.bend == 0) return;
    if (const AntiAlias leaving = antiAliasFor(path.step); leaving != arriving) {
        readThrough(track, path, leaving, frames, scratch.outgoing.data(), scratch);
        blend(scratch.outgoing.data(), out, frames, out);
    }
}

}  // namespace cued::dsp
