#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <vector>

#include "server/dsp/signal.hpp"

namespace cued::mixer {

enum class News : std::uint8_t {
    started,
    stopping,  // the mixer itself has begun to stop the voice
    ended,     // `count`: frames from `frame` until its last sample is out
    suspended,
    resumed,
    beat,  // `count`: which, from 0
    late,
    swapped,
    fadeEnded,
    answered,
    stageGone,
};

// What the audio thread tells the control thread. One that must arrive is a member of the object that it
// is about, so there is no queue to overflow.
struct Notice {
    void* subject = nullptr;  // the control thread's own record of the object
    dsp::Frame frame = 0;     // within the block that it happened in
    Notice* next = nullptr;
    std::uint32_t count = 0;
    News news = News::started;
};

class Notices {
public:
    // Audio thread. `slot` must not be used again.
    void report(Notice& slot, const Notice& notice) noexcept;
    // Audio thread. For news that recurs; dropped if the control thread has stalled for very long.
    void mention(const Notice& notice) noexcept;
    // Audio thread, at the end of a block. True if there was anything to publish.
    bool publish() noexcept;

    // Control thread. Appends all that has been published, oldest first.
    void take(std::deque<Notice>& into);

private:
    static constexpr std::size_t spareCount = 32'768;

    // Audio thread: this block's, newest first.
    Notice* newest_ = nullptr;
    Notice* oldest_ = nullptr;
    std::size_t sparesUsed_ = 0;

    std::vector<Notice> spares_{spareCount};
    std::atomic<Notice*> published_ = nullptr;
    std::atomic<std::size_t> sparesTaken_ = 0;
};

}  // namespace cued::mixer
