#include "tools/logs/render_flags.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "protocol/json.hpp"

namespace cued::logs {
namespace {

std::optional<int> boundedFlag(const cli::Arguments& arguments, std::string_view name, int least, int most,
                               int step = 1) {
    const auto given = arguments.integer(name);
    if (!given) return std::nullopt;
    if (*given >= least && *given <= most && *given % step == 0) return static_cast<int>(*given);
    throw cli::Failure{cli::Exit::usage, fmt::format("--{} must be from {} to {}{}", name, least, most,
                                                     step > 1 ? fmt::format(", in steps of {}", step) : "")};
}

std::uint64_t seedOf(const std::string& text) {
    std::uint64_t seed = 0;
    const auto parsed = std::from_chars(text.data(), text.data() + text.size(), seed);
    if (parsed.ec != std::errc{} || parsed.ptr != text.data() + text.size())
        throw cli::Failure{cli::Exit::usage, "--seed must be a whole number, and not negative"};
    return seed;
}

dsp::Layout layoutOf(const std::string& name) {
    const auto names = protocol::namesOf<dsp::Layout>();
    const auto found = std::ranges::find(names, name);
    if (found == names.end())
        throw cli::Failure{cli::Exit::usage, "--speakers must be headphones, stereo, 5.1 or 7.1"};
    return static_cast<dsp::Layout>(found - names.begin());
}

}  // namespace

cli::Parameter assetRootFlag() {
    return {"asset-root", "DIR", "where the log's paths start (its own folder)", cli::Offer::folder};
}

std::vector<cli::Parameter> withRenderFlags(std::vector<cli::Parameter> own) {
    const auto layouts = protocol::namesOf<dsp::Layout>();
    own.insert(own.end(), {assetRootFlag(),
                           {"rate", "HZ", "the sample rate (the log's, or 48000)"},
                           {"block", "FRAMES", "the mixer's block (the log's, or 256)"},
                           {"seed", "N", "the seed of every random choice (the log's, or 0)"},
                           {"speakers",
                            "LAYOUT",
                            "the output (the log's, or headphones)",
                            cli::Offer::nothing,
                            {layouts.begin(), layouts.end()}},
                           {"hrtf", "FILE", "a SOFA file of another head", cli::Offer::file}});
    return own;
}

replay::Overrides overridesIn(const cli::Arguments& arguments) {
    replay::Overrides overrides{
        .rate = boundedFlag(arguments, "rate", dsp::Head::minRate, dsp::Head::maxRate),
        .block = boundedFlag(arguments, "block", dsp::blockStep, dsp::maxBlock, dsp::blockStep),
        .hrtf = arguments.text("hrtf"),
        .assetRoot = arguments.text("asset-root")};
    if (const auto seed = arguments.text("seed")) overrides.seed = seedOf(*seed);
    if (const auto speakers = arguments.text("speakers")) overrides.speakers = layoutOf(*speakers);
    if (overrides.assetRoot && !std::filesystem::is_directory(*overrides.assetRoot))
        throw cli::Failure{
            cli::Exit::usage,
            "--asset-root " + protocol::quote(overrides.assetRoot->string()) + " is not a folder"};
    return overrides;
}

}  // namespace cued::logs
