// libsndfile guesses the length of an MP3 that has no Xing header, and may cut it to half.
#include <mpg123.h>

#include <string>

#include "server/assets/decoder.hpp"

namespace cued::assets {
namespace {

class MpegDecoder : public Decoder {
public:
    explicit MpegDecoder(std::string_view bytes) : cursor_{bytes} {
        if (!handle_) throw std::bad_alloc();
        static constexpr auto cursor = [](void* data) { return static_cast<ByteCursor*>(data); };
        // Enough for the bit reservoir to refill after a seek, at the lowest bit rates.
        constexpr long preRollPackets = 12;
        mpg123_param(handle(), MPG123_ADD_FLAGS,
                     MPG123_QUIET | MPG123_GAPLESS | MPG123_FORCE_FLOAT | MPG123_SKIP_ID3V2, 0);
        mpg123_param(handle(), MPG123_PREFRAMES, preRollPackets, 0);
        mpg123_replace_reader_handle(
            handle(),
            [](void* data, void* out, std::size_t count) -> ssize_t {
                return cursor(data)->read(out, static_cast<std::int64_t>(count));
            },
            [](void* data, off_t by, int whence) -> off_t { return cursor(data)->seek(by, whence); },
            nullptr);

        long rate = 0;
        int channels = 0;
        int encoding = 0;
        if (mpg123_open_handle(handle(), &cursor_) != MPG123_OK ||
            mpg123_getformat(handle(), &rate, &channels, &encoding) != MPG123_OK) {
            throw notASound();
        }
        format_ = {.rate = static_cast<int>(rate), .channels = channels, .frames = countFrames()};
    }

    void seek(Frame frame) override {
        if (mpg123_seek(handle(), frame, SEEK_SET) != frame) throw damaged();
    }

private:
    mpg123_handle* handle() const { return handle_.get(); }

    LoadError damaged() const {
        return LoadError{std::string("its MP3 data is damaged: ") + mpg123_strerror(handle())};
    }

    Frame countFrames() {
        long encoderDelay = -1;
        mpg123_getstate(handle(), MPG123_ENC_DELAY, &encoderDelay, nullptr);
        const bool statesLength = encoderDelay >= 0;
        const off_t statedPackets = mpg123_framelength(handle());
        if (mpg123_scan(handle()) != MPG123_OK) throw damaged();
        // Encoders differ on whether the header's own packet counts.
        if (statesLength && mpg123_framelength(handle()) + 1 < statedPackets) throw truncated();
        return mpg123_length(handle());
    }

    Frame readSome(Frame frames, float* out) override {
        const std::size_t frameBytes = format_.channels * sizeof(float);
        std::size_t done = 0;
        const int result = mpg123_read(handle(), out, frames * frameBytes, &done);
        if (result == MPG123_NEW_FORMAT)
            throw LoadError("its rate or channels change part of the way through");
        if (result != MPG123_OK && result != MPG123_DONE && done == 0) throw damaged();
        return static_cast<Frame>(done / frameBytes);
    }

    ByteCursor cursor_;
    std::unique_ptr<mpg123_handle, decltype(&mpg123_delete)> handle_{mpg123_new(nullptr, nullptr),
                                                                     mpg123_delete};
};

}  // namespace

std::unique_ptr<Decoder> openMpeg(std::string_view bytes) {
    return std::make_unique<MpegDecoder>(bytes);
}

}  // namespace cued::assets
