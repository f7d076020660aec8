#include "protocol/json_advice.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>

namespace cued::protocol {
namespace {

bool mentions(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

std::size_t numberAfter(std::string_view text, std::string_view label) {
    std::size_t number = 0;
    if (const auto at = text.find(label); at != std::string_view::npos)
        std::from_chars(text.data() + at + label.size(), text.data() + text.size(), number);
    return number;
}

// The last byte that the parser read.
std::size_t offsetOf(std::string_view text, std::string_view complaint) {
    std::size_t start = 0;
    for (std::size_t line = numberAfter(complaint, "at line "); line > 1; --line)
        start = text.find('\n', start) + 1;
    return std::clamp<std::size_t>(start + numberAfter(complaint, ", column "), 1, text.size()) - 1;
}

std::string_view strayCharacter(std::string_view rest) {
    if (rest.starts_with('\'')) return R"(write "straight double quotes", not single ones)";
    if (rest.starts_with("“") || rest.starts_with("”") || rest.starts_with("‘"))
        return R"(write "straight double quotes", not curly ones)";
    if (rest.starts_with("\u00A0")) return "there is a no-break space here; type a plain one";
    if (rest.starts_with("−") || rest.starts_with("–")) return "write a minus as a plain hyphen";
    if (rest.starts_with('`')) return "remove the Markdown fence around the JSON";
    if (rest.starts_with("NaN") || rest.starts_with("Infinity")) return "a number must be finite";
    if (rest.starts_with('#')) return "a comment starts with //, not #";
    if (rest.starts_with('+')) return "write a number without its +";
    if (rest.starts_with('.')) return "a number needs a digit before its point, as in 0.5";
    return {};
}

std::string_view slip(std::string_view text, std::size_t at, std::string_view complaint) {
    if (mentions(complaint, "UTF-8")) return "this is not UTF-8; save the file as UTF-8";
    if (mentions(complaint, "after backslash") || mentions(complaint, "'\\u' must"))
        return "a backslash starts an escape; write paths with /";
    if (mentions(complaint, "U+000A") || mentions(complaint, "U+000D")) return "a closing quote is missing";
    if (mentions(complaint, "unexpected end of input") || mentions(complaint, "missing closing"))
        return "the file ends too soon: it is cut short, or a closing bracket or quote is missing";
    if (mentions(complaint, "unexpected '}'; expected string") ||
        mentions(complaint, "unexpected ']'; expected '['"))
        return "there is a comma too many before this closing bracket";
    if (mentions(complaint, "object key - unexpected number"))
        return "write decimals with a point, as in 0.5";
    const bool wantsComma = mentions(complaint, "expected '}'") || mentions(complaint, "expected ']'");
    if (wantsComma && (mentions(complaint, "unexpected string") || mentions(complaint, "unexpected '{'")))
        return "a comma is missing before this";
    if (!mentions(complaint, "invalid literal")) return {};
    if (const auto cause = strayCharacter(text.substr(at)); !cause.empty()) return cause;
    if (mentions(complaint, "object key")) return "a name needs double quotes";
    if (at > 0 && std::isdigit(static_cast<unsigned char>(text[at - 1])) != 0)
        return "write a number without its unit";
    return wantsComma ? "" : "text needs double quotes; true, false and null are in lower case";
}

}  // namespace

SyntaxFault explainSyntax(std::string_view text, std::string_view complaint) {
    if (text.find_first_not_of(" \t\r\n") == std::string_view::npos) return {1, "the file is empty"};
    if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"))
        return {1, "this is UTF-16; save the file as UTF-8"};
    const std::size_t at = offsetOf(text, complaint);
    const auto line = static_cast<std::size_t>(std::ranges::count(text.substr(0, at), '\n')) + 1;
    if (const auto cause = slip(text, at, complaint); !cause.empty()) return {line, std::string{cause}};
    if (complaint.starts_with("parse error")) complaint.remove_prefix(complaint.find(": ") + 2);
    return {line, std::string{complaint}};
}

}  // namespace cued::protocol
