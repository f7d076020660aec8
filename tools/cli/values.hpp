#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// Values as people type them. Each parser throws a usage Failure that names `flag`.
namespace cued::cli {

double parseNumber(std::string_view text, std::string_view flag);
std::int64_t parseInteger(std::string_view text, std::string_view flag);
double parseDurationMs(std::string_view text, std::string_view flag);
bool parseBoolean(std::string_view text, std::string_view flag);
[[noreturn]] void refuseValue(std::string_view text, std::string_view flag, std::string_view wanted);

std::string_view trimmed(std::string_view text);
// Each piece is trimmed.
std::vector<std::string_view> split(std::string_view text, char separator);
std::string joined(const std::vector<std::string>& pieces, std::string_view separator);
// "fadeInMs" is "fade-in-ms".
std::string kebabCase(std::string_view name);

}  // namespace cued::cli
