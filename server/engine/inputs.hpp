#pragma once

#include "protocol/shape.hpp"

// All that can change the sound besides a request. Engine::apply takes these too, so a log can hold them.
namespace cued::engine {

// The client has gone.
struct Close {};

// An output has opened for the first time.
struct OutputOpened {};

// A load has finished. Engine::finishLoad applies it, with the result.
struct Bound {
    std::int64_t load = 0;
    std::vector<std::string> hashes;  // of each file
    std::optional<std::string> fault;
};

// The stage's lingering is over.
struct Expire {
    std::string stage;
};

// Sets what a stage has that no request can set, when it is rebuilt from its description.
struct Restore {
    std::optional<double> clockMs;
    std::optional<bool> locked;
    std::optional<std::int64_t> nextSerial;  // of the next voice made
    std::optional<double> lingerMs;          // counted from now, unless a game is connected
};

// These rows of a rebuilt node are in range, but have played or been stopped already.
struct Spent {
    std::string node;
    std::vector<std::int64_t> rows;
};

// A stream's audio had not been decoded in time for this block.
struct Late {
    std::int64_t serial = 0;  // the stage's voices are numbered as they are made
    std::string stage;
};

std::span<const protocol::Shape* const> inputOps();

}  // namespace cued::engine

namespace cued::protocol {
template <>
const Shape& shapeOf<engine::Close>();
template <>
const Shape& shapeOf<engine::OutputOpened>();
template <>
const Shape& shapeOf<engine::Bound>();
template <>
const Shape& shapeOf<engine::Expire>();
template <>
const Shape& shapeOf<engine::Late>();
template <>
const Shape& shapeOf<engine::Restore>();
template <>
const Shape& shapeOf<engine::Spent>();
}  // namespace cued::protocol
