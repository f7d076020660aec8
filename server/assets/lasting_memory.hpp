#pragma once

#include <memory_resource>

namespace cued::assets {

// For samples that stay until their sound is unloaded. It packs them into huge pages, as page faults would
// otherwise be most of the cost of loading, and keeps what is freed for the next level's sounds.
// Both are safe from any thread but the audio thread.
std::pmr::memory_resource& lastingMemory();
// Gives the system each small page that has nothing on it.
void trimLastingMemory();

}  // namespace cued::assets
