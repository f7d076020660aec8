#pragma once

#include "protocol/shape.hpp"

// How each kind of field is typed on a command line.
namespace cued::cli {

// The type inside any optionals.
const protocol::Type& bareType(const protocol::Type& type);

// "X,Y,Z", "TIME"; empty for a switch.
std::string placeholderFor(const protocol::Field& field);

// The field's value as JSON, from each time that its flag was given. Throws Failure.
std::string flagJson(const protocol::Field& field, std::string_view flag, std::span<const std::string> typed);

}  // namespace cued::cli
