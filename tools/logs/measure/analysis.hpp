#pragma once

#include "server/dsp/kernels.hpp"
#include "server/replay/player.hpp"

namespace cued::logs {

using dsp::Frame;

// One cue of one stage. With no cue, the whole mix.
struct Track {
    std::string stage;
    std::string cue;
    auto operator<=>(const Track&) const = default;
};

// What one cue's voices gave to one block, through their gains and a stereo pan, before filters and reverb.
struct CueBlock {
    // For each frame: the voices' squared samples, summed, so that they cannot cancel.
    dsp::Plane leftPower{};
    dsp::Plane rightPower{};
    std::array<int, dsp::maxBlock> voices{};
    const Track* track = nullptr;
    double stepPower = 0;  // the squared steps between samples, summed over the block and both sides
};

// One block of a render, or less at its end.
struct Slice {
    Frame start = 0;
    int frames = 0;
    int channels = 0;
    std::span<const float> interleaved;
    std::span<const CueBlock> cues;
    // The mix, folded to two sides.
    dsp::Plane left{};
    dsp::Plane right{};
    float limiterGain = 1;
};

class Listener : public replay::Observer {
public:
    virtual void onSlice(const Slice& /*slice*/) {}
};

// Plays a log to listeners, measuring each cue on the way. With no listeners it costs nothing.
replay::Outcome analyse(const std::filesystem::path& log, const replay::Overrides& overrides,
                        std::span<Listener* const> listeners, std::vector<replay::Observer*> observers = {});

double powerToDb(double power);

// A member of a request or an event, as text. Nothing if it has none.
std::optional<std::string> memberOf(protocol::View message, std::string_view name);

}  // namespace cued::logs
