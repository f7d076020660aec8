#pragma once

#include <memory_resource>

namespace cued::assets {

// For samples that stay until their sound is unloaded. It packs them into huge pages, as page faults would
// otherwise be most of the cost of loading, and gives each small page back as soon as nothing is on it.
// Safe from any thread but the audio thread.
std::pmr::memory_resource& lastingMemory();

}  // namespace cued::assets
