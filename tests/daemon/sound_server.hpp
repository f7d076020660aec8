#pragma once

#include "tests/support/process.hpp"

namespace cued::test {

// A private PulseAudio server with one sink, paced in real time, and a recording of all that it plays.
class SoundServer {
public:
    explicit SoundServer(int channels = 2);

    // Makes it a process's only ALSA device, under the names "default" and "second".
    Environment environment() const;

    void start();
    void kill();
    void signal(int number) { server_->signal(number); }
    // At 48 kHz, since start().
    Audio heard() const;

private:
    const int channels_;
    TempDir folder_;
    std::optional<Process> server_;
    std::optional<Process> recorder_;
};

}  // namespace cued::test
