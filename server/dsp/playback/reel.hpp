#pragma once

#include <atomic>
#include <cstdint>
#include <vector>

#include "server/dsp/playback/piece.hpp"

namespace cued::dsp {

// A stream's decoded chunks, as the audio thread meets them. A subclass supplies and withdraws them.
class Reel {
public:
    // In order of precedence, for a range of several chunks.
    enum class Supply : std::uint8_t { ready, damaged, late };

    // A playhead needs this much ahead of it to read two blocks at any speed.
    static constexpr Frame neededFrames = 2 * maxBlock * static_cast<int>(maxSpeed) + readReach;

    Reel(int channels, Frame frames);
    virtual ~Reel() = default;

    int channels() const noexcept { return channels_; }
    Frame frames() const noexcept { return frames_; }
    Frame chunkFrames() const noexcept { return Frame{1} << chunkBits_; }

    // Audio thread. Ranges may reach outside the sound.
    void ask(Range range) noexcept;
    Supply check(Range range) noexcept;
    // As Piece::copy. Missing chunks are left out.
    void copy(int channel, Range range, float* out, Frame outFirst) noexcept;

protected:
    // A range of chunk numbers.
    Range chunksOver(Range range) const noexcept;
    Range framesOf(Frame chunk) const noexcept;

    // An empty piece stands for damage. The piece must live until it is withdrawn.
    void publish(Frame chunk, const Piece& piece) noexcept;
    // Returns once no reader can be using the chunk.
    void withdraw(Frame chunk) noexcept;
    // The chunks asked for since the last call, in order.
    std::vector<Frame> takeAsked();
    std::uint64_t askCount() const noexcept { return askCount_.load(std::memory_order_relaxed); }

private:
    // Called on the reading thread for a chunk that is not there.
    virtual void miss(Frame chunk) noexcept = 0;

    int channels_;
    Frame frames_;
    int chunkBits_;
    std::vector<std::atomic<const Piece*>> chunks_;
    std::vector<std::atomic<std::uint64_t>> asked_;  // a bit for each chunk
    std::atomic<std::uint64_t> askCount_ = 0;
    std::atomic<int> readers_ = 0;
};

}  // namespace cued::dsp
