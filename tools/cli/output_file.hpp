#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>
#include <string_view>

// These throw std::system_error, naming the file.
namespace cued::cli {

// Text to a file, or for "-" to standard output.
class OutputFile {
public:
    explicit OutputFile(std::filesystem::path path);

    void write(std::string_view text);
    void sync();
    void close();

private:
    [[noreturn]] void fail() const;

    std::filesystem::path path_;
    std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
};

// Where to write an output. A file that holds data stays as it is until publish(), and keeps its mode and any
// link to it. One that is read-only is refused.
class Draft {
public:
    explicit Draft(const std::filesystem::path& target);
    ~Draft();
    Draft(const Draft&) = delete;
    Draft& operator=(const Draft&) = delete;

    const std::filesystem::path& path() const { return path_; }
    void publish();

private:
    std::filesystem::path path_;
    std::optional<std::filesystem::path> replaces_;
};

void writeFile(const std::filesystem::path& path, std::string_view text);
// All or nothing: a failure leaves the old file, or none.
void replaceFile(const std::filesystem::path& path, std::string_view text);

}  // namespace cued::cli
