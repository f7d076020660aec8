#include "tests/support/terminal.hpp"

#include <stdexcept>

namespace cued::test {

Terminal::Terminal(const Arguments& command, const Launch& launch, int columns, int rows) {
    writeText(folder_ / "config",
              "set -g status off\nset -g remain-on-exit on\nset -g escape-time 0\nset -g default-terminal "
              "screen\n");
    Launch inUtf8 = launch;
    inUtf8.environment.try_emplace("LANG", "C.UTF-8");
    server_.emplace(Arguments{"tmux", "-D", "-u", "-S", folder_ / "tmux", "-f", folder_ / "config"}, inUtf8);
    if (!eventually([&] { return listening(folder_ / "tmux"); }))
        throw std::runtime_error{"tmux did not start: " + server_->err()};

    const auto directory = !launch.directory.empty() ? launch.directory
                           : !launch.home.empty()    ? launch.home
                                                     : folder_.path();
    // The shell notes the status, since tmux can miss the end of its child.
    const std::string noting = R"(trap : INT; "$@"; echo $? >"$0.new"; mv "$0.new" "$0")";
    Arguments start{
        "new-session", "-d", "-x",   std::to_string(columns), "-y", std::to_string(rows), "-c", directory,
        "sh",          "-c", noting, folder_ / "status"};
    start.insert(start.end(), command.begin(), command.end());
    tmux(start);
}

std::string Terminal::tmux(Arguments arguments) {
    arguments.insert(arguments.begin(), {"tmux", "-N", "-u", "-S", folder_ / "tmux"});
    const Finished client = run(arguments);
    if (client.status != 0) throw std::runtime_error{"tmux: " + client.err};
    return client.out;
}

void Terminal::type(const std::string& text) {
    tmux({"send-keys", "-l", "--", text});
}

void Terminal::press(const std::string& key) {
    tmux({"send-keys", key});
}

void Terminal::enter(const std::string& line) {
    type(line + '\r');
}

void Terminal::resize(int columns, int rows) {
    tmux({"resize-window", "-x", std::to_string(columns), "-y", std::to_string(rows)});
}

std::string Terminal::screen() {
    return tmux({"capture-pane", "-p"});
}

std::string Terminal::colouredScreen() {
    return tmux({"capture-pane", "-p", "-e"});
}

bool Terminal::shows(std::string_view text) {
    return eventually([&] { return screen().find(text) != std::string::npos; });
}

int Terminal::wait() {
    if (!eventually([&] { return std::filesystem::exists(folder_ / "status"); })) {
        throw std::runtime_error{"the program is still running:\n" + screen()};
    }
    return std::stoi(readText(folder_ / "status"));
}

}  // namespace cued::test
