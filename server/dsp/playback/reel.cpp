#include "server/dsp/playback/reel.hpp"

#include <bit>
#include <thread>

namespace cued::dsp {
namespace {

constexpr int chunksPerWord = 64;

// A chunk is at most 256 KiB, however many channels it has.
int chunkBitsFor(int channels) {
    if (channels <= 2) return 15;
    return channels <= 4 ? 14 : 13;
}

}  // namespace

Reel::Reel(int channels, Frame frames)
    : channels_(channels),
      frames_(frames),
      chunkBits_(chunkBitsFor(channels)),
      chunks_(chunksOver({0, frames}).end),
      asked_(chunks_.size() / chunksPerWord + 1) {}

Range Reel::chunksOver(Range range) const noexcept {
    const Range inside = range.within({0, frames_});
    if (inside.empty()) return {};
    return {inside.first >> chunkBits_, ((inside.end - 1) >> chunkBits_) + 1};
}

Range Reel::framesOf(Frame chunk) const noexcept {
    return Range{chunk << chunkBits_, (chunk + 1) << chunkBits_}.within({0, frames_});
}

void Reel::ask(Range range) noexcept {
    askCount_.store(askCount() + 1, std::memory_order_relaxed);
    const Range chunks = chunksOver(range);
    for (Frame chunk = chunks.first; chunk < chunks.end; ++chunk) {
        auto& word = asked_[chunk / chunksPerWord];
        const std::uint64_t bit = std::uint64_t{1} << (chunk % chunksPerWord);
        if ((word.load(std::memory_order_relaxed) & bit) == 0) word.fetch_or(bit, std::memory_order_relaxed);
    }
}

Reel::Supply Reel::check(Range range) noexcept {
    Supply supply = Supply::ready;
    const Range chunks = chunksOver(range);
    for (Frame chunk = chunks.first; chunk < chunks.end; ++chunk) {
        if (chunks_[chunk] == nullptr) miss(chunk);
        ++readers_;
        const Piece* piece = chunks_[chunk];
        if (piece == nullptr) {
            supply = Supply::late;
        } else if (piece->range().empty()) {
            supply = std::max(supply, Supply::damaged);
        }
        --readers_;
    }
    return supply;
}

void Reel::copy(int channel, Range range, float* out, Frame outFirst) noexcept {
    const Range chunks = chunksOver(range);
    for (Frame chunk = chunks.first; chunk < chunks.end; ++chunk) {
        if (chunks_[chunk] == nullptr) miss(chunk);
        ++readers_;
        if (const Piece* piece = chunks_[chunk]) piece->copy(channel, range, out, outFirst);
        --readers_;
    }
}

void Reel::publish(Frame chunk, const Piece& piece) noexcept {
    chunks_[chunk] = &piece;
}

void Reel::withdraw(Frame chunk) noexcept {
    chunks_[chunk] = nullptr;
    // A reader counts itself in before it loads the pointer, so one that comes later finds null.
    while (readers_ != 0) std::this_thread::yield();
}

std::vector<Frame> Reel::takeAsked() {
    std::vector<Frame> chunks;
    for (Frame word = 0; word < std::ssize(asked_); ++word) {
        if (asked_[word].load(std::memory_order_relaxed) == 0) continue;
        for (auto bits = asked_[word].exchange(0, std::memory_order_relaxed); bits != 0; bits &= bits - 1) {
            chunks.push_back(word * chunksPerWord + std::countr_zero(bits));
        }
    }
    return chunks;
}

}  // namespace cued::dsp
