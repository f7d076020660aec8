#include "server/daemon/listener.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <systemd/sd-daemon.h>

#include "client-lib/link/connect.hpp"
#include "client-lib/link/socket_path.hpp"
#include "server/daemon/system_error.hpp"

namespace cued::daemon {
namespace {

namespace fs = std::filesystem;

constexpr mode_t ownerOnly = S_IRUSR | S_IWUSR;

[[noreturn]] void throwTaken(const fs::path& socket, pid_t owner) {
    throw std::runtime_error("another daemon (pid " + std::to_string(owner) + ") already has " +
                             socket.string());
}

link::Descriptor activatedSocket() {
    const int count = sd_listen_fds(1);
    if (count <= 0) return {};
    if (count != 1 || sd_is_socket_unix(SD_LISTEN_FDS_START, SOCK_STREAM, 1, nullptr, 0) <= 0) {
        throw std::runtime_error("socket activation must pass one listening Unix stream socket");
    }
    fcntl(SD_LISTEN_FDS_START, F_SETFL, O_NONBLOCK);
    return link::Descriptor{SD_LISTEN_FDS_START};
}

fs::path boundPath(int socket) {
    sockaddr_un address{};
    socklen_t size = sizeof address - 1;
    getsockname(socket, reinterpret_cast<sockaddr*>(&address), &size);
    if (address.sun_path[0] == '\0') throw std::runtime_error("the activated socket must have a path");
    return address.sun_path;
}

void removeStaleSocket(const fs::path& path) {
    const fs::file_status status = fs::symlink_status(path);
    // Also refuses a path that is too long, and a listener that takes no lock, as systemd does not.
    if (fs::is_socket(status) || !fs::exists(status)) {
        if (const auto live = link::connect(path, link::Timeout{1000}))
            throwTaken(path, link::peerOf(live.get()).pid);
        fs::remove(path);
    } else {
        throw std::runtime_error(path.string() + " exists, and is not a socket");
    }
}

link::Descriptor listenOn(const fs::path& path) {
    removeStaleSocket(path);
    sockaddr_un address{.sun_family = AF_UNIX};
    path.native().copy(address.sun_path, sizeof address.sun_path - 1);
    link::Descriptor socket{::socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)};
    // The file is created with the descriptor's mode, so it is never open to others.
    if (!socket || fchmod(socket.get(), ownerOnly) != 0 ||
        bind(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
        listen(socket.get(), SOMAXCONN) != 0) {
        throwCannot("listen on", path);
    }
    return socket;
}

}  // namespace

Listener::Lock::Lock(const fs::path& socket) : path_{socket.native() + ".lock"} {
    link::prepareFolder(socket);
    for (;;) {
        file_ = link::Descriptor{open(path_.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, ownerOnly)};
        if (!file_) throwCannot("open", path_);
        struct flock whole{.l_type = F_WRLCK, .l_whence = SEEK_SET};
        if (fcntl(file_.get(), F_SETLK, &whole) == 0) {
            // The last owner may have removed the file between the open and the lock.
            struct stat status{};
            if (fstat(file_.get(), &status) == 0 && status.st_nlink > 0) return;
        } else if ((errno != EAGAIN && errno != EACCES) || fcntl(file_.get(), F_GETLK, &whole) != 0) {
            throwCannot("lock", path_);
        } else if (whole.l_type != F_UNLCK) {
            throwTaken(socket, whole.l_pid);
        }
    }
}

Listener::Lock::~Lock() {
    unlink(path_.c_str());
}

Listener::Listener(const fs::path& path)
    : socket_{activatedSocket()},
      activated_{socket_},
      path_{activated_ ? boundPath(socket_.get()) : path},
      lock_{std::in_place, path_} {
    if (!activated_) {
        socket_ = listenOn(path_);
    } else if (chmod(path_.c_str(), ownerOnly) != 0) {
        throwCannot("restrict", path_);
    }
}

Listener::~Listener() {
    stopListening();
}

void Listener::stopListening() {
    if (!activated_ && lock_) unlink(path_.c_str());
}

}  // namespace cued::daemon
