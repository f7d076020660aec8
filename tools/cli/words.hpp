#pragma once

#include "tools/cli/command_line.hpp"

// Lines with a shell's quotes and backslashes.
namespace cued::cli {

struct TypedLine {
    Words words;
    bool endsInWord = false;
    std::string openQuote;  // empty if the line is whole
};

TypedLine splitWords(const std::string& line);
// `word`, as it must be typed outside quotes.
std::string escapedWord(std::string_view word);
// With a leading ~/ spelt out.
std::string withHome(const std::string& word);

}  // namespace cued::cli
