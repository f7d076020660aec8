// libsndfile guesses the length of an MP3 that has no Xing header, and may cut it to half.
#include <mpg123.h>

#include <string>

#include "server/assets/containers.hpp"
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

        format_ = open();
        scan();
        if (const auto xing = inspectXing(bytes)) {
            // Encoders differ in what each count covers, so only both together show a cut.
            const off_t packets = mpg123_framelength(handle());
            if (packets < xing->packets && xing->bytesMissing) throw truncated();
            if (packets > xing->packets) {
                // Files have been joined, and the header's padding is no longer at the end.
                mpg123_param(handle(), MPG123_REMOVE_FLAGS, MPG123_GAPLESS, 0);
                open();
                scan();
            }
        }
    }

    // The synthesis filter rounds differently according to how much it has decoded, so start it afresh.
    void seek(Frame frame) override {
        open();
        mpg123_set_index(handle(), index_.data(), indexStep_, index_.size());
        if (mpg123_seek(handle(), frame, SEEK_SET) != frame) throw damaged();
    }

private:
    mpg123_handle* handle() const { return handle_.get(); }

    LoadError damaged() const {
        return LoadError{std::string("its MP3 data is damaged: ") + mpg123_strerror(handle())};
    }

    Format open() {
        cursor_.offset = 0;
        long rate = 0;
        int channels = 0;
        int encoding = 0;
        if (mpg123_open_handle(handle(), &cursor_) != MPG123_OK ||
            mpg123_getformat(handle(), &rate, &channels, &encoding) != MPG123_OK) {
            throw notASound();
        }
        return {.rate = static_cast<int>(rate), .channels = channels, .seeking = Seeking::fromNearby};
    }

    void scan() {
        off_t* offsets = nullptr;
        std::size_t count = 0;
        if (mpg123_scan(handle()) != MPG123_OK ||
            mpg123_index(handle(), &offsets, &indexStep_, &count) != MPG123_OK) {
            throw damaged();
        }
        index_.assign(offsets, offsets + count);
        format_.frames = mpg123_length(handle());
    }

    Frame readSome(Frame frames, float* out) override {
        const std::size_t frameBytes = format_.channels * sizeof(float);
        std::size_t done = 0;
        const int result = mpg123_read(handle(), out, frames * frameBytes, &done);
        if (result == MPG123_NEW_FORMAT) throw changesFormat();
        if (result != MPG123_OK && result != MPG123_DONE && done == 0) throw damaged();
        return static_cast<Frame>(done / frameBytes);
    }

    ByteCursor cursor_;
    std::vector<off_t> index_;  // where every indexStep_-th packet begins
    off_t indexStep_ = 0;
    std::unique_ptr<mpg123_handle, decltype(&mpg123_delete)> handle_{mpg123_new(nullptr, nullptr),
                                                                     mpg123_delete};
};

}  // namespace

std::unique_ptr<Decoder> openMpeg(std::string_view bytes) {
    return std::make_unique<MpegDecoder>(bytes);
}

}  // namespace cued::assets
