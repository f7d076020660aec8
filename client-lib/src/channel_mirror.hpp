#pragma once

#include <cued/settings.hpp>

#include "client-lib/src/by_name.hpp"
#include "client-lib/src/tracked.hpp"

namespace cued::detail {

// The Mirror's channels.
class ChannelMirror {
public:
    struct Channel {
        Tracked<bool> exists;
        Tracked<double> volume{1};
        Tracked<bool> muted;
        Tracked<bool> paused;
        ChannelSettings reported;
        // Those that the daemon has reported come first, in its order.
        std::pair<bool, std::uint64_t> rank;
    };

    explicit ChannelMirror(const Calls& calls) : calls_{calls} {}

    // A channel that does not exist reads as a new one.
    const Channel& operator[](std::string_view name) const;
    std::vector<std::string> names() const;
    Named<ChannelSettings> reported() const;
    // Changes whenever a channel may have ceased to exist.
    std::uint64_t era() const { return era_; }

    Channel& predictUse(std::string_view name);
    void predict(std::string_view name, const ChannelSettings& settings);
    void predictNone();
    void report(std::string_view name, const ChannelSettings& settings);
    void reportNone();

private:
    std::vector<std::string> ordered(bool reportedOnly) const;

    const Calls& calls_;
    ByName<Channel> channels_;
    std::uint64_t ranks_ = 0;
    std::uint64_t era_ = 1;
};

}  // namespace cued::detail
