#include "tools/cli/interrupt.hpp"

#include <sys/eventfd.h>

#include <atomic>

namespace cued::cli {
namespace {

constexpr std::array endingSignals{SIGINT, SIGTERM, SIGHUP};
std::atomic<bool> signalled = false;

void noteSignal(int /*signal*/) {
    signalled = true;
    eventfd_write(interruptDescriptor(), 1);
}

void forgetSignal() {
    eventfd_t count = 0;
    eventfd_read(interruptDescriptor(), &count);
    signalled = false;
}

}  // namespace

InterruptScope::InterruptScope() {
    forgetSignal();
    struct sigaction action{};
    action.sa_handler = noteSignal;
    action.sa_flags = static_cast<int>(SA_RESETHAND);
    for (std::size_t i = 0; i < endingSignals.size(); ++i) sigaction(endingSignals[i], &action, &before_[i]);
}

InterruptScope::~InterruptScope() {
    for (std::size_t i = 0; i < endingSignals.size(); ++i) sigaction(endingSignals[i], &before_[i], nullptr);
    forgetSignal();
}

bool interrupted() {
    return signalled;
}

int interruptDescriptor() {
    static const int descriptor = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    return descriptor;
}

}  // namespace cued::cli
