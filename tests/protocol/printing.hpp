#pragma once

#include <doctest/doctest.h>

#include "tests/protocol/shorthand.hpp"

// How a failed check shows the shorthand's values.
namespace cued::test {

inline doctest::String toString(const Value& value) {
    return value.json().c_str();
}

inline doctest::String toString(const Pattern& pattern) {
    return toString(pattern.members);
}

inline doctest::String toString(const Refused& refusal) {
    return fill("$ naming '$'", {refusal.code, refusal.naming}).c_str();
}

inline doctest::String toString(const Near& wanted) {
    return fill("$ within $", {wanted.value, wanted.tolerance}).c_str();
}

}  // namespace cued::test
