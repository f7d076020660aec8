#include "server/assets/containers.hpp"

#include <algorithm>

#include "server/assets/decoder.hpp"

namespace cued::assets {
namespace {

constexpr std::size_t oggHeaderBytes = 27;
constexpr std::size_t chunkHeaderBytes = 8;

std::string_view from(std::string_view bytes, std::uint64_t offset) {
    return bytes.substr(std::min<std::uint64_t>(offset, bytes.size()));
}

// Bytes past the end read as 0.
std::uint64_t number(std::string_view bytes, std::size_t offset, std::size_t size, bool bigEndian = false) {
    const std::string_view field = from(bytes, offset).substr(0, size);
    std::uint64_t value = 0;
    for (std::size_t i = 0; i < field.size(); ++i) {
        value |= std::uint64_t{static_cast<unsigned char>(field[i])} << (8 * (bigEndian ? size - 1 - i : i));
    }
    return value;
}

std::size_t oggBodyOffset(std::string_view page) {
    return oggHeaderBytes + number(page, oggHeaderBytes - 1, 1);
}

std::size_t oggPageBytes(std::string_view page) {
    std::size_t size = oggBodyOffset(page);
    for (const unsigned char lacing : from(page, oggHeaderBytes).substr(0, size - oggHeaderBytes)) {
        size += lacing;
    }
    return size;
}

// A Skeleton track may come before the audio's first page.
Container identifyOgg(std::string_view page) {
    constexpr unsigned beginsStream = 2;
    for (; page.starts_with("OggS") && (number(page, 5, 1) & beginsStream) != 0;
         page = from(page, oggPageBytes(page))) {
        const std::string_view packet = from(page, oggBodyOffset(page));
        if (packet.starts_with("\x01vorbis")) return Container::oggVorbis;
        if (packet.starts_with("OpusHead")) return Container::oggOpus;
    }
    return Container::otherOgg;
}

std::string_view afterId3(std::string_view bytes) {
    constexpr std::size_t headerBytes = 10;
    std::size_t size = 0;
    for (const unsigned char septet : from(bytes, 6).substr(0, 4)) size = size << 7 | (septet & 0x7F);
    return from(bytes, headerBytes + size);
}

// A vendor's name, a count, and that many comments, each after its length.
std::vector<std::string> commentsIn(std::string_view block) {
    block = from(block, 4 + number(block, 0, 4));
    std::uint64_t count = number(block, 0, 4);
    std::vector<std::string> comments;
    for (block = from(block, 4); count > 0 && block.size() >= 4; --count) {
        // Long ones are pictures.
        if (const std::uint64_t size = number(block, 0, 4); size > 0 && size < 256)
            comments.emplace_back(block.substr(4, size));
        block = from(block, 4 + number(block, 0, 4));
    }
    return comments;
}

// What programs write for a length when their output is a pipe.
bool isPlaceholder(std::uint64_t length) {
    return length >= 0x7F00'0000;
}

bool isChunkList(std::string_view bytes, bool bigEndian) {
    while (bytes.size() >= chunkHeaderBytes) {
        const std::uint64_t size = number(bytes, 4, 4, bigEndian);
        const bool named =
            std::ranges::all_of(bytes.substr(0, 4), [](char c) { return c >= ' ' && c <= '~'; });
        if (!named || size > bytes.size() - chunkHeaderBytes) return false;
        bytes = from(bytes, chunkHeaderBytes + size + size % 2);
    }
    return bytes.empty();
}

WaveFacts inspectChunks(std::string_view bytes, std::string_view audioId, bool bigEndian) {
    const std::uint64_t statedBytes = number(bytes, 4, 4, bigEndian) + chunkHeaderBytes;
    constexpr unsigned mp3Tag = 0x55;
    bool holdsMp3 = false;
    WaveFacts facts;
    std::string_view chunk = from(bytes, 12);
    while (chunk.size() >= chunkHeaderBytes) {
        const std::uint64_t size = number(chunk, 4, 4, bigEndian);
        const std::string_view rest = chunk.substr(chunkHeaderBytes);
        if (chunk.starts_with("fact")) facts.frames = number(rest, 0, 4, bigEndian);
        if (chunk.starts_with("fmt ")) holdsMp3 = number(rest, 0, 2, bigEndian) == mp3Tag;
        if (chunk.starts_with(audioId)) {
            if (holdsMp3) facts.mp3 = rest.substr(0, size);
            if (size == 0 && !isChunkList(rest, bigEndian)) {
                facts.unwrittenLengthAt = bytes.size() - chunk.size() + 4;
            }
            // Some writers count the header, or a byte of padding that they leave out, as audio.
            const bool whole = size <= rest.size() + 1 || statedBytes <= bytes.size() ||
                               size == bytes.size() || size + chunkHeaderBytes == bytes.size();
            if (!whole && !isPlaceholder(size)) throw truncated();
            return facts;
        }
        chunk = from(rest, size + size % 2);
    }
    if (statedBytes > bytes.size()) throw truncated();
    return facts;
}

}  // namespace

Container identify(std::string_view bytes) {
    if (bytes.starts_with("OggS")) return identifyOgg(bytes);
    if (from(bytes, 4).starts_with("ftyp")) return Container::mp4;
    if (bytes.starts_with("ID3")) {
        const std::string_view tagged = afterId3(bytes);
        return tagged.starts_with("fLaC") || tagged.starts_with("RIFF") ? Container::other : Container::mpeg;
    }
    constexpr unsigned frameSync = 0xFFE0;
    const std::string_view unpadded = from(bytes, bytes.find_first_not_of('\0'));
    return (number(unpadded, 0, 2, true) & frameSync) == frameSync ? Container::mpeg : Container::other;
}

std::vector<OggPage> oggPages(std::string_view bytes) {
    constexpr unsigned endsStream = 4;
    std::vector<OggPage> pages;
    // Whatever lies between pages is left for the decoder to judge, and a tag may follow the last.
    for (std::string_view rest = bytes; !(rest = from(rest, rest.find("OggS"))).empty();) {
        const std::size_t size = oggPageBytes(rest);
        if (size > rest.size()) throw truncated();
        pages.push_back({.bytes = rest.substr(0, size),
                         .body = rest.substr(0, size).substr(oggBodyOffset(rest)),
                         .serial = static_cast<std::uint32_t>(number(rest, 14, 4)),
                         .granule = std::min(static_cast<std::int64_t>(number(rest, 6, 8)), INT64_MAX / 2),
                         .ends = (number(rest, 5, 1) & endsStream) != 0});
        rest.remove_prefix(size);
    }
    if (pages.empty() || !pages.back().ends) throw truncated();
    return pages;
}

std::vector<std::string> opusComments(std::string_view bytes) {
    constexpr std::string_view opening = "OpusTags";
    std::string packet;
    for (const OggPage& page : oggPages(bytes)) {
        if (packet.empty() && !page.body.starts_with(opening)) continue;
        if (page.granule > 0) break;
        packet += page.body;
    }
    return commentsIn(from(packet, opening.size()));
}

std::vector<std::string> flacComments(std::string_view bytes) {
    constexpr unsigned commentBlock = 4;
    constexpr unsigned isLast = 0x80;
    std::string_view block = from(bytes.starts_with("ID3") ? afterId3(bytes) : bytes, 4);
    for (; !block.empty(); block = from(block, 4 + number(block, 1, 3, true))) {
        const std::uint64_t kind = number(block, 0, 1);
        if (kind % isLast == commentBlock)
            return commentsIn(from(block, 4).substr(0, number(block, 1, 3, true)));
        if (kind >= isLast) break;
    }
    return {};
}

std::optional<XingFacts> inspectXing(std::string_view bytes) {
    constexpr std::size_t searched = 44;
    constexpr unsigned hasBothCounts = 3;
    const std::string_view audio = bytes.starts_with("ID3") ? afterId3(bytes) : bytes;
    const std::string_view start = audio.substr(0, searched);
    const std::string_view header = from(audio, std::min(start.find("Xing"), start.find("Info")));
    if ((number(header, 4, 4, true) & hasBothCounts) != hasBothCounts) return std::nullopt;
    return XingFacts{.packets = static_cast<std::int64_t>(number(header, 8, 4, true)),
                     .bytesMissing = number(header, 12, 4, true) > audio.size()};
}

WaveFacts inspectWave(std::string_view bytes) {
    const std::string_view kind = from(bytes, 8);
    if (bytes.starts_with("RIFF") && kind.starts_with("WAVE")) return inspectChunks(bytes, "data", false);
    if (bytes.starts_with("RIFX") && kind.starts_with("WAVE")) return inspectChunks(bytes, "data", true);
    if (bytes.starts_with("FORM") && kind.starts_with("AIF")) return inspectChunks(bytes, "SSND", true);

    std::uint64_t statedBytes = 0;
    if (bytes.starts_with("RF64")) statedBytes = number(bytes, 20, 8);
    if (bytes.starts_with("riff")) statedBytes = number(bytes, 16, 8);
    if (bytes.starts_with(".snd")) statedBytes = number(bytes, 4, 4, true) + number(bytes, 8, 4, true);
    if (statedBytes > bytes.size() && !isPlaceholder(statedBytes)) throw truncated();
    constexpr std::size_t rf64AudioBytesAt = 28;
    if (bytes.starts_with("RF64") && statedBytes == 0) return {.unwrittenLengthAt = rf64AudioBytesAt};
    return {};
}

}  // namespace cued::assets
