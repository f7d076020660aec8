#pragma once

#include <mutex>
#include <unordered_map>
#include <variant>

#include <cued/cued.h>
#include <cued/handles.hpp>

namespace cued::c {

using AnyHandle = std::variant<Voice, Source, Request, Fade, Node>;

bool isActive(const AnyHandle& handle);

// Keeps the handles that C knows by number, until they end.
class HandleTable {
public:
    // Nothing, without an `out`.
    void add(AnyHandle handle, cued_handle* out);
    // An empty voice, for a number that has ended.
    AnyHandle find(cued_handle number) const;
    // Empty for a number that has ended, or is of another kind.
    template <class Handle>
    Handle findAs(cued_handle number) const {
        const AnyHandle found = find(number);
        return std::holds_alternative<Handle>(found) ? std::get<Handle>(found) : Handle{};
    }

private:
    mutable std::mutex mutex_;
    std::unordered_map<cued_handle, AnyHandle> handles_;
    std::size_t sweepAt_ = 0;
    cued_handle lastNode_ = 0;
};

}  // namespace cued::c
