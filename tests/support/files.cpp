#include "tests/support/files.hpp"

#include <sndfile.hh>

#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>

namespace cued::test {

TempDir::TempDir() {
    std::string pattern = std::filesystem::temp_directory_path() / "cued-test-XXXXXX";
    if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot create " + pattern);
    path_ = pattern;
}

TempDir::~TempDir() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
}

void writeText(const std::filesystem::path& path, std::string_view text) {
    std::filesystem::create_directories(path.parent_path());
    if (!(std::ofstream{path, std::ios::binary} << text)) {
        throw std::runtime_error("cannot write " + path.string());
    }
}

std::string readText(const std::filesystem::path& path) {
    const std::ifstream file{path, std::ios::binary};
    if (!file) throw std::runtime_error("cannot read " + path.string());
    std::ostringstream text;
    text << file.rdbuf();
    return text.str();
}

void writeSound(const std::filesystem::path& path, const Audio& audio, int format) {
    std::filesystem::create_directories(path.parent_path());
    const auto channels = audio.channels.size();
    SndfileHandle file{path.c_str(), SFM_WRITE, format != 0 ? format : SF_FORMAT_WAV | SF_FORMAT_FLOAT,
                       static_cast<int>(channels), audio.rate};
    if (file.error() != 0) throw std::runtime_error("cannot write " + path.string());
    // libvorbis overflows its stack when it is given a long sound in one call.
    constexpr std::size_t piece = 4096;
    for (std::size_t first = 0; first < audio.frames(); first += piece) {
        Samples interleaved;
        for (std::size_t frame = first; frame < std::min(first + piece, audio.frames()); ++frame) {
            for (const Samples& channel : audio.channels) interleaved.push_back(channel[frame]);
        }
        file.write(interleaved.data(), std::ssize(interleaved));
    }
}

Audio readSound(const std::filesystem::path& path) {
    SndfileHandle file{path.c_str()};
    if (file.error() != 0) throw std::runtime_error("cannot read " + path.string());
    Samples interleaved(file.frames() * file.channels());
    interleaved.resize(file.read(interleaved.data(), std::ssize(interleaved)));
    Audio audio{.channels = std::vector<Samples>(file.channels()), .rate = file.samplerate()};
    audio.append(interleaved);
    return audio;
}

}  // namespace cued::test
