#include "protocol/daemon_ops.hpp"

namespace cued::protocol {

// clang-format off
CUED_SHAPE(GetStatus, declare<T>("status", "Describe the daemon, its output and its stages"))
CUED_SHAPE(GetDevices, declare<T>("devices", "List the output devices"))
CUED_SHAPE(Quit, declare<T>("quit", "End the daemon"))

CUED_SHAPE(SetOutput, declare<T>("output", "Switch to another output", {
    field("output", &T::output, "default, null, or a device's name").required(),
}))

CUED_SHAPE(Record, declare<T>("record", "Record the stage to a log, from its present state", {
    field("path", &T::path, "the log's absolute path; none stops the recording").freeText(),
}))

CUED_SHAPE(LoadBank, declare<T>("loadBank", "Apply a bank file, and again whenever it is saved", {
    field("path", &T::path, "the file, below the root").freeText().required(),
    field("root", &T::root, "the folder that the path starts from").freeText(),
}))

CUED_SHAPE(ClientStatus, declare<T>("", "", {
    field("client", &T::client), field("name", &T::name).nullable(), field("game", &T::game),
}).inFull())

CUED_SHAPE(StageStatus, declare<T>("", "", {
    field("stage", &T::stage), field("clients", &T::clients), field("cues", &T::cues), field("loops", &T::loops),
    field("voices", &T::voices), field("muted", &T::muted), field("unlocked", &T::unlocked),
}).inFull())

CUED_SHAPE(Status, declare<T>("", "", {
    field("version", &T::version), field("pid", &T::pid), field("uptimeMs", &T::uptimeMs),
    field("output", &T::output).nullable(), field("outputFault", &T::outputFault), field("rate", &T::rate),
    field("block", &T::block), field("speakers", &T::speakers), field("load", &T::load), field("underruns", &T::underruns),
    field("recordings", &T::recordings), field("stages", &T::stages),
}).inFull())

CUED_SHAPE(Device, declare<T>("", "", {
    field("name", &T::name), field("channels", &T::channels), field("default", &T::isDefault),
}).inFull())

CUED_SHAPE(DeviceList, declare<T>("", "", {field("devices", &T::devices)}).inFull())
// clang-format on

std::span<const Shape* const> daemonOps() {
    static const auto ops = shapesOf<GetStatus, GetDevices, Quit, SetOutput, Record, LoadBank>();
    return ops;
}

}  // namespace cued::protocol
