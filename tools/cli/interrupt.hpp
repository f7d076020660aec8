#pragma once

#include <signal.h>

#include <array>

namespace cued::cli {

// While one lives, SIGINT, SIGTERM and SIGHUP break a wait and set interrupted(), so that a verb can end
// tidily. A second signal ends the process.
class InterruptScope {
public:
    InterruptScope();
    ~InterruptScope();
    InterruptScope(const InterruptScope&) = delete;
    InterruptScope& operator=(const InterruptScope&) = delete;

private:
    std::array<struct sigaction, 3> before_{};
};

bool interrupted();
// Readable while interrupted() is true, so that a poll() cannot miss a signal that came just before it.
int interruptDescriptor();

}  // namespace cued::cli
