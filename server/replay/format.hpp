#pragma once

#include <filesystem>
#include <functional>

#include "protocol/shape.hpp"
#include "server/dsp/voicing.hpp"
#include "server/engine/host.hpp"
#include "server/replay/paths.hpp"

// What a log holds besides requests and the engine's inputs.
namespace cued::replay {

using dsp::Frame;
using engine::ClientId;

// The first line, where there is one. Its paths start from the log's folder.
struct Header {
    static constexpr std::int64_t currentVersion = 1;
    std::int64_t log = currentVersion;
    std::int64_t rate = 48000;
    std::int64_t block = dsp::maxBlock;
    std::uint64_t seed = 0;
    std::optional<std::string> version;  // of the daemon
    dsp::Layout speakers = dsp::Layout::headphones;
    std::optional<std::string> hrtf;
    std::string assetRoot = ".";       // for the clients that name none
    bool recorded = false;             // the log says when loads finish, outputs open and lingering ends
    std::optional<std::string> stage;  // a recording of this one alone, which opens with its state
};

struct End {};

// The lines before this rebuilt the stage. Those after it are what happened next.
struct Begin {};

// The daemon had rendered this far. It moves no line's time, and matters only if the log is cut off.
struct Reached {
    double renderedMs = 0;
};

// A file that the stage had loaded before the recording began.
struct Asset {
    std::string path;
    std::string hash;
};

// The engine's Bound, and the files that its hashes are of.
struct Loaded {
    std::int64_t load = 0;
    std::vector<std::string> files;
    std::vector<std::string> hashes;
    std::optional<std::string> fault;
    bool atOnce = false;  // within its request, whose line is still to come
};

// The daemon refused one of this client's requests.
struct Refused {
    std::string op;
    ErrorCode code{};
};

// Every op that a log may hold and a client may not send.
std::span<const protocol::Shape* const> logOps();

// The members of a line that are not its request's.
struct Stamp {
    std::optional<Frame> frame;
    std::optional<Frame> seen;
    std::optional<ClientId> client;
};

// Each appends one line, with its newline.
void writeHeader(std::string& out, const Header& header);
void writeLine(std::string& out, const Stamp& stamp, protocol::View body);

using PathMap = std::function<std::string(const std::string&)>;
// The same line, with each root that it names and each of a recording's own paths passed through `map`.
protocol::Message mapPaths(const protocol::Message& body, const PathMap& map);

std::vector<std::filesystem::path> filesOf(const engine::LoadJob& job);

}  // namespace cued::replay

namespace cued::protocol {
template <>
std::span<const std::string_view> namesOf<dsp::Layout>();
// All but `seed`, which has more bits than a shape's numbers.
template <>
const Shape& shapeOf<replay::Header>();
template <>
const Shape& shapeOf<replay::End>();
template <>
const Shape& shapeOf<replay::Begin>();
template <>
const Shape& shapeOf<replay::Reached>();
template <>
const Shape& shapeOf<replay::Asset>();
template <>
const Shape& shapeOf<replay::Loaded>();
template <>
const Shape& shapeOf<replay::Refused>();
}  // namespace cued::protocol
