#pragma once

#include "client-lib/src/command.hpp"

namespace cued::detail {

// Appends one op. An `id` of 0 asks for no reply.
void writeCommand(std::string& out, const Command& command, std::uint64_t id);

// Appends the part of a `register` that begins at `offset`, and returns where the next begins. The last part
// carries the id.
std::size_t writeUploadPart(std::string& out, const Command& command, std::size_t offset, std::uint64_t id);

}  // namespace cued::detail
