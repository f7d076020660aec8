#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// What the decoding libraries do not tell: above all, whether a file is all there.
namespace cued::assets {

enum class Container : std::uint8_t { oggVorbis, oggOpus, otherOgg, mp4, mpeg, other };

Container identify(std::string_view bytes);

struct OggPage {
    std::string_view bytes;
    std::string_view body;
    std::uint32_t serial;
    std::int64_t granule;
    bool ends;  // its stream
};

// Throws LoadError if the file stops short of its last page.
std::vector<OggPage> oggPages(std::string_view bytes);

// Their Vorbis comments, as NAME=value.
std::vector<std::string> opusComments(std::string_view bytes);
std::vector<std::string> flacComments(std::string_view bytes);

// What an MP3's Xing header says of it.
struct XingFacts {
    std::int64_t packets = 0;
    bool bytesMissing = false;
};

std::optional<XingFacts> inspectXing(std::string_view bytes);

struct WaveFacts {
    // Where the header says 0 for a length that its writer never came back to fill in.
    std::optional<std::size_t> unwrittenLengthAt;
    // A block codec's true length, without the padding of its last block.
    std::optional<std::int64_t> frames;
    // The audio of a WAV that only wraps an MP3.
    std::string_view mp3;
};

// For WAV, RF64, Wave64, AIFF and AU; nothing for the rest. Throws LoadError if the audio is cut short.
WaveFacts inspectWave(std::string_view bytes);

}  // namespace cued::assets
