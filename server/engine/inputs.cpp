#include "server/engine/inputs.hpp"

#include "protocol/limits.hpp"

namespace cued::protocol {

// clang-format off
CUED_SHAPE(engine::Close, declare<T>("close", "The client has gone"))
CUED_SHAPE(engine::OutputOpened, declare<T>("outputOpened", "An output has opened"))

CUED_SHAPE(engine::Bound, declare<T>("bound", "A load has finished", {
    field("load", &T::load).id().required(), field("hashes", &T::hashes), field("fault", &T::fault).freeText(),
}))

CUED_SHAPE(engine::Expire, declare<T>("expire", "A stage's lingering is over", {field("stage", &T::stage).required()}))

CUED_SHAPE(engine::Restore, declare<T>("restore", "Set a rebuilt stage's clock, gate and lingering", {
    field("clockMs", &T::clockMs).range(0, 1e13), field("locked", &T::locked),
    field("nextSerial", &T::nextSerial).id(), field("lingerMs", &T::lingerMs).duration(),
}))

CUED_SHAPE(engine::Spent, declare<T>("spent", "Keep rows of a rebuilt node from starting again", {
    field("node", &T::node).required(), field("rows", &T::rows).range(0, limits::nodeRows),
}))

CUED_SHAPE(engine::Late, declare<T>("late", "A stream was not decoded in time", {
    field("serial", &T::serial).id().required(), field("stage", &T::stage).required(),
}))
// clang-format on

}  // namespace cued::protocol

namespace cued::engine {

std::span<const protocol::Shape* const> inputOps() {
    static const auto ops = protocol::shapesOf<Close, OutputOpened, Bound, Expire, Restore, Spent, Late>();
    return ops;
}

}  // namespace cued::engine
