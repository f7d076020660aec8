// The input is a log, of which the first few blocks are rendered.
#include <array>

#include "server/replay/player.hpp"
#include "server/replay/reader.hpp"
#include "tests/fuzz/harness.hpp"
#include "tests/protocol/shorthand.hpp"

namespace cued::fuzz {
namespace {

class Bounds : public replay::Observer {
    void onSound(dsp::Frame /*start*/, std::span<const float> interleaved) override {
        checkSamples(interleaved);
    }
    void onFile(const std::filesystem::path& file) override {
        if (!inFolder(file)) throw std::runtime_error{"outside the folder"};
    }
    void onBlock(const engine::Engine& /*engine*/, double /*shareOfLog*/) override {
        if (++blocks_ > 20) throw std::runtime_error{"long enough"};
    }

    int blocks_ = 0;
};

bool opensOtherFiles(const std::filesystem::path& log) {
    replay::Reader reader{log};
    while (const auto line = reader.next()) {
        if (line->as<replay::Asset>() != nullptr) return true;
    }
    return reader.header().hrtf.has_value();
}

}  // namespace

std::string newLine(unsigned seed) {
    static constexpr std::array own{
        R"({"log":1,"rate":44100,"block":64,"seed":3,"speakers":"5.1"})",
        R"({"log":1,"recorded":true})",
        R"({"op":"end"})",
        "// a comment",
    };
    const auto& ops = replay::logOps();
    if (seed % 20 == 0) return own.at(seed / 20 % own.size());
    if (seed % 20 == 1) return test::lineJson("op", ops[seed / 20 % ops.size()]->name);
    return randomRequest(
        seed, seed % 4 == 2 ? test::fill("frame:$ client:$", {seed % 3001, seed % 7 / 5 + 1}) : "");
}

void run(std::string_view input) {
    const std::filesystem::path log = folder() / "input.jsonl";
    test::writeText(log, input);
    Bounds bounds;
    try {
        if (!opensOtherFiles(log)) replay::play(log, {}, std::array<replay::Observer*, 1>{&bounds});
    } catch (const std::runtime_error&) {
        return;  // the documented way to turn a log down
    }
}

}  // namespace cued::fuzz
