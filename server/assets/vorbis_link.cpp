#include "server/assets/vorbis_link.hpp"

#include <algorithm>

namespace cued::assets {
namespace {

// libogg only reads what it is given.
ogg_page asLibraryPage(const OggPage& page) {
    auto* start = reinterpret_cast<unsigned char*>(const_cast<char*>(page.bytes.data()));
    const auto headerBytes = std::ssize(page.bytes) - std::ssize(page.body);
    return {start, headerBytes, start + headerBytes, std::ssize(page.body)};
}

// Follows a link's packets without decoding them.
class PacketCounter {
public:
    explicit PacketCounter(VorbisLink& link) : link_(link) { ogg_stream_init(&stream_, 0); }

    void add(const OggPage& own) {
        ogg_page page = asLibraryPage(own);
        if (link_.pages.empty()) ogg_stream_reset_serialno(&stream_, ogg_page_serialno(&page));
        if (ogg_stream_pagein(&stream_, &page) != 0) throw damagedVorbis();

        const Frame before = frames_;
        bool begunHere = ogg_page_continued(&page) == 0;
        ogg_packet packet;
        for (int result = 0; (result = ogg_stream_packetout(&stream_, &packet)) != 0; begunHere = true) {
            if (result < 0) throw damagedVorbis();
            // A decoder uses up its first whole packet in priming itself.
            if (count(packet) && begunHere && link_.landings.back().page != link_.pages.size()) {
                link_.landings.push_back({link_.pages.size(), frames_});
            }
        }
        link_.pages.push_back(own.bytes);
        link_.kept.end = frames_;
        if (own.granule >= 0 && frames_ > before) trim(own, frames_ - before);
    }

private:
    // Tells whether it was audio.
    bool count(ogg_packet& packet) {
        if (!link_.setup.complete()) {
            link_.setup.add(packet);
            return false;
        }
        const long block = vorbis_packet_blocksize(link_.setup.info.get(), &packet);
        if (block <= 0) return false;
        packetFrames_ = lastBlock_ > 0 ? (lastBlock_ + block) / 4 : 0;
        lastBlock_ = block;
        frames_ += packetFrames_;
        return true;
    }

    // The first and last pages of audio may claim less than their packets hold.
    void trim(const OggPage& page, Frame pageFrames) {
        const Frame excess = (granule_ >= 0 ? granule_ + pageFrames : frames_) - page.granule;
        if (page.ends) {
            link_.kept.end -= std::clamp<Frame>(excess, 0, packetFrames_);
        } else if (granule_ < 0) {
            link_.kept.first = std::max<Frame>(excess, 0);
        }
        granule_ = page.granule;
    }

    VorbisLink& link_;
    OggStream stream_;
    long lastBlock_ = 0;
    Frame packetFrames_ = 0;
    Frame frames_ = 0;
    Frame granule_ = -1;
};

}  // namespace

VorbisLink::VorbisLink(std::span<const OggPage> ownPages) {
    PacketCounter counter(*this);
    for (const OggPage& page : ownPages) counter.add(page);
    if (!setup.complete()) throw damagedVorbis();
}

std::vector<std::unique_ptr<VorbisLink>> vorbisLinks(std::string_view bytes) {
    std::vector<std::vector<OggPage>> streams;
    for (const OggPage& page : oggPages(bytes)) {
        // Streams that are interleaved, not chained, all begin before any has a second page.
        if (page.body.starts_with("\x01vorbis") && (streams.empty() || streams.back().size() > 1)) {
            streams.push_back({page});
        } else if (!streams.empty() && page.serial == streams.back().front().serial) {
            streams.back().push_back(page);
        }
    }
    if (streams.empty()) throw damagedVorbis();
    std::vector<std::unique_ptr<VorbisLink>> links;
    links.reserve(streams.size());
    for (const auto& pages : streams) links.push_back(std::make_unique<VorbisLink>(pages));
    return links;
}

}  // namespace cued::assets
