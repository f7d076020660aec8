#pragma once

#include "tests/support/process.hpp"

namespace cued::test {

// A program on a real terminal: the one pane of a private tmux server.
class Terminal {
public:
    explicit Terminal(const Arguments& command, const Launch& launch = {}, int columns = 100, int rows = 30);

    void type(const std::string& text);
    // A key by tmux's name for it: "Enter", "Tab", "Up", "C-c".
    void press(const std::string& key);
    void enter(const std::string& line);
    void resize(int columns, int rows);

    // Each line without its trailing blanks.
    std::string screen();
    // The same, with the escape sequences of its colours.
    std::string colouredScreen();
    // Waits until the screen holds `text`.
    bool shows(std::string_view text);
    // Waits for the program to end. Its screen stays readable.
    int wait();

private:
    std::string tmux(Arguments arguments);

    TempDir folder_;
    std::optional<Process> server_;
};

}  // namespace cued::test
