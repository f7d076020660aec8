#pragma once

#include <tsl/robin_map.h>

#include <bit>
#include <cstdint>

#include <cued/options.hpp>

namespace cued::engine {

// Clients pick the numbers, so they can be any pattern, and most often count up. The top bits of a product
// with the golden ratio scatter a pattern, and give a run almost no collisions. tsl sets these names.
class GoldenBuckets : public tsl::rh::power_of_two_growth_policy<2> {
public:
    using power_of_two_growth_policy::power_of_two_growth_policy;

    std::size_t bucket_for_hash(std::size_t id) const noexcept {
        return std::rotl(id * 0x9E3779B97F4A7C15, static_cast<int>(std::bit_width(m_mask))) & m_mask;
    }
};

template <class T>
struct ById : tsl::robin_map<Id, T, std::hash<Id>, std::equal_to<Id>, std::allocator<std::pair<Id, T>>, false,
                             GoldenBuckets> {
    ById() { this->max_load_factor(0.8F); }
};

}  // namespace cued::engine
