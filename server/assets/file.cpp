#include "server/assets/file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>
#ifdef __x86_64__
#include <xxh_x86dispatch.h>
#endif

#include <cerrno>
#include <system_error>

namespace cued::assets {
namespace {

LoadError systemFailure() {
    return LoadError{std::generic_category().message(errno)};
}

void requireRegular(int result, const struct stat& status) {
    if (result != 0) throw systemFailure();
    if (S_ISDIR(status.st_mode)) throw LoadError("it is a directory");
    if (!S_ISREG(status.st_mode)) throw LoadError("it is not a regular file");
}

struct OpenFile {
    int descriptor;
    ~OpenFile() {
        if (descriptor >= 0) close(descriptor);
    }
};

}  // namespace

std::string readFile(const std::filesystem::path& path, const Budget& budget) {
    if (path.native().find('\0') != std::string::npos) throw LoadError("its name holds a NUL character");
    // Merely opening a device can have an effect, so look first; and again after, as the name may have moved.
    struct stat status{};
    requireRegular(stat(path.c_str(), &status), status);
    const OpenFile file{open(path.c_str(), O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC)};
    if (file.descriptor < 0) throw systemFailure();
    requireRegular(fstat(file.descriptor, &status), status);
    const auto size = static_cast<std::size_t>(status.st_size);
    if (size > budget.maxBytes) throw budget.refusal(size);

    std::string bytes(size, '\0');
    std::size_t done = 0;
    while (done < size) {
        const ssize_t count = read(file.descriptor, bytes.data() + done, size - done);
        if (count == 0) throw LoadError("it was truncated while it was being read");
        if (count < 0 && errno != EINTR) throw systemFailure();
        if (count > 0) done += count;
    }
    return bytes;
}

std::string hashBytes(std::string_view bytes) {
    XXH128_canonical_t hash;
    XXH128_canonicalFromHash(&hash, XXH3_128bits(bytes.data(), bytes.size()));
    constexpr std::string_view digits = "0123456789abcdef";
    std::string text;
    for (const unsigned char byte : hash.digest) {
        text += digits[byte / 16];
        text += digits[byte % 16];
    }
    return text;
}

}  // namespace cued::assets
