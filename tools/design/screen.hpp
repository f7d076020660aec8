#pragma once

#include <optional>

#include "tools/cli/output.hpp"

struct screen;

namespace cued::design {

// A rectangle of the screen, in cells.
struct Area {
    int top = 0;
    int left = 0;
    int rows = 0;
    int columns = 0;
};

// The whole terminal, for as long as it lives. Throws cli::Failure if the terminal cannot be drawn on.
class Screen {
public:
    Screen();
    ~Screen();
    Screen(const Screen&) = delete;
    Screen& operator=(const Screen&) = delete;

    // Blanks the next picture, and gives its size.
    Area begin();
    // Made harmless, and cut to the area.
    void put(const Area& area, int row, int column, const cli::Text& text);
    void show();
    // Never waits. The arrows up, down, left and right come as k, j, - and +.
    std::optional<char> key();

private:
    ::screen* terminal_;
};

}  // namespace cued::design
