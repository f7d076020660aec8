#include "client-lib/c/event_queue.hpp"

#include "protocol/shape.hpp"

namespace cued::c {
namespace {

// A game that syncs and never polls keeps no more than this.
constexpr std::size_t queuedLines = 65'536;

}  // namespace

EventQueue::EventQueue(Client& client)
    : client_{client},
      events_{client.onAnyEvent([this](const std::string& line) { push(line); })},
      errors_{client.onError([this](const Error& error) {
          push(R"({"event":"error","code":)" + protocol::quote(protocol::nameOf(error.code())) +
               R"(,"message":)" + protocol::quote(error.what()) + '}');
      })} {}

void EventQueue::push(std::string line) {
    const std::lock_guard guard{mutex_};
    if (lines_.size() == queuedLines) lines_.pop_front();
    lines_.push_back(std::move(line));
}

bool EventQueue::next(cued_event& event) {
    std::unique_lock guard{mutex_};
    if (lines_.empty()) {
        guard.unlock();
        client_.poll();
        guard.lock();
    }
    if (lines_.empty()) return false;
    line_ = std::move(lines_.front());
    lines_.pop_front();
    texts_.clear();
    const protocol::Json json = document_.parse(line_);
    event = {keptText("event"), keptText("cue"), 0, line_.c_str()};
    for (const char* key : {"request", "voice", "fade"}) {
        if (const auto id = json.find(key)) event.handle = static_cast<cued_handle>(id->number());
    }
    return true;
}

double EventQueue::number(std::string_view field) const {
    const std::lock_guard guard{mutex_};
    const auto value = document_.root().find(field);
    return value ? value->number() : 0;
}

const char* EventQueue::text(std::string_view field) {
    const std::lock_guard guard{mutex_};
    return keptText(field);
}

const char* EventQueue::keptText(std::string_view field) {
    const auto value = document_.root().find(field);
    return value ? texts_.try_emplace(std::string{field}, value->string()).first->second.c_str() : "";
}

}  // namespace cued::c
