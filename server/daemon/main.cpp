#include <csignal>

#include "server/daemon/daemon.hpp"
#include "server/daemon/log.hpp"

int main(int argc, char** argv) try {
    using namespace cued::daemon;
    // A reader of standard error may go, and a file may reach its size limit: both are errors, not the end.
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);
    const auto parsed = parseOptions(argc, argv);
    if (const int* status = std::get_if<int>(&parsed)) return *status;
    const auto& options = std::get<Options>(parsed);
    prepareSoundLibraries(options.jack);
    return Daemon{options}.run();
} catch (const std::exception& error) {
    cued::daemon::logFatal(error.what());
    return cued::daemon::failedStatus;
}
