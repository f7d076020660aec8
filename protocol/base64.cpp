#include "protocol/base64.hpp"

#include <array>
#include <cstdint>

namespace cued::protocol {
namespace {

constexpr std::string_view alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
constexpr std::uint8_t notADigit = 0x80;

constexpr auto digitValues = [] {
    std::array<std::uint8_t, 256> values{};
    values.fill(notADigit);
    for (std::size_t i = 0; i < alphabet.size(); ++i) values.at(alphabet[i]) = static_cast<std::uint8_t>(i);
    return values;
}();

}  // namespace

void encodeBase64(std::string& out, std::string_view bytes) {
    const std::size_t start = out.size();
    out.resize(start + (bytes.size() + 2) / 3 * 4);
    char* digit = out.data() + start;
    const auto byte = [&](std::size_t i) -> std::uint32_t {
        return i < bytes.size() ? static_cast<std::uint8_t>(bytes[i]) : 0;
    };
    for (std::size_t i = 0; i < bytes.size(); i += 3) {
        const std::uint32_t group = byte(i) << 16 | byte(i + 1) << 8 | byte(i + 2);
        *digit++ = alphabet[group >> 18];
        *digit++ = alphabet[group >> 12 & 63];
        *digit++ = i + 1 < bytes.size() ? alphabet[group >> 6 & 63] : '=';
        *digit++ = i + 2 < bytes.size() ? alphabet[group & 63] : '=';
    }
}

std::optional<std::string> decodeBase64(std::string_view text) {
    for (int padding = 0; padding < 2 && text.ends_with('='); ++padding) text.remove_suffix(1);
    std::string bytes((text.size() + 3) / 4 * 3, '\0');
    char* byte = bytes.data();
    std::uint32_t seen = 0;
    const auto digit = [&](std::size_t i) -> std::uint32_t {
        const std::uint32_t value = i < text.size() ? digitValues[static_cast<std::uint8_t>(text[i])] : 0;
        seen |= value;
        return value;
    };
    for (std::size_t i = 0; i < text.size(); i += 4) {
        const std::uint32_t group = digit(i) << 18 | digit(i + 1) << 12 | digit(i + 2) << 6 | digit(i + 3);
        *byte++ = static_cast<char>(group >> 16);
        *byte++ = static_cast<char>(group >> 8);
        *byte++ = static_cast<char>(group);
    }
    if ((seen & notADigit) != 0 || text.size() % 4 == 1) return std::nullopt;
    bytes.resize(text.size() * 3 / 4);
    return bytes;
}

}  // namespace cued::protocol
