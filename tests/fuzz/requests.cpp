// Each line is a request, from a client chosen by its length. An empty line renders two blocks.
#include <algorithm>
#include <array>

#include "protocol/wire.hpp"
#include "server/engine/engine.hpp"
#include "server/engine/inputs.hpp"
#include "tests/fuzz/harness.hpp"

namespace cued::fuzz {
namespace {

class CheckingHost : public engine::Host {
public:
    assets::Library library{48'000, assets::Pace::offline, std::size_t{64} << 20};

private:
    // Each throws unless the line is JSON.
    void sendReply(engine::ClientId /*client*/, std::string_view line) override { document_.parse(line); }
    void sendEvent(engine::ClientId /*client*/, std::string_view line) override { document_.parse(line); }

    std::optional<engine::LoadResult> load(const engine::LoadJob& job) override {
        const bool inside = std::ranges::all_of(job.recipes, [](const assets::Recipe& recipe) {
            const auto* file = std::get_if<std::filesystem::path>(&recipe.from);
            return file == nullptr || inFolder(*file);
        });
        if (inside) return engine::runLoad(library, job);
        return engine::LoadResult{.fault = Error{ErrorCode::loadFailed, "outside the folder"}};
    }

    protocol::Document document_;
};

}  // namespace

std::string newLine(unsigned seed) {
    return seed % 4 == 0 ? "" : randomRequest(seed, "id:1");
}

void run(std::string_view input) {
    CheckingHost host;
    engine::Engine engine{{.assetRoot = folder().path()}, host.library, host};
    engine.apply(0, {protocol::Message::of(engine::OutputOpened{})});
    const auto render = [&] {
        std::array<float, std::size_t{2} * dsp::maxBlock> block{};
        for (int i = 0; i < 2; ++i) {
            engine.commit();
            engine.render(block);
            checkSamples(block);
            engine.collect();
            engine.expire();
        }
    };
    protocol::Document document;
    while (!input.empty()) {
        const std::string_view line = input.substr(0, input.find('\n'));
        input.remove_prefix(std::min(line.size() + 1, input.size()));
        if (line.empty()) {
            render();
        } else {
            engine.apply(line.size() % 5 == 0 ? 2 : 1, protocol::readRequest(document, line));
        }
    }
    render();
    engine.describeLive("default");
    engine.apply(1, {protocol::Message::of(engine::Close{})});
    render();
}

}  // namespace cued::fuzz
