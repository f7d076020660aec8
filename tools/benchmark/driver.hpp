#pragma once

#include <sstream>
#include <string>
#include <vector>

#include "protocol/json.hpp"
#include "server/engine/engine.hpp"

namespace cued::bench {

inline constexpr int rate = 48000;
inline constexpr int block = 256;
inline constexpr int clipCount = 32;
inline constexpr int clipFrames = 2 * rate;

// Quiet mono noise, different for each number.
std::vector<float> clip(int number);

// The real engine with one client, stepped by hand on one thread. Every refusal throws.
class Driver : private engine::Host {
public:
    Driver();

    // A request, as the JSON that the parts spell.
    template <class... Parts>
    void send(const Parts&... parts) {
        std::ostringstream line;
        (line << ... << parts);
        apply(parse(line.str()));
    }
    protocol::Request parse(std::string_view line);
    void apply(const protocol::Request& request);
    // Binds the cues "clip0", "clip1" and so on.
    void registerClips();

    // One block, with the control thread's turn around it.
    void step();
    // The same, returning the CPU time of the audio thread's part.
    double timedStep();
    std::span<const float> output() const { return output_; }

    // One figure of `stats`. Takes a block.
    double stat(std::string_view name);

private:
    void sendReply(engine::ClientId client, std::string_view line) override;
    void sendEvent(engine::ClientId client, std::string_view line) override;
    std::optional<engine::LoadResult> load(const engine::LoadJob& job) override;
    void onRefusal(engine::ClientId client, std::string_view op, const Error& error) override;
    void throwIfRefused() const;

    assets::Library library_;
    engine::Engine engine_;
    protocol::Document document_;
    std::vector<float> output_;
    std::string lastReply_;
    std::string refusal_;
};

}  // namespace cued::bench
