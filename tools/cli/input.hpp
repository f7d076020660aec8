#pragma once

#include <string>
#include <vector>

#include "client-lib/link/descriptor.hpp"

namespace cued::cli {

// A file, a pipe or, for "-", standard input. What cannot be read is a usage Failure.
class Input {
public:
    explicit Input(std::string path);

    int descriptor() const { return file_.get(); }
    // Fewer than `most` bytes only at the end.
    std::string read(std::size_t most);

    // Reads once. Returns the lines that this completed, trimmed, without blank ones and // comments.
    std::vector<std::string> readLines();
    bool ended() const { return ended_; }

private:
    std::string readOnce(std::size_t most);
    [[noreturn]] void fail(std::string_view cause) const;

    std::string path_;
    link::Descriptor file_;
    std::string partLine_;
    bool ended_ = false;
};

}  // namespace cued::cli
