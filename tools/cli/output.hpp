#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "protocol/json.hpp"
#include "protocol/shape.hpp"

// All that cuectl prints goes through here, so no name can send the terminal a control character.
// Colour is used only on a terminal, and never under NO_COLOR.
namespace cued::cli {

enum class Style : std::uint8_t { plain, bold, dim, good, warning, bad, accent };

struct Text {
    Text(std::string content = {}, Style look = Style::plain) : text{std::move(content)}, style{look} {}
    Text(const char* content) : text{content} {}

    std::string text;
    Style style = Style::plain;
};

// `text` with control characters, direction overrides and stray bytes spelt as escapes.
std::string harmless(std::string_view text);
// The columns that harmless text takes.
std::size_t widthOf(std::string_view text);
bool wantsColour();

// One line on stdout, of these parts end to end.
void printLine(const std::vector<Text>& parts);
void print(std::string_view line, Style style = Style::plain);
// "cuectl: message" on stderr.
void printError(std::string_view message);

// One line of JSON on stdout.
void printJson(std::string_view json);
void printJson(const std::vector<std::string>& lines);
void printJson(protocol::Json value);
void printJson(protocol::View value);

// Aligned columns under a heading, which may be empty.
class Table {
public:
    explicit Table(std::vector<std::string> heading = {});
    void add(std::vector<Text> row);
    void print() const;

private:
    std::vector<std::vector<Text>> rows_;
};

// For people: "0.333", "250 ms", "1.5 s", "3:05".
std::string shortNumber(double number);
std::string durationText(double ms);
// A value as one would type it for a flag; an object is `name=value` pairs.
std::string valueText(protocol::Json value);
// One line: time, name and fields; or the JSON itself.
void printEvent(std::string_view line, bool asJson);

}  // namespace cued::cli
