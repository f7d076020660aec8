#include "tools/cli/output.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <clocale>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cwchar>
#include <system_error>
#include <utility>

#include "protocol/codec.hpp"
#include "tools/cli/values.hpp"

namespace cued::cli {
namespace {

// Names are UTF-8 whatever the user's locale is.
class Utf8Scope {
public:
    Utf8Scope() {
        static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
        before_ = uselocale(utf8);
    }
    ~Utf8Scope() { uselocale(before_); }
    Utf8Scope(const Utf8Scope&) = delete;
    Utf8Scope& operator=(const Utf8Scope&) = delete;

private:
    locale_t before_;
};

constexpr wchar_t strayByte = -1;

// Calls visit(code, bytes) for each character.
template <class Visit>
void forEachCharacter(std::string_view text, Visit visit) {
    const Utf8Scope utf8;
    while (!text.empty()) {
        std::mbstate_t state{};
        wchar_t code = 0;
        const std::size_t read = std::mbrtowc(&code, text.data(), text.size(), &state);
        const bool valid = read <= 4 && code <= 0x10ffff;
        const std::size_t size = valid && read > 0 ? read : 1;
        visit(valid ? code : strayByte, text.substr(0, size));
        text.remove_prefix(size);
    }
}

bool steersTerminal(wchar_t code) {
    const bool control = code < 0x20 || (code >= 0x7f && code < 0xa0);
    const bool reorders = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    return control || reorders;
}

bool takesColour(std::FILE* stream) {
    const char* refusal = std::getenv("NO_COLOR");
    const char* terminal = std::getenv("TERM");
    const bool dumb = terminal != nullptr && std::string_view{terminal} == "dumb";
    return (refusal == nullptr || *refusal == '\0') && !dumb && isatty(fileno(stream)) != 0;
}

void writeNow(std::FILE* stream, const std::string& text) {
    const bool written = std::fputs(text.c_str(), stream) >= 0 && std::fflush(stream) == 0;
    if (!written && stream == stdout)
        throw std::system_error{errno, std::generic_category(), "cannot write to standard output"};
}

void writeLine(std::FILE* stream, const std::vector<Text>& parts) {
    static constexpr std::array codes{"", "1", "2", "32", "33", "31", "36"};
    const bool coloured = takesColour(stream);
    std::string line;
    for (const auto& [text, style] : parts) {
        const char* code = codes.at(static_cast<std::size_t>(style));
        line += coloured && style != Style::plain ? fmt::format("\x1b[{}m{}\x1b[0m", code, harmless(text))
                                                  : harmless(text);
    }
    writeNow(stream, line + '\n');
}

std::string nestedText(protocol::Json value) {
    if (value.type() == protocol::JsonType::object) return '{' + valueText(value) + '}';
    return value.type() == protocol::JsonType::array ? '[' + valueText(value) + ']' : valueText(value);
}

std::string memberText(protocol::Json member) {
    const bool object = member.type() == protocol::JsonType::object;
    return fmt::format("{}={}", member.key(), object ? nestedText(member) : valueText(member));
}

Style styleOfEvent(std::string_view name) {
    if (name.ends_with(":failed") || name.ends_with(":lost") || name.ends_with(":missed")) return Style::bad;
    return name.ends_with(":skipped") ? Style::warning : Style::accent;
}

}  // namespace

// The escapes are JSON's, so a line of JSON keeps its meaning.
std::string harmless(std::string_view text) {
    if (std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; })) return std::string{text};
    std::string safe;
    forEachCharacter(text, [&](wchar_t code, std::string_view bytes) {
        if (code == strayByte) {
            safe += fmt::format("\\x{:02x}", static_cast<unsigned char>(bytes.front()));
        } else if (steersTerminal(code)) {
            safe += fmt::format("\\u{:04x}", static_cast<unsigned>(code));
        } else {
            safe += bytes;
        }
    });
    return safe;
}

std::size_t widthOf(std::string_view text) {
    std::size_t width = 0;
    forEachCharacter(text, [&](wchar_t code, std::string_view) {
        width += static_cast<std::size_t>(std::abs(wcwidth(code)));
    });
    return width;
}

bool wantsColour() {
    return takesColour(stdout);
}

void printLine(const std::vector<Text>& parts) {
    writeLine(stdout, parts);
}

void print(std::string_view line, Style style) {
    printLine({{std::string{line}, style}});
}

void printError(std::string_view message) {
    writeLine(stderr, {{"cuectl: ", Style::bad}, std::string{message}});
}

void printJson(std::string_view json) {
    print(json);
}

void printJson(const std::vector<std::string>& lines) {
    std::string text;
    for (const std::string& line : lines) text.append(harmless(line)).push_back('\n');
    writeNow(stdout, text);
}

void printJson(protocol::Json value) {
    std::string json;
    protocol::writeJson(json, value);
    print(json);
}

void printJson(protocol::View value) {
    std::string json;
    protocol::writeObject(json, value);
    print(json);
}

Table::Table(std::vector<std::string> heading) {
    if (heading.empty()) return;
    auto& row = rows_.emplace_back();
    for (std::string& title : heading) row.emplace_back(std::move(title), Style::bold);
}

void Table::add(std::vector<Text> row) {
    while (!row.empty() && row.back().text.empty()) row.pop_back();
    for (Text& cell : row) cell.text = harmless(cell.text);
    rows_.push_back(std::move(row));
}

void Table::print() const {
    std::vector<std::size_t> widths;
    for (const auto& row : rows_) {
        widths.resize(std::max(widths.size(), row.size()));
        for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], widthOf(row[i].text));
    }
    for (const auto& row : rows_) {
        std::vector<Text> parts;
        for (std::size_t i = 0; i < row.size(); ++i) {
            parts.push_back(row[i]);
            if (i + 1 < row.size())
                parts.emplace_back(std::string(widths[i] - widthOf(row[i].text) + 2, ' '));
        }
        printLine(parts);
    }
}

std::string shortNumber(double number) {
    if (std::abs(number) < 0.01) return fmt::format("{:.3g}", number + 0.0);
    return fmt::format("{}", std::abs(number) < 1e12 ? std::round(number * 1000) / 1000 : number);
}

std::string durationText(double ms) {
    if (ms < 999.5) return fmt::format("{:.3g} ms", ms);
    if (ms < 59'950) return fmt::format("{:.3g} s", ms / 1000);
    const auto seconds = std::llround(ms / 1000);
    if (seconds < 3600) return fmt::format("{}:{:02}", seconds / 60, seconds % 60);
    return fmt::format("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
}

std::string valueText(protocol::Json value) {
    using protocol::JsonType;
    if (value.type() == JsonType::null) return "none";
    if (value.type() == JsonType::boolean) return value.boolean() ? "true" : "false";
    if (value.type() == JsonType::number) return shortNumber(value.number());
    if (value.type() == JsonType::string) return std::string{value.string()};
    const bool object = value.type() == JsonType::object;
    std::vector<std::string> items;
    for (const auto item : value) items.push_back(object ? memberText(item) : nestedText(item));
    return joined(items, object ? " " : ",");
}

void printEvent(std::string_view line, bool asJson) {
    if (asJson) return printJson(line);
    protocol::Document document;
    const auto event = document.parse(line);
    const auto name = event.find("event").value_or(event).string();
    const auto time = event.find("t");
    std::vector<Text> parts{
        {time ? fmt::format("{:10.1f}  ", time->number()) : std::string(12, ' '), Style::dim},
        {std::string{name}, styleOfEvent(name)}};
    std::size_t gap = 16 - std::min<std::size_t>(name.size(), 15);
    for (const auto member : event) {
        if (member.key() == "event" || member.key() == "t" || member.type() == protocol::JsonType::null)
            continue;
        parts.emplace_back(std::string(std::exchange(gap, 1), ' ') + memberText(member));
    }
    printLine(parts);
}

}  // namespace cued::cli
