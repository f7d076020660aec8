#include "server/daemon/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <sys/stat.h>
#include <syslog.h>
#include <unistd.h>

#include <algorithm>

namespace cued::daemon {
namespace {

constexpr int burstLines = 30;
constexpr std::chrono::seconds burstWindow{10};

bool writingToJournal() {
    const char* stream = std::getenv("JOURNAL_STREAM");
    struct stat status{};
    return stream != nullptr && fstat(STDERR_FILENO, &status) == 0 &&
           stream == fmt::format("{}:{}", status.st_dev, status.st_ino);
}

// The journal takes each line's priority from its prefix, and adds the time and the program's name itself.
void writeLogLine(int priority, std::string_view text) {
    static const bool journal = writingToJournal();
    static spdlog::logger logger = [] {
        spdlog::logger made{"cued", std::make_shared<spdlog::sinks::stderr_sink_st>()};
        made.set_pattern(journal ? "%v" : "%n: %v");
        return made;
    }();
    std::string line = journal ? fmt::format("<{}>{}", priority, text) : std::string{text};
    std::ranges::replace_if(line, [](unsigned char byte) { return std::iscntrl(byte) != 0; }, '?');
    logger.info(line);
}

void writeLimited(int priority, std::string_view text) {
    static std::chrono::steady_clock::time_point windowEnd;
    static std::int64_t lines = 0;
    if (const auto now = std::chrono::steady_clock::now(); now >= windowEnd) {
        if (lines > burstLines)
            writeLogLine(LOG_WARNING, fmt::format("{} lines were left out", lines - burstLines));
        windowEnd = now + burstWindow;
        lines = 0;
    }
    if (++lines <= burstLines) writeLogLine(priority, text);
}

}  // namespace

void logInfo(std::string_view text) {
    writeLimited(LOG_INFO, text);
}

void logWarning(std::string_view text) {
    writeLimited(LOG_WARNING, text);
}

void logFatal(std::string_view text) {
    writeLogLine(LOG_ERR, text);
}

}  // namespace cued::daemon
