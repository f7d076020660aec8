#include "server/daemon/earlier_files.hpp"

#include <fstream>

#include "protocol/json.hpp"
#include "server/daemon/log.hpp"
#include "server/replay/paths.hpp"

namespace cued::daemon {
namespace {

std::string firstBytesOf(const std::filesystem::path& file) {
    std::string bytes(16, '\0');
    std::ifstream{file, std::ios::binary}.read(bytes.data(), std::ssize(bytes));
    return bytes;
}

void keepEarlier(const std::filesystem::path& path, bool ownKind, const char* kind) {
    if (!ownKind) {
        throw std::runtime_error("will not overwrite " + protocol::quote(path.native()) + ", which is not " +
                                 kind + " that cued wrote");
    }
    const std::filesystem::path file = std::filesystem::canonical(path);
    std::filesystem::path kept = file;
    for (int number = 1; exists(symlink_status(kept)); ++number) {
        kept.replace_filename(file.stem().native() + '.' + std::to_string(number) +
                              file.extension().native());
    }
    std::filesystem::rename(file, kept);
    logInfo("the earlier " + protocol::quote(path.native()) + " is now " + protocol::quote(kept.native()));
}

}  // namespace

void makeRoomForCapture(const std::filesystem::path& path) {
    if (!replay::holdsData(path)) return;
    // A capture is RF64, or a WAV that has kept the room to become one.
    const std::string start = firstBytesOf(path);
    keepEarlier(path, start.ends_with("WAVEds64") || start.ends_with("WAVEJUNK"), "a capture");
}

void makeRoomForRecording(const std::filesystem::path& path) {
    if (replay::holdsData(path)) keepEarlier(path, firstBytesOf(path).starts_with(R"({"log":)"), "a log");
}

}  // namespace cued::daemon
