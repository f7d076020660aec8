#include "tools/cli/input.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include <cerrno>
#include <cstring>

#include "protocol/limits.hpp"
#include "tools/cli/values.hpp"
#include "tools/cli/verb.hpp"

namespace cued::cli {

Input::Input(std::string path)
    : path_{std::move(path)},
      file_{path_ == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                         : open(path_.c_str(), O_RDONLY | O_CLOEXEC)} {
    if (!file_) fail(std::strerror(errno));
}

void Input::fail(std::string_view cause) const {
    throw Failure{Exit::usage,
                  fmt::format("cannot read {}: {}", path_ == "-" ? "standard input" : path_, cause)};
}

std::string Input::readOnce(std::size_t most) {
    std::string bytes(std::min<std::size_t>(most, 65'536), '\0');
    const ssize_t count = TEMP_FAILURE_RETRY(::read(file_.get(), bytes.data(), bytes.size()));
    if (count < 0) fail(std::strerror(errno));
    ended_ = count == 0;
    bytes.resize(static_cast<std::size_t>(count));
    return bytes;
}

std::string Input::read(std::size_t most) {
    std::string bytes;
    while (!ended_ && bytes.size() < most) bytes += readOnce(most - bytes.size());
    return bytes;
}

std::vector<std::string> Input::readLines() {
    constexpr std::string_view byteOrderMark = "\xef\xbb\xbf";
    partLine_ += readOnce(limits::lineBytes);
    if (ended_) partLine_ += '\n';
    const std::size_t whole = partLine_.rfind('\n') + 1;
    std::vector<std::string> lines;
    for (std::string_view line : split(std::string_view{partLine_}.substr(0, whole), '\n')) {
        if (line.starts_with(byteOrderMark)) line.remove_prefix(byteOrderMark.size());
        if (!line.empty() && !line.starts_with("//")) lines.emplace_back(line);
    }
    partLine_.erase(0, whole);
    if (partLine_.size() > limits::lineBytes)
        fail(fmt::format("a line is longer than {} bytes", limits::lineBytes));
    return lines;
}

}  // namespace cued::cli
