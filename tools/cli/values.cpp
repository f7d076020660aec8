#include "tools/cli/values.hpp"

#include <fmt/core.h>

#include <charconv>
#include <cmath>

#include "protocol/json.hpp"
#include "tools/cli/verb.hpp"

namespace cued::cli {
namespace {

template <class Number>
std::optional<Number> wholeTextAs(std::string_view text) {
    if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
    Number number{};
    const auto [end, fault] = std::from_chars(text.begin(), text.end(), number);
    if (fault != std::errc{} || end != text.end() || !std::isfinite(number)) return std::nullopt;
    return number;
}

}  // namespace

void refuseValue(std::string_view text, std::string_view flag, std::string_view wanted) {
    throw Failure{Exit::usage, fmt::format("--{} needs {}, not {}", flag, wanted, protocol::quote(text))};
}

double parseNumber(std::string_view text, std::string_view flag) {
    if (const auto number = wholeTextAs<double>(text)) return *number;
    refuseValue(text, flag, "a number");
}

std::int64_t parseInteger(std::string_view text, std::string_view flag) {
    if (const auto number = wholeTextAs<std::int64_t>(text)) return *number;
    refuseValue(text, flag, "a whole number");
}

double parseDurationMs(std::string_view text, std::string_view flag) {
    static constexpr std::pair<std::string_view, double> units[] = {
        {"ms", 1}, {"s", 1000}, {"m", 60'000}, {"", 1}};
    for (const auto& [unit, ms] : units) {
        if (!text.ends_with(unit)) continue;
        const auto count = wholeTextAs<double>(trimmed(text.substr(0, text.size() - unit.size())));
        if (count && std::isfinite(*count * ms)) return *count * ms;
    }
    refuseValue(text, flag, "a time such as 250ms or 1.5s");
}

bool parseBoolean(std::string_view text, std::string_view flag) {
    if (text == "true" || text == "on" || text == "yes" || text == "1") return true;
    if (text == "false" || text == "off" || text == "no" || text == "0") return false;
    refuseValue(text, flag, "true or false");
}

std::string_view trimmed(std::string_view text) {
    constexpr std::string_view blanks = " \t\r\n";
    text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
    return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
    std::vector<std::string_view> pieces;
    while (true) {
        const std::size_t end = text.find(separator);
        pieces.push_back(trimmed(text.substr(0, end)));
        if (end == std::string_view::npos) return pieces;
        text.remove_prefix(end + 1);
    }
}

std::string joined(const std::vector<std::string>& pieces, std::string_view separator) {
    std::string all;
    for (const std::string& piece : pieces)
        all.append(&piece == pieces.data() ? "" : separator).append(piece);
    return all;
}

std::string kebabCase(std::string_view name) {
    std::string kebab;
    for (const char letter : name) {
        const bool capital = letter >= 'A' && letter <= 'Z';
        if (capital && !kebab.empty()) kebab += '-';
        kebab += capital ? static_cast<char>(letter - 'A' + 'a') : letter;
    }
    return kebab;
}

}  // namespace cued::cli
