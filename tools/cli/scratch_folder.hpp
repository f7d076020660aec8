#pragma once

#include <cerrno>
#include <cstdlib>
#include <filesystem>

namespace cued::cli {

// A private folder that is removed with all it holds.
class ScratchFolder {
public:
    ScratchFolder() : path_{std::filesystem::temp_directory_path() / "cuectl-XXXXXX"} {
        if (mkdtemp(path_.data()) == nullptr)
            throw std::system_error{errno, std::generic_category(), "cannot create " + path_};
    }
    ~ScratchFolder() {
        std::error_code ignored;
        std::filesystem::remove_all(path_, ignored);
    }
    ScratchFolder(const ScratchFolder&) = delete;
    ScratchFolder& operator=(const ScratchFolder&) = delete;

    std::filesystem::path path() const { return path_; }

private:
    std::string path_;
};

}  // namespace cued::cli
