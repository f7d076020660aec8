#pragma once

#include <histedit.h>

#include "tools/cli/completion.hpp"

namespace cued::cli {

// Reads lines from the terminal, with editing, completion and a history that outlasts the process.
class LineEditor {
public:
    using Completer = std::function<Completion(const TypedLine&)>;

    explicit LineEditor(Completer completer);
    LineEditor(const LineEditor&) = delete;
    LineEditor& operator=(const LineEditor&) = delete;

    // Nothing at Ctrl-D, and an empty line at Ctrl-C.
    std::optional<std::string> read(std::string prompt);

private:
    static LineEditor& of(EditLine* editor);
    unsigned char completeAtCursor();
    void remember(const std::string& line);

    Completer completer_;
    std::string prompt_;
    std::filesystem::path historyFile_;
    std::unique_ptr<History, decltype(&history_end)> history_{history_init(), history_end};
    std::unique_ptr<EditLine, decltype(&el_end)> editor_{nullptr, el_end};
};

}  // namespace cued::cli
