#pragma once

#include <optional>
#include <span>
#include <string>

#include "server/assets/decoder.hpp"

namespace cued::assets {

// The region that Vorbis comments give, as Ogg Vorbis, Opus and FLAC files hold them. It may reach past the
// end.
std::optional<Range> commentedLoop(std::span<const std::string> comments);

}  // namespace cued::assets
