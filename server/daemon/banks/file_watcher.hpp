#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <thread>
#include <vector>

#include "client-lib/link/descriptor.hpp"

struct inotify_event;

namespace cued::daemon {

// Says when files have been saved: closed after writing, or renamed into place. It watches their folders, so
// a file may be replaced or missing, and so may its folder. Only its own thread touches the disk.
class FileWatcher {
public:
    using Path = std::filesystem::path;

    using OnSaved = std::function<void(std::vector<Path>)>;
    using OnFault = std::function<void(const std::string&)>;

    // Both are called on the watcher's thread. Paths come back as they were given.
    FileWatcher(OnSaved saved, OnFault fault);
    ~FileWatcher();

    // Any thread. Watches are counted, and all three take effect in the order of the calls.
    void watch(Path file);
    void unwatch(Path file);
    void run(std::function<void()> job);

private:
    using Clock = std::chrono::steady_clock;
    // A folder's watch descriptor, and a name in it.
    using Place = std::pair<int, std::string>;

    struct File {
        int watches = 0;
        std::vector<Place> places;  // its own, and its target's if it is a link
    };

    void serve();
    int timeoutMs() const;
    void runJobs();
    void readEvents();
    void take(const inotify_event& event);
    void reportSettled();
    void findLost();

    void arm(const Path& path);
    void leave(const Path& path, const std::vector<Place>& places);

    OnSaved saved_;
    OnFault fault_;
    link::Descriptor inotify_;
    link::Descriptor wake_;

    std::mutex mutex_;
    std::vector<std::function<void()>> jobs_;

    // The watcher's thread only.
    std::map<Path, File> files_;
    std::multimap<Place, Path> places_;
    std::map<Path, Clock::time_point> settling_;
    std::set<Path> lost_;  // their folders are not there
    Clock::time_point nextSearch_;
    bool stopping_ = false;

    std::thread thread_;
};

}  // namespace cued::daemon
