#include "tests/design/studio.hpp"

#include "protocol/replies.hpp"

namespace cued::test {

Studio::Studio(Arguments arguments)
    : daemon{{.arguments = std::move(arguments), .capture = true}}, game{daemon.connect()} {
    game.must(R"({"op":"hello","stage":"game"})");
}

Finished Studio::cuectl(Arguments arguments) const {
    arguments.insert(arguments.begin(), cuectlProgram);
    return run(arguments, daemon.launch());
}

std::string Studio::must(const Arguments& arguments) const {
    const Finished finished = cuectl(arguments);
    if (finished.status != 0) throw std::runtime_error{finished.out + finished.err};
    return finished.out;
}

void Studio::writeTone(const std::filesystem::path& name, double hz) const {
    create_directories(file(name).parent_path());
    writeSound(file(name), {.channels = {sine(hz, 0.5, 4800)}});
}

void Studio::listen(double ms) {
    const auto now = [&] { return game.must(R"({"op":"state"})").as<protocol::State>().clockMs; };
    game.must(R"({"op":"sync"})");
    const double until = now() + ms;
    if (!eventually([&] { return now() >= until; }))
        throw std::runtime_error{"the stage's clock stood still"};
}

Audio Studio::ending(double ms) {
    // The capture may end with a fade.
    constexpr double marginMs = 60;
    listen(ms + 2 * marginMs);
    const Audio all = daemon.captured();
    const double endMs = 1000.0 * static_cast<double>(all.frames()) / all.rate - marginMs;
    return all.between(endMs - ms, endMs);
}

std::optional<protocol::CueSummary> Studio::cue(std::string_view name) {
    const auto list = game.must(R"({"op":"cues"})").as<protocol::CueList>();
    for (const auto& [each, summary] : list.cues) {
        if (each == name) return summary;
    }
    return std::nullopt;
}

bool Studio::trimBecomes(std::string_view name, double gainDb) {
    return eventually([&] {
        const auto summary = cue(name);
        return summary && summary->options.gainDb == gainDb;
    });
}

bool has(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

}  // namespace cued::test
