#pragma once

#include "protocol/design_ops.hpp"
#include "tests/support/process.hpp"

namespace cued::test {

// A daemon that captures its output, with a game on stage "game".
struct Studio {
    explicit Studio(Arguments arguments = {});

    Finished cuectl(Arguments arguments) const;
    // Its output. Throws if it fails.
    std::string must(const Arguments& arguments) const;

    std::filesystem::path file(const std::filesystem::path& name) const { return daemon.folder() / name; }
    // A tenth of a second, at half scale: it loops with no seam if `hz` is a multiple of 10.
    void writeTone(const std::filesystem::path& name, double hz) const;
    // Lets this much audio go by.
    void listen(double ms);
    // Stops the daemon, and gives what was last heard.
    Audio ending(double ms);
    // The stage's cue of that name, if it has one.
    std::optional<protocol::CueSummary> cue(std::string_view name);
    // Once the cue has that trim.
    bool trimBecomes(std::string_view name, double gainDb);

    Daemon daemon;
    Connection game;
};

bool has(std::string_view text, std::string_view part);

}  // namespace cued::test
