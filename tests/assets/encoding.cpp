#include "tests/assets/encoding.hpp"

#include <doctest/doctest.h>
#include <vorbis/vorbisenc.h>

#include <sndfile.hh>

#include "tests/assets/playing.hpp"

#include "server/assets/containers.hpp"

namespace cued::test {

std::string littleEndian(std::initializer_list<std::uint32_t> words) {
    std::string bytes;
    for (const std::uint32_t word : words) {
        for (int shift = 0; shift < 32; shift += 8) bytes += static_cast<char>(word >> shift);
    }
    return bytes;
}

std::string riffChunk(std::string_view id, std::string_view body) {
    return std::string(id) + littleEndian({static_cast<std::uint32_t>(body.size())}) + std::string(body) +
           std::string(body.size() % 2, '\0');
}

std::string riffWave(std::string_view chunks) {
    return riffChunk("RIFF", "WAVE" + std::string(chunks));
}

std::string floatChunks(const Audio& audio, std::uint32_t speakerMask) {
    constexpr std::uint32_t floatTag = 3;
    constexpr std::uint32_t extensibleTag = 0xFFFE;
    const auto channels = static_cast<std::uint32_t>(audio.channels.size());
    const auto rate = static_cast<std::uint32_t>(audio.rate);
    std::string format = littleEndian({(speakerMask != 0 ? extensibleTag : floatTag) | channels << 16, rate,
                                       rate * channels * 4, channels * 4 | 32 << 16});
    if (speakerMask != 0) {
        format += littleEndian({22 | 32 << 16, speakerMask, floatTag, 0x0010'0000, 0xAA00'0080, 0x719B'3800});
    }
    return riffChunk("fmt ", format) + riffChunk("data", *asFloats(audio).bytes);
}

std::string loopChunk(std::uint32_t first, std::uint32_t last) {
    return riffChunk("smpl", littleEndian({0, 0, 0, 60, 0, 0, 0, 1, 0, 0, 0, first, last, 0, 0}));
}

std::string vorbisFile(const Audio& audio, const std::vector<std::string>& comments,
                       const std::function<std::int64_t(std::int64_t)>& misstate) {
    vorbis_info info;
    vorbis_info_init(&info);
    REQUIRE(vorbis_encode_init_vbr(&info, std::ssize(audio.channels), audio.rate, 0.4F) == 0);
    vorbis_comment tags;
    vorbis_comment_init(&tags);
    for (const std::string& comment : comments) vorbis_comment_add(&tags, comment.c_str());
    vorbis_dsp_state encoder;
    vorbis_analysis_init(&encoder, &info);
    vorbis_block block;
    vorbis_block_init(&encoder, &block);
    ogg_stream_state stream;
    ogg_stream_init(&stream, static_cast<int>(audio.frames()));

    std::string bytes;
    const auto flush = [&] {
        for (ogg_page page; ogg_stream_flush(&stream, &page) != 0;) {
            bytes.append(page.header, page.header + page.header_len);
            bytes.append(page.body, page.body + page.body_len);
        }
    };
    std::array<ogg_packet, 3> headers{};
    vorbis_analysis_headerout(&encoder, &tags, &headers[0], &headers[1], &headers[2]);
    for (ogg_packet& header : headers) ogg_stream_packetin(&stream, &header);
    if (!misstate) flush();

    // The last pass has no frames, which ends the stream.
    for (std::size_t first = 0, count = 1; count > 0; first += count) {
        count = std::min<std::size_t>(4096, audio.frames() - first);
        float** planes = vorbis_analysis_buffer(&encoder, static_cast<int>(count));
        for (const Samples& channel : audio.channels) std::copy_n(channel.data() + first, count, *planes++);
        vorbis_analysis_wrote(&encoder, static_cast<int>(count));
        for (ogg_packet packet; vorbis_analysis_blockout(&encoder, &block) == 1;) {
            vorbis_analysis(&block, &packet);
            if (misstate) packet.granulepos = misstate(packet.granulepos);
            ogg_stream_packetin(&stream, &packet);
        }
    }
    flush();

    ogg_stream_clear(&stream);
    vorbis_block_clear(&block);
    vorbis_dsp_clear(&encoder);
    vorbis_comment_clear(&tags);
    vorbis_info_clear(&info);
    return bytes;
}

std::string withOggChecksums(std::string file) {
    for (const assets::OggPage& page : assets::oggPages(file)) {
        auto* const header =
            reinterpret_cast<unsigned char*>(file.data() + (page.bytes.data() - file.data()));
        const long headerBytes = page.body.data() - page.bytes.data();
        ogg_page edited{header, headerBytes, header + headerBytes, std::ssize(page.body)};
        ogg_page_checksum_set(&edited);
    }
    return file;
}

std::string mp3File(const Audio& audio, bool variable) {
    const TempDir folder;
    {
        SndfileHandle file{(folder / "a.mp3").c_str(), SFM_WRITE, SF_FORMAT_MPEG | SF_FORMAT_MPEG_LAYER_III,
                           1, audio.rate};
        int mode = variable ? SF_BITRATE_MODE_VARIABLE : SF_BITRATE_MODE_CONSTANT;
        file.command(SFC_SET_BITRATE_MODE, &mode, sizeof mode);
        REQUIRE(file.write(audio.left().data(), std::ssize(audio.left())) == std::ssize(audio.left()));
    }
    return readText(folder / "a.mp3");
}

std::string withoutXingHeader(const std::string& mp3) {
    REQUIRE(std::min(mp3.find("Xing"), mp3.find("Info")) < 40);
    return mp3.substr(mp3.find(mp3.substr(0, 2), mp3.find("LAME") + 36));
}

}  // namespace cued::test

// libvorbis's encoder, which only these tests use, leaks a table when it is set up for surround sound.
// NOLINTNEXTLINE(bugprone-reserved-identifier): LeakSanitizer looks for this name.
extern "C" const char* __lsan_default_suppressions() {
    return "leak:vorbis_encode_setup_init";
}
