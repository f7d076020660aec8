#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "server/assets/budget.hpp"
#include "server/assets/converter.hpp"
#include "server/assets/library.hpp"

namespace cued::assets {

// A sound that stays encoded, and is decoded a chunk at a time around its playheads.
class Stream : public dsp::Reel {
public:
    // `converter` reads `bytes`. Decodes the start, and keeps it. Throws LoadError.
    Stream(std::shared_ptr<const std::string> bytes, Converter converter, Pace pace,
           const std::shared_ptr<Budget>& budget);

    // At a live pace, every few milliseconds: decodes what playheads have asked for, and drops what they
    // have left behind. Tells whether any has asked.
    bool tend();

    std::optional<std::string> damage() const;

private:
    struct Chunk {
        dsp::Piece piece;
        std::int64_t askedInRound;
    };

    void miss(Frame chunk) noexcept override;
    void decode(Frame chunk);
    void supply(Frame chunk);
    // Begins a round, in which `asked` are wanted, and drops the chunks unwanted for more than `patience`.
    void sweep(const std::vector<Frame>& asked, int patience);
    std::size_t bytesWith(std::size_t chunks) const;

    std::shared_ptr<const std::string> bytes_;
    Pace pace_;
    Frame pinnedChunks_;

    std::mutex decoding_;
    Converter converter_;
    Charge charge_;
    std::map<Frame, Chunk> held_;
    std::int64_t round_ = 0;
    std::int64_t idleTends_ = 0;
    std::uint64_t asksAtSweep_ = 0;

    mutable std::mutex reporting_;
    std::optional<std::string> damage_;
};

}  // namespace cued::assets
