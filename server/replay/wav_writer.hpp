#pragma once

#include <cstddef>
#include <filesystem>
#include <span>

struct sf_private_tag;

namespace cued::replay {

// A 32-bit float WAV, which becomes RF64 past 4 GB. The same samples give the same bytes.
// Every call blocks on the disk, and throws std::runtime_error naming the file and the cause.
class WavWriter {
public:
    // The first `skipFrames` are left out: given Engine::latency, that removes the limiter's delay.
    WavWriter(std::filesystem::path path, int rate, int channels, int skipFrames = 0);
    ~WavWriter();
    WavWriter(const WavWriter&) = delete;
    WavWriter& operator=(const WavWriter&) = delete;

    void write(std::span<const float> interleaved);
    // The destructor completes the file too, but cannot say if that failed.
    void close();

private:
    [[noreturn]] void fail(const char* cause) const;

    std::filesystem::path path_;
    std::size_t samplesToSkip_;
    sf_private_tag* file_ = nullptr;
};

}  // namespace cued::replay
