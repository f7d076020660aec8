#pragma once

#include <readerwriterqueue/readerwriterqueue.h>

#include <atomic>
#include <future>

#include "server/replay/wav_writer.hpp"

namespace cued::daemon {

// Carries the output from the audio thread to a WAV file.
class Capture {
public:
    Capture(const std::filesystem::path& path, int rate, int channels, int skipFrames);
    ~Capture();

    // Audio thread.
    void add(std::span<const float> interleaved) noexcept;
    // Once nothing more is added. Throws std::runtime_error if the file is not whole.
    void finish();

private:
    void drain();

    replay::WavWriter file_;
    const std::size_t channels_;
    moodycamel::ReaderWriterQueue<float> samples_;
    std::atomic<bool> overflowed_ = false;
    std::atomic<bool> finishing_ = false;
    std::future<void> writer_;
};

}  // namespace cued::daemon
