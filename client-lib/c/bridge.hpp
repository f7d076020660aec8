#pragma once

#include "client-lib/c/event_queue.hpp"
#include "client-lib/c/handle_table.hpp"
#include "protocol/codec.hpp"

// What every function of <cued/cued.h> is written with. They are defined inside namespace cued::c, of which C
// linkage takes no notice.
struct cued_client {
    explicit cued_client(cued::ClientOptions options) : audio{std::move(options)} {}

    cued::Client audio;
    cued::c::HandleTable handles;
    cued::c::EventQueue events{audio};
    std::mutex frameMutex;
    std::optional<cued::Frame> frame;
};

struct cued_pending {
    cued::Pending pending;
    // Waits for the answer, and gives its fields. Empty for a load.
    std::function<cued::Named<double>()> numbers;
};

namespace cued::c {

static_assert(CUED_TIMEOUT == static_cast<int>(ErrorCode::timeout) + 1, "cued_status follows ErrorCode");

inline thread_local std::string lastError;

template <class Call>
cued_status guarded(Call call) noexcept {
    try {
        call();
        return CUED_OK;
    } catch (const Error& error) {
        lastError = error.what();
        return static_cast<cued_status>(static_cast<int>(error.code()) + 1);
    } catch (const std::exception& error) {
        lastError = error.what();
        return CUED_SYSTEM;
    }
}

// Zero, or empty, if it fails.
template <class Reading>
auto answer(Reading reading) noexcept {
    decltype(reading()) value{};
    guarded([&] { value = reading(); });
    return value;
}

// Each caller's lambda is a type of its own, so each function's text outlasts calls to the others.
template <class Reading>
const char* answerText(Reading reading) noexcept {
    thread_local std::string text;
    text = answer(reading);
    return text.c_str();
}

template <class T>
T* given(T* pointer, const char* name) {
    if (pointer == nullptr) throw Error{ErrorCode::badField, std::string{name} + " must not be NULL"};
    return pointer;
}

// So that a failed call never leaves a stale handle or pointer there.
template <class... T>
void clear(T*... outs) noexcept {
    ((outs != nullptr ? void(*outs = T{}) : void()), ...);
}

template <class Opaque>
auto& audioOf(Opaque* client) {
    return given(client, "client")->audio;
}

inline std::string_view cueName(const char* cue) {
    return given(cue, "cue");
}

template <class T>
T optionsIn(const char* json) {
    if (json == nullptr) return {};
    protocol::Document document;
    return protocol::read<T>(document.parse(json));
}

// Runs `make`, and gives C a number for the handle that it returns.
template <class Make>
cued_status issuing(cued_client* client, cued_handle* out, Make make) noexcept {
    clear(out);
    return guarded([&] {
        AnyHandle handle = make(audioOf(client));
        client->handles.add(std::move(handle), out);
    });
}

struct RequestOptions {
    PlayOptions play;
    double fadeOutMs = 0;
};
RequestOptions requestOptionsIn(const char* json);

}  // namespace cued::c
