#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <new>
#include <type_traits>

#include "server/mixer/stage.hpp"

namespace cued::mixer {

// A question for the end of a block. The control thread may read the answer once it has the notice.
struct Query {
    virtual ~Query() = default;
    // Audio thread.
    virtual void answer() noexcept = 0;

    Query* next = nullptr;
    Notice notice;
};

// The real-time renderer, and the two lock-free ways between it and the control thread. What it plays depends
// only on the commands and the block in which each was applied.
class Mixer {
public:
    Mixer(int rate, int frames, dsp::Layout layout, std::shared_ptr<const dsp::Head> head, Tap* tap);
    ~Mixer();

    int channels() const { return renderer_.channels(); }
    int latency() const { return renderer_.latency(); }

    // Control thread. `action` will run on the audio thread, after the next commit.
    template <class Action>
    void post(const Action& action) {
        static_assert(std::is_trivially_copyable_v<Action> && sizeof(Action) <= sizeof(Command::action));
        Command command;
        command.run = [](const void* stored) { (*static_cast<const Action*>(stored))(); };
        new (command.action) Action{action};
        push(command);
    }
    // Control thread. All that was posted since the last commit is applied in one block.
    void commit() { committed_.store(posted_, std::memory_order_release); }
    // Control thread. Keeps `garbage` until no command posted so far can touch it.
    void retire(std::shared_ptr<const void> garbage);
    // `collected`: every notice from before this frame has been dealt with.
    void freeRetired(Frame collected);
    void takeNotices(std::deque<Notice>& into) { notices_.take(into); }
    // Any thread.
    Frame rendered() const noexcept { return rendered_.load(std::memory_order_acquire); }

    // Audio thread: no allocation, locks or I/O below this call. True if there are new notices.
    bool render(std::span<float> interleaved) noexcept;

    // For commands.
    const Block& block() const { return block_; }
    void add(Stage& stage);
    void answerNow(Query& query);
    void answerAfterBlock(Query& query);

private:
    struct Command {
        void (*run)(const void*);
        alignas(8) std::byte action[56];
    };
    struct Queue;
    struct Retired {
        std::uint64_t afterCommands;
        std::shared_ptr<const void> garbage;
        Frame afterFrame = -1;  // once those commands have run: their notices are all before this
    };

    void push(const Command& command);

    // Control thread.
    std::uint64_t posted_ = 0;
    std::deque<Retired> retired_;

    // Both.
    std::unique_ptr<Queue> commands_;
    alignas(64) std::atomic<std::uint64_t> committed_ = 0;
    std::atomic<std::uint64_t> finished_ = 0;  // commands whose block is over
    std::atomic<Frame> rendered_ = 0;
    Notices notices_;

    // Audio thread.
    dsp::Renderer renderer_;
    std::unique_ptr<dsp::Scratch> scratch_;
    Block block_;
    std::uint64_t applied_ = 0;
    Stage* stages_ = nullptr;
    Query* queries_ = nullptr;
    Query** queriesEnd_ = &queries_;
};

}  // namespace cued::mixer
