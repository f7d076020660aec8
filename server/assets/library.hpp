#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <variant>

#include "server/assets/error.hpp"
#include "server/dsp/sound.hpp"

namespace cued::assets {

// A sound file's bytes, or interleaved 32-bit floats when `rate` and `channels` are not 0.
struct Memory {
    std::shared_ptr<const std::string> bytes;
    int rate = 0;
    int channels = 0;
};

struct Recipe {
    std::variant<std::filesystem::path, Memory> from;
    std::optional<double> loopStartMs;  // these two override the file's own loop points
    std::optional<double> loopEndMs;
    std::optional<bool> stream;  // unset: long sounds stream
};

struct Asset {
    std::shared_ptr<const dsp::Sound> sound;
    std::string hash;  // of the encoded bytes, in hexadecimal
};

enum class Pace : std::uint8_t {
    live,     // a thread of the library's own keeps streams decoded ahead
    offline,  // Playhead::request decodes on the spot, and always succeeds
};

// Decodes sounds at one output rate. The same bytes with the same recipe give the same Sound, held once,
// for as long as anyone holds it. It must outlive its sounds' use. Safe from any thread but the audio thread.
class Library {
public:
    Library(int rate, Pace pace, std::size_t maxBytes);
    ~Library();

    // Blocks while it reads and decodes. Throws LoadError.
    Asset load(const Recipe& recipe);
    std::size_t bytesHeld() const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

// Why a stream stopped short, once it has met damage; its playheads are finished from that point.
std::optional<std::string> damage(const dsp::Sound& sound);

// The hash that Library::load would give. Throws LoadError.
std::string hashFile(const std::filesystem::path& path);

}  // namespace cued::assets
