#pragma once

#include <span>
#include <vector>

#include "server/assets/containers.hpp"
#include "server/assets/decoder.hpp"
#include "server/assets/vorbis_setup.hpp"

namespace cued::assets {

using OggStream = Cleared<ogg_stream_state, ogg_stream_clear>;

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

    VorbisSetup setup;
    std::vector<std::string_view> pages;
    std::vector<Landing> landings{{0, 0}};
    Range kept;  // of all the frames that its packets give
};

std::vector<std::unique_ptr<VorbisLink>> vorbisLinks(std::string_view bytes);

}  // namespace cued::assets
