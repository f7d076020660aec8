#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "tests/support/measure.hpp"

// Files that libsndfile cannot be asked to write.
namespace cued::test {

std::string littleEndian(std::initializer_list<std::uint32_t> words);
std::string riffChunk(std::string_view id, std::string_view body);
std::string riffWave(std::string_view chunks);
// The `fmt ` and `data` chunks of a 32-bit float file. A mask makes it extensible.
std::string floatChunks(const Audio& audio, std::uint32_t speakerMask = 0);
// `last` is inclusive.
std::string loopChunk(std::uint32_t first, std::uint32_t last);

// With `misstate` the file is careless: its audio starts on a page of headers, and that function gives the
// position written for each packet.
std::string vorbisFile(const Audio& audio, const std::vector<std::string>& comments,
                       const std::function<std::int64_t(std::int64_t)>& misstate = {});

// For an Ogg file whose pages have been edited.
std::string withOggChecksums(std::string file);

// Made by LAME, at a variable bit rate or a constant one.
std::string mp3File(const Audio& audio, bool variable);
std::string withoutXingHeader(const std::string& mp3);

}  // namespace cued::test
