#pragma once

#include <chrono>

#include "tests/support/process.hpp"

namespace cued::test {

// The files that random traffic loads.
void writeTrafficSounds(const std::filesystem::path& folder);

// One game on `stage`, which sends whatever comes to mind, mistakes included, and now and then reconnects.
void sendRandomTraffic(const Daemon& daemon, const std::string& stage, unsigned seed,
                       std::chrono::milliseconds length);

}  // namespace cued::test
