#pragma once

#include <string>
#include <string_view>

namespace cued::protocol {

// Finds the name that a mistyped one most likely meant.
class Suggestion {
public:
    explicit Suggestion(std::string_view typed);
    void consider(std::string_view name);
    // `; did you mean "coin"?`, or nothing when no name is close.
    std::string text() const;

private:
    std::string_view typed_;
    std::string best_;
    std::size_t allowedEdits_;
};

}  // namespace cued::protocol
