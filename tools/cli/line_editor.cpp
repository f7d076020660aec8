#include "tools/cli/line_editor.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <clocale>
#include <csignal>
#include <cstdlib>

#include "tools/cli/output.hpp"
#include "tools/cli/values.hpp"

namespace cued::cli {
namespace {

constexpr int linesRemembered = 1000;
constexpr std::size_t mostOffersShown = 200;

std::filesystem::path historyPath() {
    const char* state = std::getenv("XDG_STATE_HOME");
    const std::filesystem::path folder =
        state != nullptr && *state == '/' ? state : withHome("~/.local/state");
    return folder.is_absolute() ? folder / "cued/history" : "";
}

std::string sharedStart(const Words& sorted) {
    const std::string& first = sorted.front();
    auto end = std::ranges::mismatch(first, sorted.back()).in1;
    while (end != first.begin() && end != first.end() && (*end & 0xc0) == 0x80)
        --end;  // a whole UTF-8 character
    return {first.begin(), end};
}

void printOffers(const Words& offers) {
    winsize window{};
    ioctl(STDIN_FILENO, TIOCGWINSZ, &window);
    const auto shown = std::span{offers}.first(std::min(offers.size(), mostOffersShown));
    const std::size_t widest = widthOf(*std::ranges::max_element(shown, {}, widthOf));
    const std::size_t columns = std::max<std::size_t>(1, window.ws_col / (widest + 2));
    Table table;
    for (auto rest = shown; !rest.empty();) {
        const auto row = rest.first(std::min(columns, rest.size()));
        table.add({row.begin(), row.end()});
        rest = rest.subspan(row.size());
    }
    print("");
    table.print();
    if (shown.size() < offers.size())
        print("and " + std::to_string(offers.size() - shown.size()) + " more", Style::dim);
}

}  // namespace

LineEditor::LineEditor(Completer completer) : completer_{std::move(completer)}, historyFile_{historyPath()} {
    std::setlocale(LC_CTYPE, "C.UTF-8");
    HistEvent event{};
    history(history_.get(), &event, H_SETSIZE, linesRemembered);
    history(history_.get(), &event, H_SETUNIQUE, 1);
    history(history_.get(), &event, H_LOAD, historyFile_.c_str());

    editor_.reset(el_init("cuectl", stdin, stdout, stderr));
    EditLine* editor = editor_.get();
    el_set(editor, EL_CLIENTDATA, this);
    el_set(editor, EL_EDITOR, "emacs");
    el_set(editor, EL_SIGNAL, 1);
    el_set(editor, EL_HIST, history, history_.get());
    el_set(editor, EL_PROMPT, +[](EditLine* caller) { return of(caller).prompt_.data(); });
    el_set(
        editor, EL_ADDFN, "complete", "Complete a word",
        +[](EditLine* caller, int) { return of(caller).completeAtCursor(); });
    el_set(editor, EL_BIND, "^I", "complete", nullptr);
    el_set(editor, EL_BIND, "^R", "em-inc-search-prev", nullptr);
    el_set(editor, EL_BIND, "^W", "ed-delete-prev-word", nullptr);
    el_source(editor, nullptr);
}

LineEditor& LineEditor::of(EditLine* editor) {
    void* self = nullptr;
    el_get(editor, EL_CLIENTDATA, &self);
    return *static_cast<LineEditor*>(self);
}

std::optional<std::string> LineEditor::read(std::string prompt) {
    prompt_ = std::move(prompt);
    el_resize(editor_.get());  // the window may have changed while a verb ran
    const auto before = std::signal(SIGINT, [](int) {});
    el_set(editor_.get(), EL_PREP_TERM, 1);  // else a key pressed as the prompt appears is the kernel's
    int count = 0;
    const char* typed = el_gets(editor_.get(), &count);
    const bool cancelled = count < 0 && errno == EINTR;
    std::signal(SIGINT, before);
    if (typed == nullptr) {
        print("");
        return cancelled ? std::optional<std::string>{""} : std::nullopt;
    }
    std::string line{trimmed(typed)};
    if (!line.empty()) remember(line);
    return line;
}

// A history that cannot be saved is no reason to stop.
void LineEditor::remember(const std::string& line) {
    HistEvent event{};
    history(history_.get(), &event, H_ENTER, line.c_str());
    std::error_code fault;
    std::filesystem::create_directories(historyFile_.parent_path(), fault);
    history(history_.get(), &event, H_SAVE, historyFile_.c_str());
}

unsigned char LineEditor::completeAtCursor() {
    const LineInfo* info = el_line(editor_.get());
    const TypedLine line = splitWords({info->buffer, info->cursor});
    const auto [typed, candidates] = completer_(line);
    if (candidates.empty()) return CC_ERROR;
    std::string added = sharedStart(candidates).substr(typed.size());
    if (line.openQuote.empty()) added = escapedWord(added);
    if (candidates.size() == 1 && !candidates.front().ends_with('/')) added += line.openQuote + ' ';
    if (!added.empty()) return el_insertstr(editor_.get(), added.c_str()) == 0 ? CC_REFRESH : CC_ERROR;
    printOffers(candidates);
    return CC_REDISPLAY;
}

}  // namespace cued::cli
