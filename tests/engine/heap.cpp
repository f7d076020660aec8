#include "tests/engine/heap.hpp"

#include <malloc.h>

namespace {
thread_local std::size_t callsOnThisThread = 0;
}

std::size_t cued::test::heapCalls() noexcept {
    return callsOnThisThread;
}

// NOLINTBEGIN(bugprone-reserved-identifier): the runtimes chose these names.
#ifndef __has_feature
#define __has_feature(name) 0
#endif
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__) || __has_feature(address_sanitizer) || \
    __has_feature(thread_sanitizer)

// A sanitizer owns malloc, and reports each call.
extern "C" {
std::size_t __sanitizer_get_current_allocated_bytes();
int __sanitizer_install_malloc_and_free_hooks(void (*)(const volatile void*, std::size_t),
                                              void (*)(const volatile void*));
}

namespace {
[[maybe_unused]] const int hooksInstalled =
    __sanitizer_install_malloc_and_free_hooks([](const volatile void*, std::size_t) { ++callsOnThisThread; },
                                              [](const volatile void*) { ++callsOnThisThread; });
}  // namespace

std::size_t cued::test::heapBytes() noexcept {
    return __sanitizer_get_current_allocated_bytes();
}

#else

extern "C" {
void* __libc_malloc(std::size_t size);
void* __libc_calloc(std::size_t count, std::size_t size);
void* __libc_realloc(void* memory, std::size_t size);
void* __libc_memalign(std::size_t alignment, std::size_t size);
void __libc_free(void* memory);

void* malloc(std::size_t size) noexcept {
    ++callsOnThisThread;
    return __libc_malloc(size);
}

void* calloc(std::size_t count, std::size_t size) noexcept {
    ++callsOnThisThread;
    return __libc_calloc(count, size);
}

void* realloc(void* memory, std::size_t size) noexcept {
    ++callsOnThisThread;
    return __libc_realloc(memory, size);
}

void* aligned_alloc(std::size_t alignment, std::size_t size) noexcept {
    ++callsOnThisThread;
    return __libc_memalign(alignment, size);
}

void free(void* memory) noexcept {
    if (memory != nullptr) ++callsOnThisThread;
    __libc_free(memory);
}
}

std::size_t cued::test::heapBytes() noexcept {
    const auto heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

#endif
// NOLINTEND(bugprone-reserved-identifier)
