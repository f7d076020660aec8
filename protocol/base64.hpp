#pragma once

#include <optional>
#include <string>
#include <string_view>

// RFC 4648 base64. It is here because libcued may depend on nothing but the C++ runtime.
namespace cued::protocol {

void encodeBase64(std::string& out, std::string_view bytes);
// Padding is optional. Nothing if `text` is not base64.
std::optional<std::string> decodeBase64(std::string_view text);

}  // namespace cued::protocol
