#pragma once

#include <cstddef>

namespace cued::test {

// How many times this thread has allocated or freed, by malloc or by anything built on it.
std::size_t heapCalls() noexcept;
// What the whole process holds.
std::size_t heapBytes() noexcept;

}  // namespace cued::test
