#include "server/assets/stream.hpp"

namespace cued::assets {
namespace {

// A playhead that was told a chunk is there may read it a block later. Rounds are counted only while the
// audio thread is asking, so this many of them outlast that block even if the thread stalls.
constexpr int livePatience = 8;

// With no playhead left to ask, the chunks go after some seconds.
constexpr int idleTendsBeforeSweep = 400;

}  // namespace

Stream::Stream(std::shared_ptr<const std::string> bytes, Converter converter, Pace pace,
               const std::shared_ptr<Budget>& budget)
    : Reel(converter.channels(), converter.frames()),
      bytes_(std::move(bytes)),
      pace_(pace),
      pinnedChunks_(chunksOver({0, neededFrames + chunkFrames() / 2}).end),
      converter_(std::move(converter)),
      charge_(budget, bytesWith(pinnedChunks_)) {
    // A file that was cut short shows it at its end.
    converter_.body({frames() - 1, frames()});
    for (Frame chunk = 0; chunk < pinnedChunks_; ++chunk) decode(chunk);
}

std::size_t Stream::bytesWith(std::size_t chunks) const {
    return bytes_->size() + chunks * dsp::Piece::bytesFor(channels(), framesOf(0));
}

void Stream::decode(Frame chunk) {
    publish(chunk, held_.emplace(chunk, Chunk{converter_.body(framesOf(chunk)), round_}).first->second.piece);
}

void Stream::supply(Frame chunk) {
    if (held_.contains(chunk)) return;
    try {
        decode(chunk);
    } catch (const std::exception& error) {
        const std::scoped_lock lock(reporting_);
        if (!damage_) damage_ = error.what();
        publish(chunk, held_.emplace(chunk, Chunk{{}, round_}).first->second.piece);
    }
    charge_.resize(bytesWith(held_.size()));
}

void Stream::sweep(const std::vector<Frame>& asked, int patience) {
    ++round_;
    for (const Frame chunk : asked) {
        if (const auto found = held_.find(chunk); found != held_.end()) found->second.askedInRound = round_;
    }
    for (auto chunk = held_.lower_bound(pinnedChunks_); chunk != held_.end();) {
        if (round_ - chunk->second.askedInRound <= patience) {
            ++chunk;
            continue;
        }
        withdraw(chunk->first);
        chunk = held_.erase(chunk);
    }
    charge_.resize(bytesWith(held_.size()));
}

bool Stream::tend() {
    const std::scoped_lock lock(decoding_);
    const std::vector<Frame> asked = takeAsked();
    if (asked.empty()) {
        ++idleTends_;
        if (idleTends_ == idleTendsBeforeSweep) sweep(asked, 0);
        return false;
    }
    idleTends_ = 0;
    sweep(asked, livePatience);
    for (const Frame chunk : asked) supply(chunk);
    return true;
}

void Stream::miss(Frame chunk) noexcept {
    if (pace_ == Pace::live) return;
    const std::scoped_lock lock(decoding_);
    // Wait until each playhead has probably had its turn to ask. One that had not only misses again.
    constexpr std::uint64_t asksPerChunk = 4;
    if (askCount() - asksAtSweep_ > asksPerChunk * (held_.size() - pinnedChunks_)) {
        asksAtSweep_ = askCount();
        sweep(takeAsked(), 0);
    }
    supply(chunk);
}

std::optional<std::string> Stream::damage() const {
    const std::scoped_lock lock(reporting_);
    return damage_;
}

}  // namespace cued::assets
