#pragma once

#include <deque>
#include <map>
#include <mutex>

#include <cued/cued.h>
#include <cued/client.hpp>

#include "protocol/json.hpp"

namespace cued::c {

// Turns the client's handlers into a queue of lines, and reads the one that was taken last.
class EventQueue {
public:
    explicit EventQueue(Client& client);

    void push(std::string line);
    bool next(cued_event& event);
    double number(std::string_view field) const;
    const char* text(std::string_view field);

private:
    const char* keptText(std::string_view field);

    Client& client_;
    mutable std::mutex mutex_;
    std::deque<std::string> lines_;
    std::string line_;
    protocol::Document document_;
    std::map<std::string, std::string> texts_;  // the document's own have no terminator
    Subscription events_;
    Subscription errors_;
};

}  // namespace cued::c
