#pragma once

#include <map>

#include "server/replay/format.hpp"

namespace cued::replay {

// A recording's loads, which wait for the lines that say when they finished.
class WaitingLoads {
public:
    struct Finished {
        std::int64_t load = 0;
        engine::LoadResult result;
        std::vector<std::filesystem::path> changed;  // since they were recorded
    };

    // `sameNumbers`: the replay numbers its loads as the daemon did.
    WaitingLoads(assets::Library& library, bool sameNumbers) : library_{library}, sameNumbers_{sameNumbers} {}

    void add(const engine::LoadJob& job) { jobs_[job.load] = job; }
    // `line` has absolute paths. Nothing if no such load was asked for.
    std::optional<Finished> finish(const Loaded& line);

private:
    using Jobs = std::map<std::int64_t, engine::LoadJob>;
    Jobs::iterator find(const Loaded& line);

    assets::Library& library_;
    bool sameNumbers_;
    Jobs jobs_;
};

}  // namespace cued::replay
