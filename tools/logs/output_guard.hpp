#pragma once

#include <mutex>

#include "server/replay/player.hpp"
#include "tools/cli/verb.hpp"

namespace cued::logs {

// Keeps a verb's outputs off its inputs, and off each other. Several renders may share one.
class OutputGuard final : public replay::Observer {
public:
    // Throws cli::Failure if two of `flags` name one file, or one names a log or its baseline.
    OutputGuard(const cli::Arguments& arguments, std::initializer_list<std::string_view> flags,
                std::span<const std::filesystem::path> logs);

    void onFile(const std::filesystem::path& file) override { protect("asset", file); }
    void onHead(const std::filesystem::path& file) override { protect("head", file); }
    // Throws cli::Failure if an output has proved to be an input.
    void requireNoClash();

private:
    void protect(std::string_view kind, const std::filesystem::path& input);

    std::vector<std::pair<std::string_view, std::filesystem::path>> outputs_;
    std::mutex mutex_;
    std::optional<std::string> clash_;
};

}  // namespace cued::logs
