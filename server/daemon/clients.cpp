#include "server/daemon/clients.hpp"

#include "client-lib/link/connect.hpp"
#include "protocol/limits.hpp"
#include "protocol/wire.hpp"
#include "server/daemon/log.hpp"

namespace cued::daemon {
namespace {

constexpr std::chrono::microseconds turnLength{250};
constexpr std::chrono::milliseconds acceptPause{100};

void turnAway(link::Descriptor socket, const Error& error) {
    logWarning(std::string{"refused a connection: "} + error.what());
    std::string line;
    protocol::writeRefusal(line, {}, {}, error);
    Connection connection{std::move(socket)};
    connection.queueReply(line);
    connection.send();
}

}  // namespace

Clients::Clients(EventLoop& loop, int listener, Handler& handler)
    : loop_{loop}, listener_{listener}, handler_{handler}, listening_{loop, listener}, acceptAgain_{loop} {}

Clients::Client* Clients::find(ClientId id) {
    const auto found = clients_.find(id);
    return found == clients_.end() ? nullptr : &found->second;
}

void Clients::startAccepting() {
    listening_.whenReadable([this] { accept(); });
}

void Clients::accept() {
    if (link::Descriptor socket{accept4(listener_, nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC)}) {
        admit(std::move(socket));
    } else if (errno != EAGAIN) {
        logWarning("cannot accept a connection: " + std::generic_category().message(errno));
        acceptAgain_.after(acceptPause, [this] { startAccepting(); });
        return;
    }
    startAccepting();
}

void Clients::turnAwayWaiting(const Error& cause) const {
    while (link::Descriptor socket{accept4(listener_, nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC)})
        turnAway(std::move(socket), cause);
}

void Clients::admit(link::Descriptor socket) {
    if (const uid_t user = link::peerOf(socket.get()).uid; user != geteuid()) {
        turnAway(std::move(socket),
                 {ErrorCode::conflict, "this daemon does not serve uid " + std::to_string(user)});
    } else if (clients_.size() >= limits::clients) {
        turnAway(std::move(socket),
                 {ErrorCode::limit, "the limit is " + std::to_string(limits::clients) + " clients"});
    } else {
        const ClientId id = newId();
        clients_.try_emplace(id, loop_, std::move(socket));
        parked_.push_back(id);
        handler_.turn([this, id] { handler_.onConnect(id); });
    }
}

void Clients::serve(ClientId id) {
    parked_.push_back(id);
    handler_.turn([this, id] { takeRequests(id, clients_.at(id)); });
}

void Clients::takeRequests(ClientId id, Client& client) {
    if (std::exchange(client.wantsInput, false)) client.connection.receive();
    const auto deadline = Clock::now() + turnLength;
    while (!blocked(id, client)) {
        const auto line = client.connection.nextLine();
        client.wantsInput = !line;
        if (!line) return;
        handler_.onRequest(id, parse(*line), line->text);
        if (Clock::now() >= deadline) return;
    }
}

protocol::Request Clients::parse(const Connection::Line& line) {
    protocol::Request request = protocol::readRequest(document_, line.text);
    if (line.tooLong) {
        request.body = protocol::Message::of(
            protocol::Invalid{std::string{protocol::opOf(request.body)}, ErrorCode::limit,
                              "the line is longer than " + std::to_string(limits::lineBytes) + " bytes"});
    }
    return request;
}

bool Clients::blocked(ClientId id, const Client& client) const {
    return client.connection.unsent() > limits::pendingOutputBytes || handler_.holding(id);
}

// Arranges a parked client's next step. False if it must stay parked.
bool Clients::advance(ClientId id, Client& client) {
    if (blocked(id, client)) return false;
    if (!client.wantsInput) {
        loop_.post([this, id] { serve(id); });
    } else if (!client.connection.inputEnded()) {
        client.watch.whenReadable([this, id] { serve(id); });
    } else if ((client.connection.unsent() == 0 && !handler_.owes(id)) || client.connection.hungUp()) {
        loop_.post([this, id] {
            clients_.erase(id);
            handler_.turn([this, id] { handler_.onClose(id); });
        });
    } else {
        return false;
    }
    return true;
}

void Clients::sendReply(ClientId client, std::string_view line) {
    if (Client* to = find(client)) {
        to->connection.queueReply(line);
        markUnflushed(client, *to);
    }
}

void Clients::sendEvent(ClientId client, std::string_view line) {
    if (Client* to = find(client)) {
        to->connection.queueEvent(line);
        markUnflushed(client, *to);
    }
}

void Clients::markUnflushed(ClientId id, Client& client) {
    if (!std::exchange(client.writing, true)) unflushed_.push_back(id);
}

// Every write is at the end of a turn, so that the state is saved before it is acknowledged.
void Clients::write(ClientId id) {
    Client* client = find(id);
    if (client == nullptr) return;
    client->connection.send();
    client->writing = client->connection.unsent() > 0;
    if (!client->writing) return;
    client->watch.whenWritable([this, id] { handler_.turn([this, id] { unflushed_.push_back(id); }); });
}

void Clients::flush() {
    for (const ClientId id : unflushed_) write(id);
    unflushed_.clear();
    std::erase_if(parked_, [this](ClientId id) { return advance(id, clients_.at(id)); });
}

}  // namespace cued::daemon
