#pragma once

#include "tools/cli/session.hpp"
#include "tools/cli/shape_flags.hpp"

// A verb that sends one op, with flags from the op's Shape.
namespace cued::cli {

struct OpVerb {
    std::string_view op;
    std::string example;
    std::string positional;  // the flag that may be given bare
    bool startsDaemon = false;
    FieldNames except;
    // Takes the place of sendOp().
    Exit (*run)(const protocol::Shape&, const Arguments&, Session&) = nullptr;
    std::string details;
};

Verb opVerb(const OpVerb& declared);

// Sends the op that the flags spell, and prints the reply.
Exit sendOp(const protocol::Shape& op, const Arguments& arguments, Session& session);
// Nothing for a bare "ok", unless as JSON.
void printReply(protocol::Json reply, const Arguments& arguments);

}  // namespace cued::cli
