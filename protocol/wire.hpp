#pragma once

#include "protocol/codec.hpp"
#include "protocol/requests.hpp"

// Whole lines: requests one way, replies and events the other. The writers append, with no newline.
namespace cued::protocol {

// Every op that a client may send.
std::span<const Shape* const> allOps();
const Shape* findOp(std::string_view name);

// Neither throws: what cannot be read comes back as an Invalid, with its id where one could be found.
Request readRequest(Document& document, std::string_view line);
// For logs: `ignored` are the members that are not the request's, and `moreOps` is tried beside allOps().
Request readRequest(Json json, Keys ignored = {}, std::span<const Shape* const> moreOps = {});

// The name of the op, also for an Invalid.
std::string_view opOf(View request);

void writeRequest(std::string& out, View body, std::string_view id = {});
void writeReply(std::string& out, std::string_view id, View body = {});
void writeRefusal(std::string& out, std::string_view id, std::string_view op, const Error& error);
void writeEvent(std::string& out, View event);

// Nothing for a reply, or for an event that this version does not know.
std::optional<Message> readEvent(Json json);

}  // namespace cued::protocol
