#include "server/replay/loads.hpp"

#include <algorithm>

namespace cued::replay {

// By its files first, so that a recording still replays after someone has deleted a load from it.
WaitingLoads::Jobs::iterator WaitingLoads::find(const Loaded& line) {
    const auto sameFiles = [&](const Jobs::value_type& job) {
        return std::ranges::equal(filesOf(job.second), line.files,
                                  [](const auto& file, const std::string& recorded) {
                                      return file.lexically_normal() == recorded;
                                  });
    };
    const auto numbered = sameNumbers_ ? jobs_.find(line.load) : jobs_.end();
    if (numbered != jobs_.end() && sameFiles(*numbered)) return numbered;
    const auto oldest = std::ranges::find_if(jobs_, sameFiles);
    return oldest != jobs_.end() ? oldest : numbered;
}

std::optional<WaitingLoads::Finished> WaitingLoads::finish(const Loaded& line) {
    const auto found = find(line);
    if (found == jobs_.end()) return std::nullopt;
    engine::LoadJob job = std::move(jobs_.extract(found).mapped());
    if (line.fault) job.recipes.resize(std::min(job.recipes.size(), line.hashes.size()));

    Finished finished{job.load, engine::runLoad(library_, job)};
    for (std::size_t i = 0; i < std::min(finished.result.assets.size(), line.hashes.size()); ++i) {
        const auto* file = std::get_if<std::filesystem::path>(&job.recipes[i].from);
        if (file != nullptr && finished.result.assets[i].hash != line.hashes[i])
            finished.changed.push_back(*file);
    }
    if (line.fault && !finished.result.fault)
        finished.result.fault = Error{ErrorCode::loadFailed, *line.fault};
    return finished;
}

}  // namespace cued::replay
