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
    // As `pactl` describes them.
    std::string streams() const;
    // Gives it one more name.
    void plugIn(const std::string& name) const;

private:
    const int channels_;
    TempDir folder_;
    std::optional<Process> server_;
    std::optional<Process> recorder_;
};

// With a long buffer, so that a busy machine does not break the sound.
DaemonOptions through(const SoundServer& server, Arguments arguments = {});
// A game on its stage, once the output has opened.
Connection withOutput(const Daemon& daemon);
// The next stretch that the server plays, once it plays anything.
Audio nextHeard(const SoundServer& server, double ms);

}  // namespace cued::test
