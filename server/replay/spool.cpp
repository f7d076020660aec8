#include "server/replay/spool.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <system_error>

#include "protocol/json.hpp"

namespace cued::replay {
namespace {

std::string cannotWrite(const std::filesystem::path& path) {
    return "cannot write " + protocol::quote(path.string());
}

int createFile(const std::filesystem::path& path) {
    // Without O_NONBLOCK, opening a pipe that nobody reads would never return.
    const int file = ::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NONBLOCK, 0666);
    if (file < 0) {
        const std::error_code cause{errno, std::generic_category()};
        throw std::system_error{cause, cannotWrite(path)};
    }
    ::fcntl(file, F_SETFL, 0);
    return file;
}

void writeWhole(int file, std::string_view text) {
    while (!text.empty()) {
        const auto written = ::write(file, text.data(), text.size());
        if (written >= 0) {
            text.remove_prefix(static_cast<std::size_t>(written));
        } else if (errno != EINTR) {
            throw std::system_error{errno, std::generic_category()};
        }
    }
}

}  // namespace

Spool::Spool(const std::filesystem::path& path, std::function<std::string()> opening, OnEnd onEnd)
    : file_{createFile(path)} {
    thread_ = std::thread{[this, path, opening = std::move(opening), onEnd = std::move(onEnd)] {
        std::optional<std::string> fault;
        try {
            drain(opening());
        } catch (const std::exception& cause) {
            fault = cannotWrite(path) + ": " + cause.what();
            close();
        }
        if (::close(file_) != 0 && !fault) {
            const std::error_code cause{errno, std::generic_category()};
            fault = cannotWrite(path) + ": " + cause.message();
        }
        if (onEnd) onEnd(fault);
    }};
}

Spool::~Spool() {
    close();
    thread_.join();
}

void Spool::append(std::string_view text) {
    const std::lock_guard lock{mutex_};
    if (closed_) return;
    if (waiting_.size() > maxWaitingBytes) {
        overflowed_ = closed_ = true;
    } else {
        waiting_ += text;
    }
    changed_.notify_one();
}

void Spool::close() {
    const std::lock_guard lock{mutex_};
    closed_ = true;
    changed_.notify_one();
}

void Spool::drain(std::string text) {
    while (!text.empty()) {
        writeWhole(file_, text);
        text.clear();
        std::unique_lock lock{mutex_};
        changed_.wait(lock, [&] { return closed_ || !waiting_.empty(); });
        text.swap(waiting_);
    }
    if (overflowed_) throw std::runtime_error{"the disk is not keeping up"};
}

}  // namespace cued::replay
