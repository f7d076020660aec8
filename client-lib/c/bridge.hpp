#pragma once

#include <deque>
#include <mutex>
#include <unordered_map>
#include <variant>

#include <cued/cued.h>
#include <cued/client.hpp>

#include "protocol/codec.hpp"

// What stands behind the C API's opaque types.
namespace cued::c {

using AnyHandle = std::variant<Voice, Source, Request, Fade>;

bool isActive(const AnyHandle& handle);

// Keeps the handles that C knows by number, until they end.
class HandleTable {
public:
    void add(AnyHandle handle, cued_handle* out);
    // An empty voice, for a number that has ended.
    AnyHandle find(cued_handle number) const;

private:
    mutable std::mutex mutex_;
    std::unordered_map<cued_handle, AnyHandle> handles_;
    std::size_t sweepAt_ = 0;
};

// Turns the client's handlers into a queue.
class EventQueue {
public:
    explicit EventQueue(Client& client);
    bool next(cued_event& event);

private:
    void push(std::string line);

    Client& client_;
    std::mutex mutex_;
    std::deque<std::string> lines_;
    protocol::Document document_;
    std::string line_;
    std::string name_;
    std::string cue_;
    Subscription events_;
    Subscription errors_;
};

ClientOptions readClientOptions(const char* json);
protocol::Json parseObject(protocol::Document& document, const char* json);
void sendRequest(cued_client& client, std::string_view json, cued_handle* out);

}  // namespace cued::c

struct cued_client {
    explicit cued_client(cued::ClientOptions options) : audio{std::move(options)} {}

    cued::Client audio;
    cued::c::HandleTable handles;
    cued::c::EventQueue events{audio};
    std::mutex mutex;
    std::optional<cued::Frame> frame;
};

struct cued_pending {
    cued::Pending pending;
};

struct cued_level {
    cued_client* client;
    cued::Level level;
};
