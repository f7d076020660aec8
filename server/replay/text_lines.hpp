#pragma once

#include <filesystem>
#include <fstream>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace cued::replay {

// The lines of a JSON Lines file that have something to say: no byte order mark, blanks or comments.
// Throws std::runtime_error, naming the file and the cause.
class TextLines {
public:
    static constexpr std::size_t maxLineBytes = std::size_t{64} << 20;

    explicit TextLines(std::filesystem::path path);

    // Valid until the next call.
    std::optional<std::string_view> next();
    std::size_t number() const { return number_; }
    // True if the latest line ran into the end of the file, with no newline.
    bool unfinished() const { return file_.eof(); }
    // From 0 to 1; always 0 for a pipe.
    double shareRead() const;
    // Blames the latest line.
    [[noreturn]] void fail(const std::string& cause) const;

private:
    std::filesystem::path path_;
    std::unique_ptr<char[]> buffer_;
    std::uintmax_t size_ = 0;
    std::ifstream file_;
    std::uintmax_t bytesRead_ = 0;
    std::size_t number_ = 0;
};

}  // namespace cued::replay
