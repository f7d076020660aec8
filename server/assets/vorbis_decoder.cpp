// libsndfile's Vorbis seeks can land on the wrong audio, and it hides the loop comments. libvorbisfile's
// trust the positions written on pages, and it drops audio that shares a page with the headers.
#include <algorithm>
#include <utility>

#include "server/assets/decoder.hpp"
#include "server/assets/loop_comments.hpp"
#include "server/assets/vorbis_link.hpp"

namespace cued::assets {
namespace {

// Decodes one link.
class LinkReader {
public:
    explicit LinkReader(VorbisLink& link) : link_(link) {
        if (vorbis_synthesis_init(&synthesis_, link.setup.info.get()) != 0) throw damagedVorbis();
        vorbis_block_init(&synthesis_, &block_);
        ogg_stream_init(&stream_, 0);
        ogg_sync_init(&sync_);
    }

    void seek(Frame frame) {
        frame += link_.kept.first;
        const auto landing =
            *std::prev(std::ranges::upper_bound(link_.landings, frame, {}, &VorbisLink::Landing::frame));
        if (next_ < landing.frame || next_ > frame) {
            vorbis_synthesis_restart(&synthesis_);
            nextPage_ = landing.page;
            next_ = landing.frame;
            restarted_ = true;
        }
        while (next_ < frame) {
            if (read(frame - next_, nullptr) == 0) throw damagedVorbis();
        }
    }

    // Some of `frames`, or none at the link's end. With no `out`, they are dropped.
    Frame read(Frame frames, float* out) {
        frames = std::min(frames, link_.kept.end - next_);
        if (frames <= 0) return 0;
        float** planes = nullptr;
        while (vorbis_synthesis_pcmout(&synthesis_, &planes) == 0) decodePacket();
        frames = std::min<Frame>(frames, vorbis_synthesis_pcmout(&synthesis_, &planes));
        const int channels = link_.setup.info->channels;
        for (int channel = 0; channel < channels && out != nullptr; ++channel) {
            for (Frame i = 0; i < frames; ++i) out[i * channels + channel] = planes[channel][i];
        }
        vorbis_synthesis_read(&synthesis_, static_cast<int>(frames));
        next_ += frames;
        return frames;
    }

private:
    [[noreturn]] void fail() {
        next_ = -1;
        throw damagedVorbis();
    }

    void decodePacket() {
        ogg_packet packet;
        while (restarted_ || ogg_stream_packetout(&stream_, &packet) != 1) feedPage();
        if (vorbis_packet_blocksize(link_.setup.info.get(), &packet) <= 0) return;
        // Without a position libvorbis trims nothing, and so gives the frames that were counted.
        packet.granulepos = -1;
        packet.e_o_s = 0;
        if (vorbis_synthesis(&block_, &packet) != 0 || vorbis_synthesis_blockin(&synthesis_, &block_) != 0)
            fail();
    }

    // By way of the sync layer, which checks the page's CRC.
    void feedPage() {
        if (nextPage_ == link_.pages.size()) fail();
        const std::string_view bytes = link_.pages[nextPage_++];
        ogg_sync_reset(&sync_);
        bytes.copy(ogg_sync_buffer(&sync_, std::ssize(bytes)), bytes.size());
        ogg_sync_wrote(&sync_, std::ssize(bytes));
        ogg_page page;
        if (ogg_sync_pageout(&sync_, &page) != 1) fail();
        if (std::exchange(restarted_, false)) ogg_stream_reset_serialno(&stream_, ogg_page_serialno(&page));
        ogg_stream_pagein(&stream_, &page);
    }

    VorbisLink& link_;
    Cleared<vorbis_dsp_state, vorbis_dsp_clear> synthesis_;
    Cleared<vorbis_block, vorbis_block_clear> block_;
    Cleared<ogg_sync_state, ogg_sync_clear> sync_;
    OggStream stream_;
    std::size_t nextPage_ = 0;
    Frame next_ = -1;  // before the first seek, and after a failure
    bool restarted_ = false;
};

class VorbisDecoder : public Decoder {
public:
    explicit VorbisDecoder(std::string_view bytes) : links_(vorbisLinks(bytes)) {
        const vorbis_info& first = *links_.front()->setup.info;
        format_ = {.rate = static_cast<int>(first.rate),
                   .channels = first.channels,
                   .speakers = vorbisSpeakers(first.channels),
                   .seeking = Seeking::fromNearby};
        for (const auto& link : links_) {
            const vorbis_info& own = *link->setup.info;
            if (own.rate != first.rate || own.channels != first.channels) throw changesFormat();
            format_.frames += std::max<Frame>(link->kept.size(), 0);
        }
        const vorbis_comment& tags = links_.front()->setup.comments;
        format_.loop =
            commentedLoop(std::vector<std::string>(tags.user_comments, tags.user_comments + tags.comments));
    }

    void seek(Frame frame) override {
        std::size_t link = 0;
        for (; link + 1 < links_.size() && frame >= links_[link]->kept.size(); ++link) {
            frame -= std::max<Frame>(links_[link]->kept.size(), 0);
        }
        enter(link, frame);
    }

private:
    void enter(std::size_t link, Frame frame) {
        if (!reader_ || link != link_) reader_ = std::make_unique<LinkReader>(*links_[link]);
        link_ = link;
        reader_->seek(frame);
    }

    Frame readSome(Frame frames, float* out) override {
        while (true) {
            const Frame count = reader_->read(frames, out);
            if (count > 0 || link_ + 1 == links_.size()) return count;
            enter(link_ + 1, 0);
        }
    }

    std::vector<std::unique_ptr<VorbisLink>> links_;
    std::size_t link_ = 0;
    std::unique_ptr<LinkReader> reader_;
};

}  // namespace

std::unique_ptr<Decoder> openVorbis(std::string_view bytes) {
    return std::make_unique<VorbisDecoder>(bytes);
}

}  // namespace cued::assets
