#pragma once

#include <string>
#include <string_view>

namespace cued::protocol {

struct SyntaxFault {
    std::size_t line = 1;
    std::string cause;
};

// Turns Document::parse's complaint about a hand-written file into the slip that its writer made.
SyntaxFault explainSyntax(std::string_view text, std::string_view complaint);

}  // namespace cued::protocol
