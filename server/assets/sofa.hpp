#pragma once

#include <filesystem>
#include <memory>

#include "server/dsp/head.hpp"

namespace cued::assets {

// The MIT KEMAR head, fitted at build time.
std::shared_ptr<const dsp::Head> builtInHead(int rate);

// Throws std::runtime_error, naming the file and the cause.
std::shared_ptr<const dsp::Head> loadHead(const std::filesystem::path& sofa, int rate);

}  // namespace cued::assets
