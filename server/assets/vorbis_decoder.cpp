// libsndfile's Vorbis seeks can land on the wrong audio, and it hides the loop comments.
#define OV_EXCLUDE_STATIC_CALLBACKS
#include <vorbis/vorbisfile.h>

#include <charconv>
#include <cstring>

#include "server/assets/decoder.hpp"

namespace cued::assets {
namespace {

std::optional<Frame> frameComment(vorbis_comment* comments, std::initializer_list<const char*> spellings) {
    for (const char* name : spellings) {
        const char* text = vorbis_comment_query(comments, name, 0);
        if (text == nullptr) continue;
        constexpr const char* blanks = " \t\r\n";
        text += std::strspn(text, blanks);
        std::uint32_t frame = 0;
        const auto [rest, error] = std::from_chars(text, text + std::strlen(text), frame);
        if (error == std::errc{} && rest[std::strspn(rest, blanks)] == '\0') return frame;
    }
    return std::nullopt;
}

std::optional<Range> commentedLoop(vorbis_comment* comments, Frame frames) {
    const auto start = frameComment(comments, {"LOOPSTART", "LOOP_START"});
    if (!start) return std::nullopt;
    const auto length = frameComment(comments, {"LOOPLENGTH", "LOOP_LENGTH"});
    if (length > 0) return Range{*start, *start + *length};
    const auto end = frameComment(comments, {"LOOPEND", "LOOP_END"});
    return Range{*start, end > 0 ? *end : frames};
}

class VorbisDecoder : public Decoder {
public:
    explicit VorbisDecoder(std::string_view bytes) : cursor_{bytes} {
        static constexpr auto cursor = [](void* data) { return static_cast<ByteCursor*>(data); };
        const ov_callbacks callbacks{
            .read_func = [](void* out, std::size_t size, std::size_t count, void* data) -> std::size_t {
                return cursor(data)->read(out, static_cast<std::int64_t>(size * count)) / size;
            },
            .seek_func = [](void* data, ogg_int64_t by,
                            int whence) { return cursor(data)->seek(by, whence) < 0 ? -1 : 0; },
            .tell_func = [](void* data) -> long { return cursor(data)->offset; },
        };
        if (ov_open_callbacks(&cursor_, &storage_, nullptr, 0, callbacks) != 0) {
            throw LoadError("its Vorbis headers are damaged");
        }
        file_.reset(&storage_);

        const vorbis_info* first = ov_info(file_.get(), 0);
        for (int link = 1; link < ov_streams(file_.get()); ++link) {
            const vorbis_info* info = ov_info(file_.get(), link);
            if (info->rate != first->rate || info->channels != first->channels) {
                throw LoadError("its rate or channels change part of the way through");
            }
        }
        const Frame frames = ov_pcm_total(file_.get(), -1);
        format_ = {.rate = static_cast<int>(first->rate),
                   .channels = first->channels,
                   .frames = frames,
                   .speakers = vorbisSpeakers(first->channels),
                   .loop = commentedLoop(ov_comment(file_.get(), 0), frames)};
    }

    void seek(Frame frame) override {
        if (ov_pcm_tell(file_.get()) != frame && ov_pcm_seek(file_.get(), frame) != 0) throw damaged();
    }

private:
    static LoadError damaged() { return LoadError{"its Vorbis data is damaged"}; }

    Frame readSome(Frame frames, float* out) override {
        constexpr Frame most = 8192;
        float** planes = nullptr;
        const Frame count =
            ov_read_float(file_.get(), &planes, static_cast<int>(std::min(frames, most)), nullptr);
        if (count < 0) throw damaged();
        for (int channel = 0; channel < format_.channels; ++channel) {
            for (Frame i = 0; i < count; ++i) out[i * format_.channels + channel] = planes[channel][i];
        }
        return count;
    }

    ByteCursor cursor_;
    OggVorbis_File storage_{};
    std::unique_ptr<OggVorbis_File, decltype(&ov_clear)> file_{nullptr, ov_clear};
};

}  // namespace

std::unique_ptr<Decoder> openVorbis(std::string_view bytes) {
    return std::make_unique<VorbisDecoder>(bytes);
}

}  // namespace cued::assets
