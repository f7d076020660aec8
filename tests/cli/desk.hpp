#pragma once

#include <doctest/doctest.h>

#include "tests/support/process.hpp"

namespace cued::test {

Arguments cuectlWith(Arguments arguments);
bool holds(std::string_view text, std::string_view part);
std::vector<std::string> linesOf(const std::string& text);
// 440 Hz, at 0.25.
void writeToneFile(const std::filesystem::path& path, double seconds = 1);

// A daemon, and cuectl in its folder.
struct Desk {
    explicit Desk(DaemonOptions options = {}) : daemon{std::move(options)} {}

    Finished ctl(const Arguments& arguments, std::optional<std::string> input = {});
    // These two throw unless the status is 0.
    std::string must(const Arguments& arguments);
    Line json(Arguments arguments);

    void define(const std::string& cue, const std::string& stage = "default");
    // A connection that is a game on that stage.
    Connection game(const std::string& stage = "default");

    Daemon daemon;
};

// A private home with no daemon, which quits any that a test has started in it.
struct EmptyDesk {
    ~EmptyDesk();
    Finished ctl(const Arguments& arguments);

    TempDir home;
};

}  // namespace cued::test
