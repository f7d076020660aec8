#pragma once

#include <cstddef>

// Past any of these a request is refused, and everything else carries on.
namespace cued::limits {

inline constexpr std::size_t lineBytes = std::size_t{1} << 20;
inline constexpr std::size_t nesting = 32;
inline constexpr std::size_t batchOps = 16'384;
inline constexpr std::size_t nameBytes = 1024;
inline constexpr std::size_t pathBytes = 4096;
inline constexpr std::size_t easingValues = 4096;
inline constexpr std::size_t eventFilters = 64;

inline constexpr std::size_t clients = 256;
inline constexpr std::size_t stages = 64;
inline constexpr std::size_t decodedBytes = std::size_t{4} << 30;

// For each connection.
inline constexpr std::size_t pendingOutputBytes = std::size_t{16} << 20;
inline constexpr std::size_t registerBytes = std::size_t{1} << 30;
inline constexpr std::size_t pendingLoads = 65'536;
inline constexpr std::size_t sources = 262'144;

// For each stage.
inline constexpr std::size_t cues = 65'536;
inline constexpr std::size_t channels = 4096;
inline constexpr std::size_t channelDepth = 16;
inline constexpr std::size_t voices = 262'144;
inline constexpr std::size_t voiceBudget = 16'384;
inline constexpr std::size_t nodes = 65'536;
inline constexpr std::size_t nodeRows = 262'144;
inline constexpr std::size_t dimensions = 64;
inline constexpr std::size_t ducks = 256;
inline constexpr std::size_t snapshots = 256;

inline constexpr double coordinate = 1e12;
inline constexpr double durationMs = 1e10;
inline constexpr double slowest = 1.0 / 64;
inline constexpr double fastest = 16;

}  // namespace cued::limits
