#include "tests/replay/logs.hpp"

#include <sstream>

namespace cued::test {

void Workshop::write(const std::filesystem::path& name, std::string_view text) const {
    std::filesystem::create_directories((folder_ / name).parent_path());
    writeText(folder_ / name, text);
}

Finished Workshop::cuectl(Arguments arguments) const {
    arguments.insert(arguments.begin(), cuectlProgram);
    return run(arguments, {.home = folder_.path()});
}

Audio Workshop::render(std::string_view log, Arguments flags) const {
    flags.insert(flags.end(), {"--wav", "out.wav", "--events", "events.jsonl"});
    const Finished finished = replay(log, std::move(flags));
    REQUIRE_STATUS(finished, 0);
    return readSound(folder_ / "out.wav");
}

Finished Workshop::replay(std::string_view log, Arguments flags) const {
    write("log.jsonl", log);
    flags.insert(flags.begin(), {"replay", "log.jsonl"});
    return cuectl(std::move(flags));
}

Finished Workshop::test(std::string_view log, Arguments flags) const {
    write("log.jsonl", log);
    flags.insert(flags.begin(), {"test", "log.jsonl"});
    return cuectl(std::move(flags));
}

Finished cuectlFor(const Daemon& daemon, Arguments arguments) {
    arguments.insert(arguments.begin(), cuectlProgram);
    return run(arguments, daemon.launch());
}

std::vector<Line> linesOf(const std::string& text) {
    std::vector<Line> lines;
    std::istringstream stream{text};
    for (std::string line; std::getline(stream, line);) lines.emplace_back(line);
    return lines;
}

std::vector<Line> eventsNamed(const std::string& text, std::string_view name) {
    auto lines = linesOf(text);
    std::erase_if(lines, [&](const Line& line) { return line.event() != name; });
    return lines;
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
    REQUIRE_MESSAGE(text.find(from) != std::string::npos, text);
    for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
        text.replace(at, from.size(), to);
    return text;
}

}  // namespace cued::test
