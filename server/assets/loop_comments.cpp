#include "server/assets/loop_comments.hpp"

#include <strings.h>

#include <charconv>
#include <cstring>

namespace cued::assets {
namespace {

std::optional<Frame> frameComment(std::span<const std::string> comments,
                                  std::initializer_list<std::string_view> spellings) {
    for (const std::string_view name : spellings) {
        for (const std::string& comment : comments) {
            if (strncasecmp(comment.c_str(), name.data(), name.size()) != 0) continue;
            constexpr const char* blanks = " \t\r\n";
            const char* text = comment.c_str() + name.size();
            text += std::strspn(text, blanks);
            std::uint32_t frame = 0;
            const auto [rest, error] = std::from_chars(text, text + std::strlen(text), frame);
            if (error == std::errc{} && rest[std::strspn(rest, blanks)] == '\0') return frame;
        }
    }
    return std::nullopt;
}

}  // namespace

std::optional<Range> commentedLoop(std::span<const std::string> comments) {
    const auto start = frameComment(comments, {"LOOPSTART=", "LOOP_START="});
    if (!start) return std::nullopt;
    const auto length = frameComment(comments, {"LOOPLENGTH=", "LOOP_LENGTH="});
    if (length > 0) return Range{*start, *start + *length};
    const auto end = frameComment(comments, {"LOOPEND=", "LOOP_END="});
    constexpr Frame pastAnyEnd = Frame{1} << 40;
    return Range{*start, end > 0 ? *end : pastAnyEnd};
}

}  // namespace cued::assets
