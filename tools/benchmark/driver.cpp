#include "tools/benchmark/driver.hpp"

#include <random>
#include <stdexcept>

#include "protocol/limits.hpp"
#include "protocol/wire.hpp"
#include "server/engine/inputs.hpp"
#include "tools/benchmark/scene.hpp"

namespace cued::bench {
namespace {

constexpr engine::ClientId onlyClient = 1;

}  // namespace

std::vector<float> clip(int number) {
    std::mt19937 random(number);
    std::uniform_real_distribution noise(-0.05F, 0.05F);
    std::vector<float> samples(clipFrames);
    for (float& sample : samples) sample = noise(random);
    return samples;
}

Driver::Driver()
    : library_(rate, assets::Pace::offline, limits::decodedBytes),
      engine_({.rate = rate, .block = block, .assetRoot = "/"}, library_, *this),
      output_(static_cast<std::size_t>(block) * engine_.channels()) {
    engine_.apply(0, {protocol::Message::of(engine::OutputOpened{})});
    engine_.connect(onlyClient);
}

protocol::Request Driver::parse(std::string_view line) {
    return protocol::readRequest(document_, line);
}

void Driver::apply(const protocol::Request& request) {
    engine_.apply(onlyClient, request);
    throwIfRefused();
}

void Driver::registerClips() {
    for (int number = 0; number < clipCount; ++number) {
        const std::vector<float> samples = clip(number);
        const std::string bytes(reinterpret_cast<const char*>(samples.data()),
                                samples.size() * sizeof(float));
        apply({protocol::Message::of(protocol::Register{
            .cue = "clip" + std::to_string(number), .data = {bytes}, .rate = rate, .channels = 1})});
    }
}

void Driver::step() {
    engine_.commit();
    engine_.render(output_);
    engine_.collect();
}

double Driver::timedStep() {
    engine_.commit();
    const double seconds = cpuSecondsOf([this] { engine_.render(output_); });
    engine_.collect();
    return seconds;
}

double Driver::stat(std::string_view name) {
    send(R"({"op":"stats","id":1})");
    step();
    throwIfRefused();
    return document_.parse(lastReply_).find(name).value().number();
}

void Driver::sendReply(engine::ClientId /*client*/, std::string_view line) {
    lastReply_ = line;
}

void Driver::sendEvent(engine::ClientId /*client*/, std::string_view /*line*/) {}

std::optional<engine::LoadResult> Driver::load(const engine::LoadJob& job) {
    return engine::runLoad(library_, job);
}

void Driver::onRefusal(engine::ClientId /*client*/, std::string_view op, const Error& error) {
    refusal_ = std::string(op) + " was refused: " + error.what();
}

void Driver::throwIfRefused() const {
    if (!refusal_.empty()) throw std::runtime_error(refusal_);
}

}  // namespace cued::bench
