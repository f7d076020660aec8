#pragma once

#include "server/engine/engine.hpp"
#include "server/replay/refusals.hpp"

namespace cued::replay {

// Each takes the place of the log's own.
struct Overrides {
    std::optional<int> rate;
    std::optional<int> block;
    std::optional<std::uint64_t> seed;
    std::optional<dsp::Layout> speakers;
    std::optional<std::filesystem::path> hrtf;
    std::optional<std::filesystem::path> assetRoot;  // instead of the log's folder
};

struct Format {
    int rate = 0;
    int block = 0;
    int channels = 0;

    double msAt(Frame frame) const { return static_cast<double>(frame) * 1000 / rate; }
};

// Follows a render. Any of these may throw, which ends it.
class Observer {
public:
    virtual ~Observer() = default;

    virtual void onStart(const Format& /*format*/) {}
    // Without the limiter's delay. A whole block each time but the last.
    virtual void onSound(Frame /*start*/, std::span<const float> /*interleaved*/) {}
    virtual void onEvent(Frame /*frame*/, std::string_view /*stage*/, protocol::View /*event*/) {}
    // `reply` is the line that the client would get.
    virtual void onRefusal(const Problem& /*refusal*/, std::string_view /*reply*/) {}
    // Each time that the log asks for a sound or a bank, whether or not it is there.
    virtual void onFile(const std::filesystem::path& /*file*/) {}
    // The SOFA file, if the render uses one.
    virtual void onHead(const std::filesystem::path& /*file*/) {}
    // After each block, which is a little ahead of onSound.
    virtual void onBlock(const engine::Engine& /*engine*/, double /*shareOfLog*/) {}
    virtual void onEnd(const engine::Engine& /*engine*/) {}
};

struct Outcome {
    Format format;
    Frame frames = 0;
    std::vector<Problem> refusals;  // but for those that the recording shows too
    std::vector<Problem> changedAssets;
    std::vector<Problem> notes;  // worth saying, and no fault
    bool cutOff = false;         // a recording with no end, as the last note says
};

// Renders a log with the daemon's engine, as fast as it can and in constant memory.
// Throws std::runtime_error if the log, or the head that it needs, cannot be read.
Outcome play(const std::filesystem::path& log, const Overrides& overrides,
             std::span<Observer* const> observers, mixer::Tap* tap = nullptr);

// Where a log's relative paths start.
std::filesystem::path baseOf(const std::filesystem::path& log, const Overrides& overrides);

}  // namespace cued::replay
