#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <string_view>

// Both throw std::system_error, naming the file.
namespace cued::logs {

// Text to a file, or for "-" to standard output.
class OutputFile {
public:
    explicit OutputFile(std::filesystem::path path);

    void write(std::string_view text);
    void close();

private:
    [[noreturn]] void fail() const;

    std::filesystem::path path_;
    std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
};

// All or nothing: a failure leaves the old file.
void replaceFile(const std::filesystem::path& path, std::string_view text);

}  // namespace cued::logs
