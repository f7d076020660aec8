#pragma once

#include <deque>
#include <map>
#include <tuple>

#include "server/replay/format.hpp"

namespace cued::replay {

// Something that went wrong at one line of a log.
struct Problem {
    std::size_t line = 0;
    Frame frame = 0;
    std::string message;
};

// Pairs a replay's refusals with those that the recording shows. Either may come first.
class Refusals {
public:
    void recorded(ClientId client, const Refused& refusal);
    void replayed(ClientId client, const Refused& refusal, Problem problem);
    // In the log's order.
    std::vector<Problem> unexpected() const;

private:
    struct Kind {
        std::size_t owed = 0;
        std::deque<Problem> unpaired;
    };
    Kind& kindOf(ClientId client, const Refused& refusal);

    std::map<std::tuple<ClientId, std::string, ErrorCode>, Kind> kinds_;
};

}  // namespace cued::replay
