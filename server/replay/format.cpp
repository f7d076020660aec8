#include "server/replay/format.hpp"

#include <algorithm>

#include "protocol/codec.hpp"
#include "protocol/daemon_ops.hpp"
#include "protocol/design_ops.hpp"
#include "protocol/requests.hpp"
#include "server/dsp/head.hpp"
#include "server/engine/inputs.hpp"
#include "server/replay/expect.hpp"

namespace cued::protocol {

CUED_NAMES(dsp::Layout, "headphones", "stereo", "5.1", "7.1")

// clang-format off
CUED_SHAPE(replay::Header, declare<T>("", "", {
    field("log", &T::log).required(),
    field("rate", &T::rate).range(dsp::Head::minRate, dsp::Head::maxRate),
    field("block", &T::block).range(dsp::blockStep, dsp::maxBlock),
    field("version", &T::version),
    field("speakers", &T::speakers),
    field("hrtf", &T::hrtf).freeText(),
    field("assetRoot", &T::assetRoot).freeText(),
    field("recorded", &T::recorded),
    field("stage", &T::stage),
}).inFull())

CUED_SHAPE(replay::End, declare<T>("end", "End the render on this frame"))
CUED_SHAPE(replay::Begin, declare<T>("begin", "The stage has been rebuilt"))

CUED_SHAPE(replay::Reached, declare<T>("reached", "The daemon had rendered this far", {
    field("renderedMs", &T::renderedMs).duration().required(),
}))

CUED_SHAPE(replay::Asset, declare<T>("asset", "A file that was loaded before the recording", {
    field("path", &T::path).freeText().required(),
    field("hash", &T::hash).freeText().required(),
}))

CUED_SHAPE(replay::Loaded, declare<T>("bound", "A load has finished", {
    field("load", &T::load).required(),
    field("files", &T::files).freeText(),
    field("hashes", &T::hashes).freeText(),
    field("fault", &T::fault).freeText(),
    field("atOnce", &T::atOnce),
}))

CUED_SHAPE(replay::Refused, declare<T>("refused", "The daemon refused a request", {
    field("was", &T::op).freeText(),
    field("code", &T::code).required(),
}))
// clang-format on

}  // namespace cued::protocol

namespace cued::replay {
namespace {

template <class T, class Edit>
bool editAs(protocol::Message& body, Edit edit) {
    const T* original = body.as<T>();
    if (original == nullptr) return false;
    T copy = *original;
    edit(copy);
    body = protocol::Message::of(std::move(copy));
    return true;
}

}  // namespace

std::span<const protocol::Shape* const> logOps() {
    static const auto ops =
        protocol::shapesOf<Expect, End, Begin, Reached, Asset, Loaded, Refused, protocol::Invalid,
                           engine::Close, engine::OutputOpened, engine::Expire, engine::Late, engine::Restore,
                           engine::Spent>();
    return ops;
}

void writeHeader(std::string& out, const Header& header) {
    protocol::writeObject(out, protocol::View::of(header));
    out.back() = ',';
    out += "\"seed\":" + std::to_string(header.seed) + "}\n";
}

void writeLine(std::string& out, const Stamp& stamp, protocol::View body) {
    out += '{';
    if (stamp.frame) out += "\"frame\":" + std::to_string(*stamp.frame) + ',';
    if (stamp.seen) out += "\"seen\":" + std::to_string(*stamp.seen) + ',';
    if (stamp.client) out += "\"client\":" + std::to_string(*stamp.client) + ',';
    out.append(R"("op":")").append(body.shape->name).push_back('"');
    protocol::writeMembers(out, body);
    out += "}\n";
}

protocol::Message mapPaths(const protocol::Message& body, const PathMap& map) {
    const auto mapRoot = [&](auto& op) {
        if (op.root) op.root = map(*op.root);
    };
    const auto mapHello = [&](protocol::Hello& op) {
        if (op.assetRoot) op.assetRoot = map(*op.assetRoot);
    };
    const auto mapBatch = [&](protocol::Batch& batch) {
        for (protocol::Request& each : batch.ops) each.body = mapPaths(each.body, map);
    };
    protocol::Message mapped = body;
    editAs<protocol::Load>(mapped, mapRoot) || editAs<protocol::ApplyBank>(mapped, mapRoot) ||
        editAs<protocol::LoadBank>(mapped, mapRoot) || editAs<protocol::Hello>(mapped, mapHello) ||
        editAs<protocol::Batch>(mapped, mapBatch) ||
        editAs<Asset>(mapped, [&](Asset& op) { op.path = map(op.path); }) ||
        editAs<Loaded>(mapped, [&](Loaded& op) { std::ranges::transform(op.files, op.files.begin(), map); });
    return mapped;
}

std::vector<std::filesystem::path> filesOf(const engine::LoadJob& job) {
    std::vector<std::filesystem::path> files;
    for (const assets::Recipe& recipe : job.recipes) {
        if (const auto* file = std::get_if<std::filesystem::path>(&recipe.from)) files.push_back(*file);
    }
    return files;
}

}  // namespace cued::replay
