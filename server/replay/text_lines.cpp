#include "server/replay/text_lines.hpp"

#include <algorithm>
#include <system_error>

#include "protocol/json.hpp"

namespace cued::replay {

TextLines::TextLines(std::filesystem::path path)
    : path_{std::move(path)}, buffer_{std::make_unique_for_overwrite<char[]>(maxLineBytes)} {
    file_.open(path_, std::ios::binary);
    file_.peek();
    if (file_.fail()) {
        const std::error_code cause{errno, std::generic_category()};
        throw std::system_error{cause, "cannot read " + protocol::quote(path_.string())};
    }
    if (std::filesystem::is_regular_file(path_)) size_ = std::filesystem::file_size(path_);
}

std::optional<std::string_view> TextLines::next() {
    constexpr std::string_view byteOrderMark = "\xEF\xBB\xBF";
    while (!file_.eof()) {
        ++number_;
        file_.getline(buffer_.get(), maxLineBytes);
        if (file_.bad()) fail("the file cannot be read");
        const auto taken = static_cast<std::size_t>(file_.gcount());
        bytesRead_ += taken;
        std::string_view text{buffer_.get(), file_.good() ? taken - 1 : taken};
        if (number_ == 1 && text.find('\0') != std::string_view::npos) fail("this is not UTF-8 text");
        if (file_.fail() && !file_.eof()) fail("a line may hold at most 64 MiB");
        if (text.starts_with(byteOrderMark)) text.remove_prefix(byteOrderMark.size());
        text.remove_prefix(std::min(text.find_first_not_of(" \t\r"), text.size()));
        if (!text.empty() && !text.starts_with("//")) return text;
    }
    return std::nullopt;
}

double TextLines::shareRead() const {
    return size_ == 0 ? 0 : std::min(static_cast<double>(bytesRead_) / static_cast<double>(size_), 1.0);
}

void TextLines::fail(const std::string& cause) const {
    throw std::runtime_error{path_.string() + ':' + std::to_string(number_) + ": " + cause};
}

}  // namespace cued::replay
