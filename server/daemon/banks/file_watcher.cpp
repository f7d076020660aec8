#include "server/daemon/banks/file_watcher.hpp"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>
#include <unistd.h>

#include <algorithm>
#include <array>

namespace cued::daemon {
namespace {

// Exporters reopen a file to finish its header or add tags.
constexpr std::chrono::milliseconds settleTime{40};
constexpr std::chrono::milliseconds searchPeriod{150};

constexpr std::uint32_t folderGone = IN_MOVE_SELF | IN_DELETE_SELF;
constexpr std::uint32_t watchedEvents =
    IN_CLOSE_WRITE | IN_MOVED_TO | IN_MODIFY | IN_CREATE | IN_ONLYDIR | folderGone;

}  // namespace

FileWatcher::FileWatcher(OnSaved saved, OnFault fault)
    : saved_{std::move(saved)},
      fault_{std::move(fault)},
      inotify_{inotify_init1(IN_NONBLOCK | IN_CLOEXEC)},
      wake_{eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC)},
      thread_{[this] { serve(); }} {}

FileWatcher::~FileWatcher() {
    run([this] { stopping_ = true; });
    thread_.join();
}

void FileWatcher::watch(Path file) {
    run([this, path = std::move(file)] {
        if (files_[path].watches++ == 0) arm(path);
    });
}

void FileWatcher::unwatch(Path file) {
    run([this, path = std::move(file)] {
        if (--files_.at(path).watches > 0) return;
        leave(path, files_.extract(path).mapped().places);
        settling_.erase(path);
        lost_.erase(path);
    });
}

void FileWatcher::run(std::function<void()> job) {
    const std::scoped_lock lock{mutex_};
    jobs_.push_back(std::move(job));
    if (jobs_.size() == 1) eventfd_write(wake_.get(), 1);
}

void FileWatcher::serve() {
    while (!stopping_) {
        std::array<pollfd, 2> sources{{{inotify_.get(), POLLIN}, {wake_.get(), POLLIN}}};
        poll(sources.data(), sources.size(), timeoutMs());
        runJobs();
        readEvents();
        findLost();
        reportSettled();
    }
}

int FileWatcher::timeoutMs() const {
    if (!settling_.empty()) return settleTime.count() / 4;
    return lost_.empty() ? -1 : static_cast<int>(searchPeriod.count());
}

void FileWatcher::runJobs() {
    std::vector<std::function<void()>> due;
    {
        const std::scoped_lock lock{mutex_};
        eventfd_t count = 0;
        eventfd_read(wake_.get(), &count);
        due.swap(jobs_);
    }
    for (const auto& job : due) job();
}

void FileWatcher::readEvents() {
    alignas(inotify_event) std::array<char, 65'536> buffer;
    const ssize_t size = read(inotify_.get(), buffer.data(), buffer.size());
    for (const char* at = buffer.data(); at - buffer.data() < size;) {
        const auto& event = *reinterpret_cast<const inotify_event*>(at);
        take(event);
        at += sizeof event + event.len;
    }
}

void FileWatcher::take(const inotify_event& event) {
    const auto due = Clock::now() + settleTime;
    if ((event.mask & IN_Q_OVERFLOW) != 0) {
        for (const auto& [path, file] : files_) settling_[path] = due;
    } else if ((event.mask & (folderGone | IN_UNMOUNT)) != 0) {
        for (auto each = places_.lower_bound({event.wd, {}});
             each != places_.end() && each->first.first == event.wd; ++each)
            lost_.insert(each->second);
    } else if (event.len > 0) {
        for (auto [each, last] = places_.equal_range({event.wd, event.name}); each != last; ++each) {
            std::error_code error;
            // A new link is whole at once. Any other file is being written until it is closed.
            const bool writing = (event.mask & IN_MODIFY) != 0 ||
                                 ((event.mask & IN_CREATE) != 0 && !is_symlink(each->second, error));
            if (writing) {
                settling_.erase(each->second);
            } else {
                settling_[each->second] = due;
            }
        }
    }
}

void FileWatcher::reportSettled() {
    const auto now = Clock::now();
    std::vector<Path> settled;
    for (const auto& [path, due] : settling_) {
        if (due <= now) settled.push_back(path);
    }
    for (const Path& path : settled) {
        settling_.erase(path);
        arm(path);  // it may now be a link to somewhere else
    }
    if (!settled.empty()) saved_(std::move(settled));
}

void FileWatcher::findLost() {
    const auto now = Clock::now();
    if (lost_.empty() || now < nextSearch_) return;
    nextSearch_ = now + searchPeriod;
    for (const Path& path : std::exchange(lost_, {})) {
        arm(path);
        std::error_code error;
        if (!lost_.contains(path) && exists(path, error)) settling_[path] = now + settleTime;
    }
}

void FileWatcher::arm(const Path& path) {
    std::vector<Path> names{path};
    if (std::error_code error; is_symlink(path, error)) names.push_back(weakly_canonical(path, error));
    std::vector<Place> places;
    for (const Path& name : names) {
        const int folder = inotify_add_watch(inotify_.get(), name.parent_path().c_str(), watchedEvents);
        if (folder >= 0) {
            places_.emplace(places.emplace_back(folder, name.filename()), path);
        } else if (errno == ENOENT || errno == ENOTDIR) {
            lost_.insert(path);
        } else {
            const std::string cause = errno == ENOSPC || errno == EBADF
                                          ? "a limit under fs.inotify is used up"
                                          : std::generic_category().message(errno);
            fault_("changes to " + path.string() + " will not be noticed: " + cause);
        }
    }
    // Only now, so that a folder which stays is never unwatched.
    leave(path, std::exchange(files_.at(path).places, std::move(places)));
}

void FileWatcher::leave(const Path& path, const std::vector<Place>& places) {
    for (const Place& place : places) {
        const auto [first, last] = places_.equal_range(place);
        places_.erase(std::find_if(first, last, [&](const auto& each) { return each.second == path; }));
        const auto other = places_.lower_bound({place.first, {}});
        if (other == places_.end() || other->first.first != place.first)
            inotify_rm_watch(inotify_.get(), place.first);
    }
}

}  // namespace cued::daemon
