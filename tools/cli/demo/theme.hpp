#pragma once

#include <filesystem>

namespace cued::cli {

// Composes the demo's music: eight bars in A minor that loop with no seam.
void writeTheme(const std::filesystem::path& wav);

}  // namespace cued::cli
