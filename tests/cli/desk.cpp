#include "tests/cli/desk.hpp"

#include <sstream>

namespace cued::test {

Arguments cuectlWith(Arguments arguments) {
    arguments.insert(arguments.begin(), cuectlProgram);
    return arguments;
}

bool holds(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

std::vector<std::string> linesOf(const std::string& text) {
    std::vector<std::string> lines;
    std::istringstream stream{text};
    for (std::string line; std::getline(stream, line);) lines.push_back(line);
    return lines;
}

void writeToneFile(const std::filesystem::path& path, double seconds) {
    writeSound(path, {{sine(440, 0.25, static_cast<std::size_t>(seconds * 48000))}});
}

Finished Desk::ctl(const Arguments& arguments, std::optional<std::string> input) {
    Launch launch = daemon.launch();
    launch.input = std::move(input);
    return run(cuectlWith(arguments), launch);
}

std::string Desk::must(const Arguments& arguments) {
    const Finished finished = ctl(arguments);
    if (finished.status != 0) throw std::runtime_error{arguments.front() + " failed: " + finished.err};
    return finished.out;
}

Line Desk::json(Arguments arguments) {
    arguments.emplace_back("--json");
    return Line{must(arguments)};
}

void Desk::define(const std::string& cue, const std::string& stage) {
    Connection connection = game(stage);
    connection.must(R"({"op":"define","cue":)" + protocol::quote(cue) +
                    R"(,"spec":{"freq":440,"durationMs":100}})");
    connection.finishSending();
    while (connection.next()) continue;
}

Connection Desk::game(const std::string& stage) {
    Connection connection = daemon.connect();
    connection.must(R"({"op":"hello","name":"game","stage":)" + protocol::quote(stage) + '}');
    return connection;
}

EmptyDesk::~EmptyDesk() {
    ctl({"quit"});
}

Finished EmptyDesk::ctl(const Arguments& arguments) {
    return run(cuectlWith(arguments), {.home = home.path()});
}

}  // namespace cued::test
