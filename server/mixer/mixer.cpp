#include "server/mixer/mixer.hpp"

#include <readerwriterqueue/readerwriterqueue.h>
#ifdef __SSE__
#include <xmmintrin.h>
#endif

namespace cued::mixer {
namespace {

// A filter's tail would otherwise decay into numbers that cost a hundred times as much.
class DenormalsOff {
public:
#ifdef __SSE__
    DenormalsOff() { _mm_setcsr(saved_ | flushToZero | denormalsAreZero); }
    ~DenormalsOff() { _mm_setcsr(saved_); }

private:
    static constexpr unsigned flushToZero = 0x8000;
    static constexpr unsigned denormalsAreZero = 0x40;
    unsigned saved_ = _mm_getcsr();
#endif
};

}  // namespace

// It grows on the control thread's side, and the audio thread's side never frees.
struct Mixer::Queue : moodycamel::ReaderWriterQueue<Command> {
    Queue() : ReaderWriterQueue{1023} {}
};

Mixer::Mixer(int rate, int frames, dsp::Layout layout, std::shared_ptr<const dsp::Head> head, Tap* tap)
    : commands_{std::make_unique<Queue>()},
      renderer_{rate, frames, layout, std::move(head)},
      scratch_{std::make_unique<dsp::Scratch>()},
      block_{.frames = frames,
             .rate = rate,
             .smoothFrames = rate * 15 / 1000,
             .quickestFrames = rate * 2 / 1000,
             .renderer = renderer_,
             .scratch = *scratch_,
             .notices = notices_,
             .tap = tap} {}

Mixer::~Mixer() = default;

void Mixer::push(const Command& command) {
    if (!commands_->enqueue(command)) throw std::bad_alloc{};
    ++posted_;
}

void Mixer::retire(std::shared_ptr<const void> garbage) {
    retired_.push_back({posted_, std::move(garbage)});
}

void Mixer::freeRetired(Frame collected) {
    const std::uint64_t finished = finished_.load(std::memory_order_acquire);
    const Frame now = rendered();
    for (Retired& each : retired_) {
        if (each.afterCommands > finished) break;
        if (each.afterFrame < 0) each.afterFrame = now;
    }
    while (!retired_.empty() && retired_.front().afterFrame >= 0 && retired_.front().afterFrame <= collected)
        retired_.pop_front();
}

void Mixer::add(Stage& stage) {
    Stage** link = &stages_;
    while (*link != nullptr) link = &(*link)->next;
    *link = &stage;
}

void Mixer::answerNow(Query& query) {
    query.answer();
    notices_.report(query.notice, {.subject = &query, .frame = block_.start, .news = News::answered});
}

void Mixer::answerAfterBlock(Query& query) {
    *std::exchange(queriesEnd_, &query.next) = &query;
}

bool Mixer::render(std::span<float> interleaved) noexcept {
    [[maybe_unused]] const DenormalsOff denormalsOff;
    renderer_.begin();
    for (const std::uint64_t due = committed_.load(std::memory_order_acquire); applied_ < due; ++applied_) {
        Command command;
        if (commands_->try_dequeue(command)) command.run(command.action);
    }
    for (Stage** link = &stages_; *link != nullptr;) {
        if ((*link)->render()) {
            link = &(*link)->next;
        } else {
            *link = (*link)->next;
        }
    }
    const float limiterGain = renderer_.finish(interleaved);
    if (block_.tap != nullptr) block_.tap->endBlock(limiterGain);

    for (Query* query = std::exchange(queries_, nullptr); query != nullptr; query = query->next)
        answerNow(*query);
    queriesEnd_ = &queries_;

    block_.start = block_.end();
    const bool news = notices_.publish();
    rendered_.store(block_.start, std::memory_order_release);
    finished_.store(applied_, std::memory_order_release);
    return news;
}

}  // namespace cued::mixer
