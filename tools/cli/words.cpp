#include "tools/cli/words.hpp"

#include <histedit.h>

#include <cstdlib>
#include <memory>

namespace cued::cli {
namespace {

std::optional<Words> wholeWords(const std::string& line) {
    const std::unique_ptr<Tokenizer, decltype(&tok_end)> tokenizer{tok_init(nullptr), tok_end};
    int count = 0;
    const char** words = nullptr;
    if (tok_str(tokenizer.get(), line.c_str(), &count, &words) != 0) return std::nullopt;
    return Words{words, words + count};
}

}  // namespace

TypedLine splitWords(const std::string& line) {
    for (const std::string closer : {"", "'", "\""}) {
        // A letter added at the end shows whether the last word was still being typed.
        auto words = wholeWords(line + closer + 'x');
        if (!words || words->empty()) continue;
        words->back().pop_back();
        const bool endsInWord = !words->back().empty() || line.ends_with('"') || line.ends_with('\'');
        if (!endsInWord) words->pop_back();
        return {std::move(*words), endsInWord, closer};
    }
    return {};
}

std::string escapedWord(std::string_view word) {
    constexpr std::string_view special = " \\'\"`$&|;<>()[]{}*?!#";
    std::string escaped;
    for (const char letter : word) {
        if (special.find(letter) != std::string_view::npos) escaped += '\\';
        escaped += letter;
    }
    return escaped;
}

std::string withHome(const std::string& word) {
    const char* home = std::getenv("HOME");
    return home != nullptr && word.starts_with("~/") ? home + word.substr(1) : word;
}

}  // namespace cued::cli
