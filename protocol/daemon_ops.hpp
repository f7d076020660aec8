#pragma once

#include "protocol/shape.hpp"

// The ops that the daemon answers itself, because they need a device, a file or the process.
namespace cued::protocol {

struct GetStatus {};
struct GetDevices {};
struct Quit {};

struct SetOutput {
    std::string output;
};

struct Record {
    std::optional<std::string> path;  // absolute; none stops the stage's recording
};

struct LoadBank {
    std::string path;
    std::optional<std::string> root;
};

struct ClientStatus {
    Id client = 0;
    std::optional<std::string> name;
    bool game = false;
};

struct StageStatus {
    std::string stage;
    std::vector<ClientStatus> clients;
    std::int64_t cues = 0;
    std::int64_t loops = 0;
    std::int64_t voices = 0;
    bool muted = false;
    bool unlocked = false;
};

struct Status {
    std::string version;
    std::int64_t pid = 0;
    double uptimeMs = 0;
    std::optional<std::string> output;       // none while there is no output
    std::optional<std::string> outputFault;  // why not
    std::int64_t rate = 0;
    std::int64_t block = 0;
    std::string speakers;
    double load = 0;
    std::int64_t underruns = 0;
    std::vector<std::string> recordings;
    std::vector<StageStatus> stages;
};

struct Device {
    std::string name;
    std::int64_t channels = 0;
    bool isDefault = false;
};

struct DeviceList {
    std::vector<Device> devices;
};

std::span<const Shape* const> daemonOps();

}  // namespace cued::protocol
