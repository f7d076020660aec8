#pragma once

#include <vorbis/codec.h>

#include <memory>
#include <string>

#include "server/assets/error.hpp"

namespace cued::assets {

// One of libogg's or libvorbis's structs, cleared when it goes. Clearing one that is still zero is safe.
template <typename Struct, auto clear>
struct Cleared : Struct {
    Cleared() : Struct{} {}
    Cleared(const Cleared&) = delete;
    ~Cleared() { clear(this); }
};

using VorbisInfo = Cleared<vorbis_info, vorbis_info_clear>;

LoadError damagedVorbis();

// Reads a stream's three header packets. Building its codebooks costs more than decoding a short effect, and
// files that were exported alike have the same ones, so they share an `info`, which decoders only read.
class VorbisSetup {
public:
    VorbisSetup();

    bool complete() const { return packets_ == 3; }
    // Throws LoadError.
    void add(ogg_packet& packet);

    std::shared_ptr<VorbisInfo> info;
    Cleared<vorbis_comment, vorbis_comment_clear> comments;

private:
    void parse(ogg_packet& packet);

    int packets_ = 0;
    std::string headers_;  // without the comments
};

}  // namespace cued::assets
