// The C API: questions for the daemon, and waiting for its answers.
#include "client-lib/c/bridge.hpp"

namespace cued::c {
namespace {

Named<double> numbersOf(const Stats& stats) {
    std::string json;
    protocol::writeObject(json, protocol::View::of(stats));
    protocol::Document document;
    const protocol::Json members = document.parse(json);
    Named<double> numbers;
    numbers.reserve(members.size());
    for (const protocol::Json member : members) numbers.emplace_back(member.key(), member.number());
    return numbers;
}

Named<double> numbersOf(double clockMs) {
    return {{"clockMs", clockMs}};
}

Named<double> numbersOf(const Progress& progress) {
    return {{"playing", progress.playing ? 1 : 0},
            {"positionMs", progress.positionMs},
            {"volume", progress.volume},
            {"loudness", progress.loudness}};
}

template <class Ask>
cued_status asking(cued_pending** out, Ask ask) {
    return guarded([&] {
        clear(given(out, "out"));
        const auto future = ask();
        *out = new cued_pending{future, [future] { return numbersOf(future.get()); }};
    });
}

double numberIn(const cued_pending& pending, std::string_view field) {
    std::string known;
    for (const auto& [name, number] : pending.numbers ? pending.numbers() : Named<double>{}) {
        if (name == field) return number;
        known += (known.empty() ? "; it has " : ", ") + name;
    }
    throw Error{ErrorCode::badField, "the answer has no field " + protocol::quote(field) + known};
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

cued_status cued_ask_stats(cued_client* client, cued_pending** out) {
    return asking(out, [&] { return audioOf(client).stats(); });
}

cued_status cued_ask_clock(cued_client* client, cued_pending** out) {
    return asking(out, [&] { return audioOf(client).clockMs(); });
}

cued_status cued_ask_progress(cued_client* client, cued_handle voice, cued_pending** out) {
    return asking(out, [&] { return given(client, "client")->handles.findAs<Voice>(voice).progress(); });
}

int cued_pending_ready(const cued_pending* pending, double timeout_ms) {
    return answer([&] {
        const Pending& awaited = given(pending, "pending")->pending;
        return int{timeout_ms > 0 ? awaited.waitFor(Duration{timeout_ms}) : awaited.ready()};
    });
}

cued_status cued_pending_wait(const cued_pending* pending) {
    return guarded([&] { given(pending, "pending")->pending.get(); });
}

cued_status cued_pending_number(const cued_pending* pending, const char* field, double* out) {
    return guarded([&] { *given(out, "out") = numberIn(*given(pending, "pending"), given(field, "field")); });
}

void cued_pending_free(cued_pending* pending) {
    delete pending;
}

}  // extern "C"
#pragma GCC visibility pop
}  // namespace cued::c
