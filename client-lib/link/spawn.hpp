#pragma once

#include <vector>

#include "client-lib/link/connect.hpp"

// Starting a daemon on demand. Failures are thrown as cued::Error.
namespace cued::link {

// The `cued` beside this executable, at ../server/cued from it, or on PATH.
std::optional<std::filesystem::path> findDaemon();

struct Launch {
    std::filesystem::path socket;
    std::filesystem::path program;       // empty: findDaemon()
    std::vector<std::string> arguments;  // after --socket, such as {"--exit-when-idle", "2000"}
    bool isPrivate = false;              // --private: it ends when the lifeline closes
    Timeout timeout{5000};
};

struct Spawned {
    Descriptor connection;
    Descriptor lifeline;  // of a private daemon
};

// Starts a daemon in a session of its own, as no child of this process and with none of its descriptors,
// and connects. If another daemon wins the socket meanwhile, the connection is to that one. Throws
// `noDaemon` with the daemon's last words if it does not come up.
Spawned spawn(const Launch& launch);

}  // namespace cued::link
