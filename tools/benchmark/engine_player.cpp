#include <stdexcept>

#include "protocol/requests.hpp"
#include "tools/benchmark/driver.hpp"
#include "tools/benchmark/player.hpp"

namespace cued::bench {
namespace {

protocol::Request packedMove(const std::vector<Crowd::Position>& positions) {
    protocol::Move move;
    std::uint32_t voice = 0;
    for (const auto& [x, y, z] : positions) {
        const protocol::PackedPosition packed{++voice, x, y, z};
        move.packedVoices.data.append(reinterpret_cast<const char*>(&packed), sizeof packed);
    }
    return {protocol::Message::of(std::move(move))};
}

class EnginePlayer : public Player {
public:
    explicit EnginePlayer(const Crowd& crowd) {
        driver_.send(R"({"op":"configure","voiceBudget":)", crowd.voices.size(), R"(,"spatial":{"panning":")",
                     crowd.style.hrtf ? "hrtf" : "equalpower", R"("}})");
        if (crowd.style.synthesized) {
            defineTones();
        } else {
            driver_.registerClips();
        }
        for (std::size_t i = 0; i < crowd.voices.size(); ++i) start(i + 1, crowd.voices[i], crowd.path[0][i]);
        if (crowd.style.filteredAndReverberant)
            driver_.send(R"({"op":"set","channel":"sfx","lowpassHz":2000,"reverb":0.3})");
        if (crowd.style.moving) {
            for (const auto& positions : crowd.path) moves_.push_back(packedMove(positions));
        }
        if (driver_.stat("audible") != static_cast<double>(crowd.voices.size())) {
            throw std::runtime_error("cued is not mixing every voice");
        }
    }

    std::span<const float> playBlock() override {
        if (!moves_.empty()) driver_.apply(moves_[++blocks_ % moves_.size()]);
        driver_.step();
        return driver_.output();
    }

private:
    void defineTones() {
        constexpr std::array waves{"sine", "square", "sawtooth", "triangle"};
        for (int number = 0; number < clipCount; ++number) {
            driver_.send(R"({"op":"define","cue":"clip)", number, R"(","spec":{"wave":")",
                         waves[number % waves.size()], R"(","gain":0.02,"durationMs":2000,"freq":)",
                         110 + 53 * number, "}}");
        }
    }

    void start(std::size_t id, const Crowd::Voice& voice, const Crowd::Position& at) {
        driver_.send(R"({"op":"play","loop":true,"voice":)", id, R"(,"cue":"clip)", voice.clip,
                     R"(","volume":)", Crowd::volume, R"(,"speed":)", voice.speed, R"(,"offsetMs":)",
                     voice.offsetFrames * 1000.0 / rate, R"(,"at":[)", at[0], ',', at[1], ',', at[2], "]}");
    }

    Driver driver_;
    std::vector<protocol::Request> moves_;
    std::size_t blocks_ = 0;
};

}  // namespace

std::unique_ptr<Player> enginePlayer(const Crowd& crowd) {
    return std::make_unique<EnginePlayer>(crowd);
}

}  // namespace cued::bench
