#pragma once

#include <condition_variable>
#include <filesystem>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

namespace cued::replay {

// Appends text to a file from a thread of its own, so that a slow or full disk holds no one up.
class Spool {
public:
    static constexpr std::size_t maxWaitingBytes = std::size_t{256} << 20;
    // Called once, on the spool's thread, when the file is closed: with the cause, if it was cut short.
    using OnEnd = std::function<void(const std::optional<std::string>& fault)>;

    // `opening` makes the file's first text, on the spool's thread. Throws std::system_error.
    Spool(const std::filesystem::path& path, std::function<std::string()> opening, OnEnd onEnd);
    // Waits until all is written.
    ~Spool();

    // Does nothing after close(), or a fault.
    void append(std::string_view text);
    void close();

private:
    void drain(std::string text);

    int file_;

    std::mutex mutex_;
    std::condition_variable changed_;
    std::string waiting_;
    bool closed_ = false;
    bool overflowed_ = false;

    std::thread thread_;
};

}  // namespace cued::replay
