#include "server/replay/paths.hpp"

namespace cued::replay {

std::filesystem::path folderOf(const std::filesystem::path& log) {
    return std::filesystem::weakly_canonical(std::filesystem::absolute(log).parent_path());
}

std::filesystem::path resolve(const std::filesystem::path& folder, const std::filesystem::path& path) {
    const auto whole = (folder / path).lexically_normal();
    return whole.has_filename() ? whole : whole.parent_path();
}

bool sameFile(const std::filesystem::path& one, const std::filesystem::path& other) {
    std::error_code ignored;
    if (std::filesystem::is_character_file(one, ignored)) return false;
    if (std::filesystem::equivalent(one, other, ignored)) return true;
    const auto real = [&](const std::filesystem::path& path) {
        return std::filesystem::weakly_canonical(std::filesystem::absolute(path, ignored), ignored);
    };
    const auto place = real(one);
    return !place.empty() && place == real(other);
}

bool holdsData(const std::filesystem::path& path) {
    std::error_code ignored;
    return std::filesystem::is_regular_file(path, ignored) && !std::filesystem::is_empty(path, ignored);
}

}  // namespace cued::replay
