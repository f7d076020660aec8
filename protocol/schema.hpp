#pragma once

#include "protocol/shape.hpp"

// What the shapes say, for editors and for the manual.
namespace cued::protocol {

// A JSON Schema (draft 7) that fits a bank file, and any line on the wire. Rules across fields are not in it.
std::string jsonSchema();

// What may follow "ok":true in an op's reply.
std::vector<const Shape*> repliesTo(const Shape& op);

// As JSON. Empty for a field that is required, or whose absence means more than a value.
std::string defaultText(const Shape& shape, const Field& field);

}  // namespace cued::protocol
