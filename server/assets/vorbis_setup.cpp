#include "server/assets/vorbis_setup.hpp"

#include <algorithm>
#include <deque>
#include <mutex>

namespace cued::assets {
namespace {

class RecentSetups {
public:
    std::shared_ptr<VorbisInfo> find(const std::string& headers) {
        const std::scoped_lock lock{mutex_};
        const auto found = std::ranges::find(recent_, headers, &Entry::headers);
        return found != recent_.end() ? found->info : nullptr;
    }

    void keep(std::string headers, std::shared_ptr<VorbisInfo> info) {
        constexpr std::size_t most = 8;
        const std::scoped_lock lock{mutex_};
        if (recent_.size() == most) recent_.pop_back();
        recent_.push_front({std::move(headers), std::move(info)});
    }

private:
    struct Entry {
        std::string headers;
        std::shared_ptr<VorbisInfo> info;
    };

    std::mutex mutex_;
    std::deque<Entry> recent_;
};

RecentSetups& recentSetups() {
    static RecentSetups setups;
    return setups;
}

}  // namespace

LoadError damagedVorbis() {
    return LoadError{"its Vorbis data is damaged"};
}

VorbisSetup::VorbisSetup() : info{std::make_shared<VorbisInfo>()} {
    vorbis_info_init(info.get());
}

void VorbisSetup::parse(ogg_packet& packet) {
    if (vorbis_synthesis_headerin(info.get(), &comments, &packet) != 0) throw damagedVorbis();
}

void VorbisSetup::add(ogg_packet& packet) {
    constexpr int commentPacket = 2;
    if (++packets_ != commentPacket)
        headers_.append(reinterpret_cast<const char*>(packet.packet), packet.bytes);
    if (!complete()) return parse(packet);
    if (auto known = recentSetups().find(headers_)) {
        info = std::move(known);
        return;
    }
    parse(packet);
    // The first decoder is the one that writes the codebooks.
    Cleared<vorbis_dsp_state, vorbis_dsp_clear> first;
    if (vorbis_synthesis_init(&first, info.get()) != 0) throw damagedVorbis();
    recentSetups().keep(std::move(headers_), info);
}

}  // namespace cued::assets
