#include "server/assets/decoder.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <string>

#include "server/assets/containers.hpp"

namespace cued::assets {
namespace {

constexpr int lowestRate = 1000;
constexpr int highestRate = 768'000;

// 60 dB over full scale: far past any mastering, and short of 16-bit values stored as floats.
constexpr float loudestSample = 1000;

void requireSane(const float* samples, Frame count) {
    // As integers, magnitudes keep their order, with infinity and NaN above them all.
    std::int32_t headroom = 0;
#pragma omp simd reduction(| : headroom)
    for (Frame i = 0; i < count; ++i) {
        headroom |= std::bit_cast<std::int32_t>(loudestSample) -
                    (std::bit_cast<std::int32_t>(samples[i]) & INT32_MAX);
    }
    if (headroom >= 0) return;
    if (std::any_of(samples, samples + count, [](float sample) { return std::isnan(sample); })) {
        throw LoadError("it holds a sample that is NaN");
    }
    throw LoadError("it holds a sample that is infinite or more than 60 dB over full scale");
}

void requirePlayable(int rate, int channels) {
    if (channels < 1 || channels > dsp::maxChannels) {
        throw LoadError("it has " + std::to_string(channels) + " channels, and a sound can have 1 to " +
                        std::to_string(dsp::maxChannels));
    }
    if (rate < lowestRate || rate > highestRate) {
        throw LoadError("its rate is " + std::to_string(rate) + " Hz, which is outside " +
                        std::to_string(lowestRate) + " to " + std::to_string(highestRate));
    }
}

class FloatDecoder : public Decoder {
public:
    FloatDecoder(std::string_view bytes, int rate, int channels)
        : cursor_{bytes}, frameBytes_(channels * Frame{sizeof(float)}) {
        if (bytes.size() % frameBytes_ != 0) throw LoadError("it is truncated: its last frame is incomplete");
        format_ = {.rate = rate, .channels = channels, .frames = std::ssize(bytes) / frameBytes_};
    }

    void seek(Frame frame) override { cursor_.offset = frame * frameBytes_; }

private:
    Frame readSome(Frame frames, float* out) override {
        return cursor_.read(out, frames * frameBytes_) / frameBytes_;
    }

    ByteCursor cursor_;
    Frame frameBytes_;
};

class Predecoded : public Decoder {
public:
    explicit Predecoded(Decoder& source) : samples_(source.format().frames * source.format().channels) {
        format_ = source.format();
        format_.knownSane = true;
        source.seek(0);
        source.read(format_.frames, samples_.data());
    }

    void seek(Frame frame) override { next_ = frame; }

private:
    Frame readSome(Frame frames, float* out) override {
        frames = std::min(frames, format_.frames - next_);
        std::copy_n(samples_.data() + next_ * format_.channels, frames * format_.channels, out);
        next_ += frames;
        return frames;
    }

    std::vector<float> samples_;
    Frame next_ = 0;
};

std::unique_ptr<Decoder> openByContent(std::string_view bytes, double maxSeconds) {
    // Every Ogg file is checked for a cut, which the libraries would pass over or misname.
    if (bytes.starts_with("OggS")) oggPages(bytes);
    switch (identify(bytes)) {
        case Container::oggVorbis:
            return openVorbis(bytes);
        case Container::otherOgg:
            throw LoadError("it is an Ogg file that holds neither Vorbis nor Opus");
        case Container::mp4:
            throw LoadError("MP4 and M4A files are not supported; export it as Ogg, FLAC or WAV");
        case Container::mpeg:
            return openMpeg(bytes);
        case Container::oggOpus:
        case Container::other:
            break;
    }
    const WaveFacts facts = inspectWave(bytes);
    return facts.mp3.empty() ? openWithSndfile(bytes, facts, maxSeconds) : openMpeg(facts.mp3);
}

}  // namespace

void Decoder::read(Frame frames, float* out) {
    while (frames > 0) {
        const Frame count = readSome(frames, out);
        if (count <= 0) throw LoadError("it is truncated or damaged: its audio ends early");
        if (!format_.knownSane) requireSane(out, count * format_.channels);
        frames -= count;
        out += count * format_.channels;
    }
}

std::unique_ptr<Decoder> openFile(std::string_view bytes, double maxSeconds) {
    if (bytes.empty()) throw LoadError("it is empty");
    auto decoder = openByContent(bytes, maxSeconds);
    requirePlayable(decoder->format().rate, decoder->format().channels);
    return decoder;
}

std::unique_ptr<Decoder> openFloats(std::string_view bytes, int rate, int channels) {
    requirePlayable(rate, channels);
    return std::make_unique<FloatDecoder>(bytes, rate, channels);
}

std::unique_ptr<Decoder> predecode(Decoder& source) {
    return std::make_unique<Predecoded>(source);
}

LoadError truncated() {
    return LoadError{"it is truncated"};
}

LoadError changesFormat() {
    return LoadError{"its rate or channels change part of the way through"};
}

LoadError notASound() {
    return LoadError{"it is not a sound file: WAV, AIFF, FLAC, Ogg Vorbis, Opus and MP3 are supported"};
}

std::int64_t ByteCursor::read(void* out, std::int64_t count) {
    count = std::min(count, std::ssize(bytes) - offset);
    if (count <= 0) return 0;
    std::memcpy(out, bytes.data() + offset, count);
    offset += count;
    return count;
}

std::int64_t ByteCursor::seek(std::int64_t distance, int whence) {
    const std::int64_t origin = whence == SEEK_SET ? 0 : whence == SEEK_CUR ? offset : std::ssize(bytes);
    std::int64_t target = 0;
    if (__builtin_add_overflow(origin, distance, &target) || target < 0) return -1;
    return offset = target;
}

}  // namespace cued::assets
