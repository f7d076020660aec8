#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

// What the decoding libraries do not tell: above all, whether a file is all there.
namespace cued::assets {

enum class Container : std::uint8_t { oggVorbis, oggOpus, otherOgg, mp4, mpeg, other };

Container identify(std::string_view bytes);

// Throws LoadError if the file stops short of its last page.
void requireWholeOgg(std::string_view bytes);

struct WaveFacts {
    // Where the header says 0 for a length that its writer never came back to fill in.
    std::optional<std::size_t> unwrittenLengthAt;
    // A block codec's true length, without the padding of its last block.
    std::optional<std::int64_t> frames;
};

// For WAV, RF64, Wave64, AIFF and AU; nothing for the rest. Throws LoadError if the audio is cut short.
WaveFacts inspectWave(std::string_view bytes);

}  // namespace cued::assets
