#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <string_view>
#include <utility>

namespace cued::detail {

// Numbers a client's calls, from 1.
using Sequence = std::uint64_t;

// Names that travel in the ring behind their record, so that queueing them allocates nothing.
struct Names {
    std::string_view cue;
    std::string_view channel;
};

// Carries records of any type from the game's threads to the library's, where each goes to Sink::take. It is
// a circle of blocks, which gains one only when the writer catches up with the reader.
template <class Sink>
class Ring {
    struct Block;

public:
    struct Mark {
        Block* block = nullptr;
        std::size_t offset = 0;
        Sequence sequence = 0;
    };

    Ring() : written_{new Block}, published_{written_}, read_{written_}, oldest_{written_.block} {
        while (blocks_ < restingBlocks) grow();
    }
    Ring(const Ring&) = delete;
    Ring& operator=(const Ring&) = delete;
    ~Ring() {
        visit(written_, nullptr);
        for (Block* block = oldest_; blocks_-- > 0;) delete std::exchange(block, block->next);
    }

    // All but drain() need the session's lock.
    template <class Record>
    void push(Record&& record, Names names = {}) {
        using Stored = std::remove_cvref_t<Record>;
        static_assert(alignof(Stored) <= alignof(Header));
        const std::size_t size = sizeof(Header) + sizeof(Stored) + names.cue.size() + names.channel.size();
        std::byte* slot = claim(size);
        new (slot) Header{&deliver<Stored>, static_cast<std::uint32_t>(rounded(size)),
                          static_cast<std::uint16_t>(names.cue.size()),
                          static_cast<std::uint16_t>(names.channel.size())};
        new (slot + sizeof(Header)) Stored(std::forward<Record>(record));
        auto* text = reinterpret_cast<char*>(slot + sizeof(Header) + sizeof(Stored));
        names.cue.copy(text, names.cue.size());
        names.channel.copy(text + names.cue.size(), names.channel.size());
    }

    Sequence next() const { return written_.sequence + 1; }
    bool flooded() const { return blocksInUse_ > floodBlocks; }
    void publish() { published_ = written_; }
    Mark published() const { return published_; }

    // Reader. Takes everything up to a mark that published() gave.
    void drain(const Mark& until, Sink& sink) { visit(until, &sink); }
    // Reader. Gives the writer the blocks that drain() has finished with.
    void recycle() {
        for (; oldest_ != read_.block; --blocksInUse_) oldest_ = oldest_->next;
        if (blocks_ <= blocksInUse_ + spareBlocks) return;
        delete std::exchange(written_.block->next, written_.block->next->next);
        --blocks_;
    }

private:
    static constexpr std::size_t blockBytes = 65'536;
    static constexpr std::size_t restingBlocks = 16;
    static constexpr std::size_t spareBlocks = 64;
    static constexpr std::size_t floodBlocks = 512;

    struct Header {
        void (*deliver)(Header&, Sequence, Sink*);
        std::uint32_t size;
        std::uint16_t cueBytes;
        std::uint16_t channelBytes;
    };
    struct Block {
        alignas(Header) std::array<std::byte, blockBytes> bytes;
        std::size_t used = 0;  // set as the writer leaves it
        Block* next = this;
    };

    static constexpr std::size_t rounded(std::size_t size) {
        return (size + alignof(Header) - 1) / alignof(Header) * alignof(Header);
    }

    template <class Stored>
    static void deliver(Header& header, Sequence sequence, Sink* sink) {
        auto* record = std::launder(reinterpret_cast<Stored*>(&header + 1));
        const auto* text = reinterpret_cast<const char*>(record + 1);
        const Names names{{text, header.cueBytes}, {text + header.cueBytes, header.channelBytes}};
        if (sink != nullptr) sink->take(sequence, std::move(*record), names);
        std::destroy_at(record);
    }

    std::byte* claim(std::size_t size) {
        if (written_.offset + size > blockBytes) leaveBlock();
        ++written_.sequence;
        return written_.block->bytes.data() + std::exchange(written_.offset, written_.offset + rounded(size));
    }

    void leaveBlock() {
        if (written_.block->next == oldest_) grow();
        written_.block->used = std::exchange(written_.offset, 0);
        written_.block = written_.block->next;
        ++blocksInUse_;
    }

    void grow() {
        auto* added = new Block;
        added->next = std::exchange(written_.block->next, added);
        ++blocks_;
    }

    void visit(const Mark& until, Sink* sink) {
        while (read_.sequence < until.sequence) {
            if (read_.block != until.block && read_.offset == read_.block->used) {
                read_ = {read_.block->next, 0, read_.sequence};
            }
            auto& header = *std::launder(reinterpret_cast<Header*>(read_.block->bytes.data() + read_.offset));
            read_.offset += header.size;
            header.deliver(header, ++read_.sequence, sink);
        }
    }

    Mark written_;
    Mark published_;
    // On a cache line of its own, as the other thread writes it.
    alignas(64) Mark read_;
    alignas(64) Block* oldest_;
    std::size_t blocks_ = 1;
    std::size_t blocksInUse_ = 1;
};

}  // namespace cued::detail
