#include "tools/design/screen.hpp"

#include <clocale>

#include "tools/cli/verb.hpp"

#define NCURSES_NOMACROS
#include <curses.h>

namespace cued::design {
namespace {

// Pair n is colour n on the terminal's own background.
int attributesOf(cli::Style style) {
    switch (style) {
        case cli::Style::plain:
            break;
        case cli::Style::bold:
            return A_BOLD;
        case cli::Style::dim:
            return A_DIM;
        case cli::Style::good:
            return COLOR_PAIR(COLOR_GREEN);
        case cli::Style::warning:
            return COLOR_PAIR(COLOR_YELLOW);
        case cli::Style::bad:
            return COLOR_PAIR(COLOR_RED);
        case cli::Style::accent:
            return COLOR_PAIR(COLOR_CYAN);
    }
    return A_NORMAL;
}

std::string_view fitted(std::string_view text, std::size_t columns) {
    const auto continues = [&](std::size_t at) { return at < text.size() && (text[at] & 0xC0) == 0x80; };
    std::size_t end = 0;
    for (std::size_t used = 0; end < text.size();) {
        std::size_t next = end + 1;
        while (continues(next)) ++next;
        used += cli::widthOf(text.substr(end, next - end));
        if (used > columns) break;
        end = next;
    }
    return text.substr(0, end);
}

}  // namespace

Screen::Screen() {
    std::setlocale(LC_CTYPE, "C.UTF-8");
    terminal_ = newterm(nullptr, stdout, stdin);
    if (terminal_ == nullptr)
        throw cli::Failure{cli::Exit::usage, "cannot draw on this terminal; check $TERM"};
    cbreak();
    noecho();
    keypad(stdscr, true);
    nodelay(stdscr, true);
    curs_set(0);
    if (!cli::wantsColour()) return;
    start_color();
    use_default_colors();
    for (short colour = COLOR_RED; colour <= COLOR_CYAN; ++colour) init_pair(colour, colour, -1);
}

Screen::~Screen() {
    endwin();
    delscreen(terminal_);
}

Area Screen::begin() {
    erase();
    return {.rows = getmaxy(stdscr), .columns = getmaxx(stdscr)};
}

void Screen::put(const Area& area, int row, int column, const cli::Text& text) {
    if (row < 0 || row >= area.rows || column < 0 || column >= area.columns) return;
    const std::string safe = cli::harmless(text.text);
    const std::string_view part = fitted(safe, static_cast<std::size_t>(area.columns - column));
    attrset(attributesOf(text.style));
    mvaddnstr(area.top + row, area.left + column, part.data(), static_cast<int>(part.size()));
}

void Screen::show() {
    refresh();
}

std::optional<char> Screen::key() {
    switch (const int code = getch()) {
        case ERR:
            return std::nullopt;
        case KEY_UP:
            return 'k';
        case KEY_DOWN:
            return 'j';
        case KEY_LEFT:
            return '-';
        case KEY_RIGHT:
            return '+';
        default:
            return code < KEY_MIN ? static_cast<char>(code) : '\0';
    }
}

}  // namespace cued::design
