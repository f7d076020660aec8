#pragma once

#include <vorbis/codec.h>

#include <span>
#include <vector>

#include "server/assets/containers.hpp"
#include "server/assets/decoder.hpp"

namespace cued::assets {

// One of libogg's or libvorbis's structs, cleared when it goes. Clearing one that is still zero is safe.
template <typename Struct, auto clear>
struct Cleared : Struct {
    Cleared() : Struct{} {}
    Cleared(const Cleared&) = delete;
    ~Cleared() { clear(this); }
};

using OggStream = Cleared<ogg_stream_state, ogg_stream_clear>;

LoadError damagedVorbis();

// One Vorbis stream of a file that may chain several. Its frames are counted from its packets, and the
// positions written on its pages only trim its two ends: many real files have them a little wrong.
struct VorbisLink {
    // A decoder that starts on `page` gives `frame` first.
    struct Landing {
        std::size_t page;
        Frame frame;
    };

    // Throws LoadError.
    explicit VorbisLink(std::span<const OggPage> ownPages);

    Cleared<vorbis_info, vorbis_info_clear> info;
    Cleared<vorbis_comment, vorbis_comment_clear> comments;
    std::vector<std::string_view> pages;
    std::vector<Landing> landings{{0, 0}};
    Range kept;  // of all the frames that its packets give
};

std::vector<std::unique_ptr<VorbisLink>> vorbisLinks(std::string_view bytes);

}  // namespace cued::assets
