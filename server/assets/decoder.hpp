#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "server/assets/containers.hpp"
#include "server/assets/error.hpp"
#include "server/assets/speakers.hpp"
#include "server/dsp/playback/path.hpp"

namespace cued::assets {

using dsp::Frame;
using dsp::Range;

enum class Seeking : std::uint8_t {
    direct,
    fromNearby,  // it decodes up to a second to get there
    fromStart,
};

// What a file says of itself. Frames are at its own rate.
struct Format {
    int rate = 0;
    int channels = 0;
    Frame frames = 0;
    std::vector<Speaker> speakers;  // empty if it does not say
    std::optional<Range> loop;      // not yet checked against the length
    Seeking seeking = Seeking::direct;
    bool knownSane = false;  // its samples need no checking, being integers for instance
};

// Decodes bytes that outlive it. Reading begins with a seek, and never depends on what came before that.
// Everything here throws LoadError.
class Decoder {
public:
    virtual ~Decoder() = default;

    const Format& format() const { return format_; }
    virtual void seek(Frame frame) = 0;
    // Exactly `frames`, interleaved, and all of them sane.
    void read(Frame frames, float* out);

protected:
    // Some of `frames`, or none at the end.
    virtual Frame readSome(Frame frames, float* out) = 0;

    Format format_;
};

// A file that does not state its length is counted, but no further than `maxSeconds`.
std::unique_ptr<Decoder> openFile(std::string_view bytes, double maxSeconds);
std::unique_ptr<Decoder> openFloats(std::string_view bytes, int rate, int channels);
// Holds all of `source`'s audio, and so seeks for nothing.
std::unique_ptr<Decoder> predecode(Decoder& source);

// For openFile to choose from.
std::unique_ptr<Decoder> openVorbis(std::string_view bytes);
std::unique_ptr<Decoder> openMpeg(std::string_view bytes);
std::unique_ptr<Decoder> openWithSndfile(std::string_view bytes, const WaveFacts& facts, double maxSeconds);

LoadError truncated();
LoadError notASound();
LoadError changesFormat();

// Bytes in memory as a file, for the decoding libraries' callbacks.
struct ByteCursor {
    std::string_view bytes;
    std::int64_t offset = 0;

    std::int64_t read(void* out, std::int64_t count);
    // The new offset, or -1.
    std::int64_t seek(std::int64_t distance, int whence);
};

}  // namespace cued::assets
