#pragma once

#include "protocol/json.hpp"
#include "server/replay/format.hpp"
#include "server/replay/text_lines.hpp"

namespace cued::replay {

// A line that cannot be read, or whose time is wrong, holds an Invalid and the time of the line before.
struct Line {
    std::size_t number = 0;
    Frame frame = 0;
    Frame seen = 0;
    ClientId client = 0;
    protocol::Request request;

    template <class T>
    const T* as() const {
        return request.body.as<T>();
    }
};

// Reads a log once, from front to back, in constant memory.
// Throws std::runtime_error, naming the file, when it cannot be read at all.
class Reader {
public:
    // Frames come out at `rate`, by default the header's.
    explicit Reader(std::filesystem::path log, std::optional<int> rate = {});

    const Header& header() const { return header_; }
    // 0 if the log has none.
    std::size_t headerLine() const { return headerLine_; }
    int rate() const { return rate_; }
    Frame framesIn(double ms) const;
    double msAt(Frame frame) const { return static_cast<double>(frame) * 1000 / rate_; }

    std::optional<Line> next();
    double shareRead() const { return lines_.shareRead(); }

private:
    bool readHeader(std::string_view text);
    Line readLine(protocol::Json json);
    Line refusedLine(std::string_view op, const Error& error) const;
    std::optional<Frame> timeOf(protocol::Json json) const;
    Frame atOutputRate(double frame) const;

    TextLines lines_;
    std::optional<std::string_view> firstText_;  // read in search of a header
    protocol::Document document_;

    Header header_;
    std::size_t headerLine_ = 0;
    bool hasOwnRate_ = false;
    int rate_ = 0;
    Frame frame_ = 0;
};

}  // namespace cued::replay
