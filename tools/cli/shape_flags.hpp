#pragma once

#include "protocol/shape.hpp"
#include "tools/cli/verb.hpp"

// Flags from a message's Shape. `durationMs` is --duration-ms, and a nested field is known by its own name
// (--ref-distance) unless that is taken or means little alone (--reverb-volume, --from-cue).
namespace cued::cli {

using FieldNames = std::vector<std::string_view>;

// `except` names top-level fields that get no flag.
std::vector<Parameter> flagsOf(const protocol::Shape& shape, const FieldNames& except = {});

// The message that those flags spell, held to all of its rules. Throws Failure, or cued::Error for a number
// out of its range.
protocol::Message readFlags(const protocol::Shape& shape, const Arguments& arguments,
                            const FieldNames& except = {});

template <class T>
T readFlags(const Arguments& arguments, const FieldNames& except = {}) {
    return *readFlags(protocol::shapeOf<T>(), arguments, except).template as<T>();
}

}  // namespace cued::cli
