#include "server/assets/converter.hpp"

#include <soxr.h>

#include <numeric>
#include <string>
#include <utility>

#include "server/assets/lasting_memory.hpp"
#include "server/dsp/playback/kernels.hpp"

namespace cued::assets {
namespace {

// Few enough to stay in the cache between the decoder and the planes.
constexpr Frame framesPerPass = 2048;

// Of the lower of the two rates. Beyond it libsoxr's filter is under its own 20 bits of precision.
constexpr Frame filterReach = 160;

// A playhead splits its block at every wrap, so shorter loops are laid out several times over.
constexpr dsp::Fixed shortestPeriod = 512 * dsp::oneFrame;

Frame divideUp(dsp::LongFixed dividend, Frame divisor) {
    return static_cast<Frame>((dividend + divisor - 1) / divisor);
}

using Resampler = std::unique_ptr<soxr, decltype(&soxr_delete)>;

void requireSuccess(soxr_error_t error) {
    if (error != nullptr) throw LoadError(std::string("it cannot be resampled: ") + error);
}

Resampler makeResampler(const Format& format, int rate) {
    const soxr_quality_spec_t quality = soxr_quality_spec(SOXR_HQ, SOXR_HI_PREC_CLOCK);
    soxr_error_t error = nullptr;
    Resampler resampler{soxr_create(format.rate, rate, format.channels, &error, nullptr, &quality, nullptr),
                        soxr_delete};
    requireSuccess(error);
    return resampler;
}

}  // namespace

Converter::Converter(std::unique_ptr<Decoder> decoder, int rate)
    : decoder_(std::move(decoder)),
      routing_(route(format().channels, format().speakers)),
      rate_(rate),
      frames_(divideUp(dsp::LongFixed{std::min(format().frames, INT64_MAX / rate)} * rate, format().rate)),
      margin_(format().rate == rate
                  ? 0
                  : std::max(filterReach, divideUp(dsp::LongFixed{filterReach} * rate, format().rate))) {
    if (frames_ <= 0) throw LoadError("it is empty: it has no frames of audio");
    if (frames_ > dsp::maxSoundFrames) {
        throw LimitError("it is longer than the limit of " + std::to_string(dsp::maxSoundFrames / rate) +
                         " seconds");
    }
}

dsp::Fixed Converter::toOutput(Frame source) const {
    return static_cast<dsp::Fixed>((dsp::LongFixed{source} * rate_ * dsp::oneFrame + format().rate / 2) /
                                   format().rate);
}

Range Converter::sourceFor(Range range) const {
    return {(range.first - margin_) * format().rate / rate_,
            divideUp(dsp::LongFixed{range.end + margin_} * format().rate, rate_)};
}

LoopPlan Converter::planLoop(Range source) const {
    dsp::Loop loop{.start = toOutput(source.first), .length = toOutput(source.size())};
    loop.period = toOutput(source.size() * divideUp(shortestPeriod, loop.length));
    loop.wrapAt = loop.start + loop.period + (margin_ + dsp::readReach) * dsp::oneFrame;
    const Frame seamFirst = std::max<Frame>(dsp::wholePart(toOutput(source.end)) - margin_, 0);
    return {source, loop, {seamFirst, dsp::wholePart(loop.wrapAt) + 1 + dsp::readReach}};
}

void Converter::holdIfShort() {
    constexpr Frame mostSamples = 1 << 20;
    if (format().seeking != Seeking::direct && format().frames * format().channels <= mostSamples) {
        decoder_ = predecode(*decoder_);
    }
}

dsp::Piece Converter::body(Range range, std::pmr::memory_resource& memory) {
    const Range source = sourceFor(range).within({0, format().frames});
    decoder_->seek(source.first);
    return convert(range, source, memory, [&](Frame frames, float* out) { decoder_->read(frames, out); });
}

dsp::Piece Converter::seam(const LoopPlan& plan) {
    const Range source = sourceFor(plan.seam).within({0, INT64_MAX});
    const Frame channels = format().channels;
    std::vector<float> unrolled(source.size() * channels);
    const auto decode = [&](Range range, Frame at) {
        decoder_->seek(range.first);
        decoder_->read(range.size(), unrolled.data() + (at - source.first) * channels);
    };
    const Range loop = plan.source;
    const Frame repeated = std::min(loop.size(), source.end - loop.end);
    decode({loop.first, loop.first + repeated}, loop.end);
    if (source.first < loop.end) decode({source.first, loop.end}, source.first);
    for (auto i = (loop.end + repeated - source.first) * channels; i < std::ssize(unrolled); ++i) {
        unrolled[i] = unrolled[i - loop.size() * channels];
    }

    const float* next = unrolled.data();
    return convert(plan.seam, source, lastingMemory(), [&](Frame frames, float* out) {
        std::copy_n(next, frames * channels, out);
        next += frames * channels;
    });
}

dsp::Piece Converter::convert(Range range, Range source, std::pmr::memory_resource& memory,
                              const Reader& read) const {
    dsp::Piece piece(channels(), range, memory);
    if (channels() != format().channels) std::fill_n(piece.plane(0), channels() * range.size(), 0.0F);
    if (format().rate != rate_) {
        resample(source, read, piece);
        return piece;
    }
    const auto samples = std::make_unique_for_overwrite<float[]>(framesPerPass * format().channels);
    for (Frame first = range.first; first < range.end; first += framesPerPass) {
        const Range pass = Range{first, first + framesPerPass}.within(range);
        read(pass.size(), samples.get());
        scatter(samples.get(), pass, piece);
    }
    return piece;
}

void Converter::resample(Range source, const Reader& read, dsp::Piece& piece) const {
    // Starting where a source frame and an output frame coincide puts every piece on the same grid.
    const Frame common = std::gcd(format().rate, rate_);
    const Frame meetings = source.first / (format().rate / common);
    Frame nextIn = meetings * (format().rate / common);
    Frame nextOut = meetings * (rate_ / common);

    const Resampler resampler = makeResampler(format(), rate_);
    const Frame channels = format().channels;
    // Past the source's end it is fed silence, a little at a time, until the last of the piece comes out.
    constexpr Frame framesPerFlush = 256;
    std::vector<float> in(framesPerPass * channels);
    std::vector<float> out(framesPerPass * channels);
    while (nextOut < piece.range().end) {
        const Range pass{nextIn, nextIn + std::clamp(source.end - nextIn, framesPerFlush, framesPerPass)};
        const Range audible = pass.within(source);
        if (audible.size() != pass.size()) std::fill_n(in.data(), pass.size() * channels, 0.0F);
        if (!audible.empty()) read(audible.size(), in.data() + (audible.first - pass.first) * channels);
        nextIn = pass.end;

        std::size_t offered = pass.size();
        std::size_t made = 0;
        do {
            // With nowhere to report how much it took, libsoxr takes all that it is offered.
            requireSuccess(soxr_process(resampler.get(), in.data(), std::exchange(offered, 0), nullptr,
                                        out.data(), framesPerPass, &made));
            scatter(out.data(), {nextOut, nextOut + static_cast<Frame>(made)}, piece);
            nextOut += static_cast<Frame>(made);
        } while (made == framesPerPass && nextOut < piece.range().end);
    }
}

void Converter::scatter(const float* interleaved, Range range, dsp::Piece& piece) const {
    const Range kept = range.within(piece.range());
    if (kept.empty()) return;
    const Frame channels = format().channels;
    const Frame frames = kept.size();
    const float* from = interleaved + (kept.first - range.first) * channels;
    const auto planeFor = [&](int channel) {
        return piece.plane(routing_.planeOf[channel]) + (kept.first - piece.range().first);
    };
    if (channels == 1) {
        std::copy_n(from, frames, planeFor(0));
    } else if (channels == 2) {
        dsp::deinterleave(from, static_cast<int>(frames), planeFor(0), planeFor(1));
    } else {
        for (int channel = 0; channel < channels; ++channel) {
            float* to = planeFor(channel);
            for (Frame i = 0; i < frames; ++i) to[i] = from[i * channels + channel];
        }
    }
}

}  // namespace cued::assets
