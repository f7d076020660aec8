#include "server/replay/refusals.hpp"

#include <algorithm>

namespace cued::replay {

Refusals::Kind& Refusals::kindOf(ClientId client, const Refused& refusal) {
    // A load that met the limit on memory is replayed as one that failed, as the log keeps only its words.
    return kinds_[{client, refusal.op,
                   refusal.code == ErrorCode::limit ? ErrorCode::loadFailed : refusal.code}];
}

void Refusals::recorded(ClientId client, const Refused& refusal) {
    Kind& kind = kindOf(client, refusal);
    if (kind.unpaired.empty()) {
        ++kind.owed;
    } else {
        kind.unpaired.pop_back();
    }
}

void Refusals::replayed(ClientId client, const Refused& refusal, Problem problem) {
    Kind& kind = kindOf(client, refusal);
    if (kind.owed > 0) {
        --kind.owed;
    } else {
        kind.unpaired.push_back(std::move(problem));
    }
}

std::vector<Problem> Refusals::unexpected() const {
    std::vector<Problem> all;
    for (const auto& [key, kind] : kinds_) all.insert(all.end(), kind.unpaired.begin(), kind.unpaired.end());
    std::ranges::stable_sort(all, {}, &Problem::line);
    return all;
}

}  // namespace cued::replay
