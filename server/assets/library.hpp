#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <variant>

#include "server/dsp/sound.hpp"

namespace cued::assets {

// Says why a sound cannot be used. The caller adds which one.
struct LoadError : std::runtime_error {
    using std::runtime_error::runtime_error;
};
// The sound would take the library past its limit.
struct LimitError : LoadError {
    using LoadError::LoadError;
};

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

enum class Pace {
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
