#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "tests/support/measure.hpp"

namespace cued::test {

// A private folder that is removed with all it holds.
class TempDir {
public:
    TempDir();
    ~TempDir();
    TempDir(const TempDir&) = delete;
    TempDir& operator=(const TempDir&) = delete;

    const std::filesystem::path& path() const { return path_; }
    std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }

private:
    std::filesystem::path path_;
};

void writeText(const std::filesystem::path& path, std::string_view text);
std::string readText(const std::filesystem::path& path);

// 32-bit float unless `format` gives another of libsndfile's.
void writeSound(const std::filesystem::path& path, const Audio& audio, int format = 0);
Audio readSound(const std::filesystem::path& path);

}  // namespace cued::test
