#pragma once

#include <cued/client.hpp>

#include "client-lib/link/spawn.hpp"
#include "protocol/requests.hpp"

namespace cued::detail {

// The first request of every connection, with the defaults filled in. Throws for a bad option.
protocol::Hello helloFor(const ClientOptions& options);

// Whether a daemon of this release lacks something that this library uses.
bool isTooOld(std::string_view daemonVersion);

// Reaches the daemon that the options ask for, starting it if it may. A private one ends with the Dialer.
class Dialer {
public:
    explicit Dialer(const ClientOptions& options);
    Dialer(const Dialer&) = delete;
    Dialer& operator=(const Dialer&) = delete;
    ~Dialer();

    // Throws.
    link::Descriptor dial();
    // False if the options forbid it, or it is private already.
    bool turnPrivate();

private:
    void makePrivate();

    DaemonUse use_;
    link::Launch launch_;
    link::Descriptor lifeline_;
    link::Descriptor process_;
};

}  // namespace cued::detail
