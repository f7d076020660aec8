#pragma once

#include "protocol/json.hpp"

// JSON as a person wrote it: where each value stands in the text, and edits that leave the rest alone.
namespace cued::protocol {

struct Located {
    Json json;
    std::size_t line = 1;   // of its name, if it has one
    std::size_t start = 0;  // the value's own bytes
    std::size_t end = 0;
    std::vector<Located> children;

    const Located* find(std::string_view name) const;
};

// `root` must have been parsed from `text`.
Located locate(Json root, std::string_view text);

// `text` with the members of `patch` set, and every other byte as it was. Objects in the first `depth`
// levels are merged, and deeper ones replaced. Both must be objects.
std::string merge(std::string_view text, const Located& root, Json patch, int depth);

// Spaced for reading: an object takes a line for each member unless it fits in `width`.
std::string spaced(Json value, std::size_t width = std::string::npos, const std::string& indent = {});

}  // namespace cued::protocol
