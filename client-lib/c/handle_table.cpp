#include "client-lib/c/handle_table.hpp"

namespace cued::c {

bool isActive(const AnyHandle& handle) {
    if (const auto* voice = std::get_if<Voice>(&handle)) return voice->playing();
    if (const auto* source = std::get_if<Source>(&handle)) return source->exists();
    if (const auto* request = std::get_if<Request>(&handle)) return request->active();
    if (const auto* node = std::get_if<Node>(&handle)) return node->exists();
    return std::get<Fade>(handle).running();
}

void HandleTable::add(AnyHandle handle, cued_handle* out) {
    if (out == nullptr) return;
    const std::lock_guard guard{mutex_};
    // The wire numbers everything but nodes, upwards from 1.
    const auto numberOf = [this](const auto& each) -> cued_handle {
        if constexpr (requires { each.id(); }) {
            return each.id();
        } else {
            return --lastNode_;
        }
    };
    *out = std::visit(numberOf, handle);
    if (handles_.size() >= sweepAt_) {
        // A voice that is fading out can still be moved.
        std::erase_if(handles_, [](const auto& entry) {
            const auto* voice = std::get_if<Voice>(&entry.second);
            return voice != nullptr ? voice->endReason().has_value() : !isActive(entry.second);
        });
        sweepAt_ = 2 * handles_.size() + 1;
    }
    handles_.emplace(*out, std::move(handle));
}

AnyHandle HandleTable::find(cued_handle number) const {
    const std::lock_guard guard{mutex_};
    const auto found = handles_.find(number);
    return found == handles_.end() ? AnyHandle{} : found->second;
}

}  // namespace cued::c
