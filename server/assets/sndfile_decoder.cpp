#include <sndfile.h>

#include <array>
#include <cstring>
#include <mutex>
#include <string>

#include "server/assets/containers.hpp"
#include "server/assets/decoder.hpp"
#include "server/assets/loop_comments.hpp"
#include "server/dsp/playback/kernels.hpp"

namespace cued::assets {
namespace {

std::optional<Speaker> speakerOf(int position) {
    switch (position) {
        case SF_CHANNEL_MAP_LEFT:
        case SF_CHANNEL_MAP_FRONT_LEFT:
            return Speaker::left;
        case SF_CHANNEL_MAP_RIGHT:
        case SF_CHANNEL_MAP_FRONT_RIGHT:
            return Speaker::right;
        case SF_CHANNEL_MAP_CENTER:
        case SF_CHANNEL_MAP_FRONT_CENTER:
            return Speaker::centre;
        case SF_CHANNEL_MAP_LFE:
            return Speaker::lfe;
        case SF_CHANNEL_MAP_REAR_LEFT:
            return Speaker::backLeft;
        case SF_CHANNEL_MAP_REAR_RIGHT:
            return Speaker::backRight;
        case SF_CHANNEL_MAP_REAR_CENTER:
            return Speaker::backCentre;
        case SF_CHANNEL_MAP_SIDE_LEFT:
            return Speaker::sideLeft;
        case SF_CHANNEL_MAP_SIDE_RIGHT:
            return Speaker::sideRight;
        default:
            return std::nullopt;
    }
}

class SndfileDecoder : public Decoder {
public:
    SndfileDecoder(std::string_view bytes, const WaveFacts& facts, double maxSeconds)
        : cursor_{bytes}, facts_(facts) {
        open();
        format_ = {.rate = info_.samplerate,
                   .channels = info_.channels,
                   .frames = info_.frames,
                   .speakers = speakers(),
                   .loop = loop(),
                   .seeking = seeking(),
                   .knownSane = codec() >= SF_FORMAT_PCM_S8 && codec() <= SF_FORMAT_PCM_U8};
        if (info_.frames == SF_COUNT_MAX) {
            format_.frames = discard(static_cast<Frame>(maxSeconds * format_.rate) + 1);
        } else if (facts_.frames && padsLastBlock()) {
            constexpr Frame longestBlock = 8192;
            const Frame padding = info_.frames - *facts_.frames;
            if (padding > 0 && padding < longestBlock && *facts_.frames > 0) format_.frames = *facts_.frames;
        }
    }

    void seek(Frame frame) override {
        // Opus takes a while to settle after a jump, and does so differently from a used decoder.
        const bool settles = codec() == SF_FORMAT_OPUS;
        if (frame == next_ && (!settles || frame == 0)) return;
        const bool jumps = format_.seeking != Seeking::fromStart;
        if (settles || next_ == lost || (!jumps && frame < next_)) open();
        if (jumps) {
            const Frame landing = settles ? std::max<Frame>(frame - format_.rate / 2, 0) : frame;
            if (landing != next_ && sf_seek(file_.get(), landing, SEEK_SET) != landing) {
                next_ = lost;
                throw LoadError("it is truncated or damaged: part of its audio cannot be reached");
            }
            next_ = landing;
        }
        discard(frame - next_);
    }

private:
    static constexpr Frame lost = -1;
    static constexpr int shortsAtOnce = 4096;

    int codec() const { return info_.format & SF_FORMAT_SUBMASK; }
    bool padsLastBlock() const {
        return codec() == SF_FORMAT_IMA_ADPCM || codec() == SF_FORMAT_MS_ADPCM || codec() == SF_FORMAT_GSM610;
    }

    Seeking seeking() const {
        if (info_.seekable == 0 || info_.frames == SF_COUNT_MAX) return Seeking::fromStart;
        const bool packed =
            codec() == SF_FORMAT_OPUS || (info_.format & SF_FORMAT_TYPEMASK) == SF_FORMAT_FLAC;
        return packed ? Seeking::fromNearby : Seeking::direct;
    }

    void open() {
        static constexpr auto self = [](void* data) { return static_cast<SndfileDecoder*>(data); };
        SF_VIRTUAL_IO callbacks{
            .get_filelen = [](void* data) -> sf_count_t { return std::ssize(self(data)->cursor_.bytes); },
            .seek = [](sf_count_t by, int whence,
                       void* data) { return self(data)->cursor_.seek(by, whence); },
            .read = [](void* out, sf_count_t count, void* data) { return self(data)->readBytes(out, count); },
            .tell = [](void* data) { return self(data)->cursor_.offset; },
        };
        file_.reset();
        cursor_.offset = 0;
        next_ = 0;
        info_ = {};
        // libsndfile keeps a failed open's error in a global.
        static std::mutex opening;
        const std::scoped_lock lock(opening);
        file_.reset(sf_open_virtual(&callbacks, SFM_READ, &info_, this));
        if (file_) return;
        if (sf_error(nullptr) == SF_ERR_UNRECOGNISED_FORMAT) throw notASound();
        throw LoadError(std::string("it cannot be decoded: ") + sf_strerror(nullptr));
    }

    // Shows an unwritten length as all ones, which libsndfile takes to mean the rest of the file.
    sf_count_t readBytes(void* out, sf_count_t count) {
        const std::int64_t first = cursor_.offset;
        count = cursor_.read(out, count);
        if (facts_.unwrittenLengthAt) {
            const auto at = static_cast<std::int64_t>(*facts_.unwrittenLengthAt);
            const Range field = Range{at, at + 4}.within({first, first + count});
            if (!field.empty())
                std::memset(static_cast<char*>(out) + (field.first - first), 0xFF, field.size());
        }
        return count;
    }

    // libsndfile widens one sample at a time, which would be most of the cost of loading.
    Frame readShorts(Frame frames, float* out) {
        alignas(64) std::array<std::int16_t, shortsAtOnce> shorts;
        const Frame count = sf_readf_short(file_.get(), shorts.data(), frames);
        dsp::widen(shorts.data(), static_cast<int>(count) * info_.channels, out);
        return count;
    }

    Frame readSome(Frame frames, float* out) override {
        const bool sixteenBit = codec() == SF_FORMAT_PCM_16 && info_.channels <= dsp::maxChannels;
        if (sixteenBit) frames = std::min<Frame>(frames, shortsAtOnce / info_.channels);
        const Frame count = sixteenBit ? readShorts(frames, out) : sf_readf_float(file_.get(), out, frames);
        next_ += count;
        if (sf_error(file_.get()) != SF_ERR_NO_ERROR && count < frames) {
            next_ = lost;
            throw LoadError(std::string("it is truncated or damaged: ") + sf_strerror(file_.get()));
        }
        return count;
    }

    // Returns how many there were.
    Frame discard(Frame frames) {
        constexpr Frame step = 4096;
        std::vector<float> samples(std::min(step, frames) * info_.channels);
        Frame done = 0;
        while (done < frames) {
            const Frame count = readSome(std::min(step, frames - done), samples.data());
            if (count <= 0) break;
            done += count;
        }
        return done;
    }

    std::vector<Speaker> speakers() const {
        if (codec() == SF_FORMAT_OPUS) return vorbisSpeakers(info_.channels);
        std::vector<int> positions(info_.channels);
        const auto size = static_cast<int>(positions.size() * sizeof(int));
        std::vector<Speaker> named;
        if (sf_command(file_.get(), SFC_GET_CHANNEL_MAP_INFO, positions.data(), size) != SF_TRUE)
            return named;
        for (const int position : positions) {
            if (const auto speaker = speakerOf(position)) named.push_back(*speaker);
        }
        return named;
    }

    std::optional<Range> loop() const {
        if ((info_.format & SF_FORMAT_TYPEMASK) == SF_FORMAT_FLAC)
            return commentedLoop(flacComments(cursor_.bytes));
        if (codec() == SF_FORMAT_OPUS) {
            // Opus counts at 48 kHz, whatever rate it is decoded at.
            const auto decoded = [&](Frame frame) { return frame * info_.samplerate / 48'000; };
            const auto loop = commentedLoop(opusComments(cursor_.bytes));
            return loop ? std::optional{Range{decoded(loop->first), decoded(loop->end)}} : std::nullopt;
        }
        SF_INSTRUMENT instrument{};
        if (sf_command(file_.get(), SFC_GET_INSTRUMENT, &instrument, sizeof instrument) != SF_TRUE ||
            instrument.loop_count < 1 || instrument.loops[0].mode == SF_LOOP_NONE) {
            return std::nullopt;
        }
        return Range{instrument.loops[0].start, instrument.loops[0].end};
    }

    ByteCursor cursor_;
    WaveFacts facts_;
    SF_INFO info_{};
    std::unique_ptr<SNDFILE, decltype(&sf_close)> file_{nullptr, sf_close};
    Frame next_ = 0;
};

}  // namespace

std::unique_ptr<Decoder> openWithSndfile(std::string_view bytes, const WaveFacts& facts, double maxSeconds) {
    return std::make_unique<SndfileDecoder>(bytes, facts, maxSeconds);
}

}  // namespace cued::assets
