#pragma once

#include <unordered_map>
#include <vector>

#include "protocol/json.hpp"
#include "server/daemon/connection.hpp"
#include "server/daemon/event_loop.hpp"
#include "server/engine/host.hpp"

namespace cued::daemon {

using engine::ClientId;

// Accepts connections, and gives each a short turn in rotation, so that none can starve the others.
class Clients {
public:
    class Handler {
    public:
        virtual ~Handler() = default;
        // Runs `work`, within which the three calls below are made, and ends by calling flush().
        virtual void turn(const Task& work) = 0;
        virtual void onConnect(ClientId client) = 0;
        virtual void onRequest(ClientId client, const protocol::Request& request, std::string_view line) = 0;
        virtual void onClose(ClientId client) = 0;
        // Its further requests must wait.
        virtual bool holding(ClientId client) const = 0;
        // Its requests have yet to cause a reply or an event.
        virtual bool owes(ClientId client) const = 0;
    };

    Clients(EventLoop& loop, int listener, Handler& handler);

    void startAccepting();
    // For a daemon that will never serve: tells those that are waiting to be accepted why.
    void turnAwayWaiting(const Error& cause) const;
    // A number that no connection will have, also for the daemon's own requests.
    ClientId newId() { return ++lastId_; }
    bool empty() const { return clients_.empty(); }
    bool hasOutput() const { return !unflushed_.empty(); }

    // Both ignore a client that is not connected.
    void sendReply(ClientId client, std::string_view line);
    void sendEvent(ClientId client, std::string_view line);
    // Writes what was queued, and resumes or closes the clients that were waiting for something.
    void flush();

private:
    struct Client {
        Client(EventLoop& loop, link::Descriptor socket)
            : connection{std::move(socket)}, watch{loop, connection.descriptor()} {}
        Connection connection;
        Watch watch;
        bool wantsInput = true;
        bool writing = false;  // in unflushed_, or waiting to be writable
    };

    Client* find(ClientId id);
    void accept();
    void admit(link::Descriptor socket);
    void serve(ClientId id);
    void takeRequests(ClientId id, Client& client);
    protocol::Request parse(const Connection::Line& line);
    bool blocked(ClientId id, const Client& client) const;
    bool advance(ClientId id, Client& client);
    void markUnflushed(ClientId id, Client& client);
    void write(ClientId id);

    EventLoop& loop_;
    const int listener_;
    Handler& handler_;
    Watch listening_;
    Timer acceptAgain_;
    protocol::Document document_;
    ClientId lastId_ = 0;
    std::unordered_map<ClientId, Client> clients_;
    std::vector<ClientId> unflushed_;
    std::vector<ClientId> parked_;  // those with no turn to come, and no wait for input
};

}  // namespace cued::daemon
