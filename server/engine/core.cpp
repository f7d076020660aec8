// How events and replies reach their clients.
#include "server/engine/core.hpp"

#include <algorithm>
#include <array>

#include "protocol/wire.hpp"
#include "server/assets/sofa.hpp"

namespace cued::engine {
namespace {

bool matchesFilter(std::string_view pattern, std::string_view event) {
    return pattern.ends_with('*') ? event.starts_with(pattern.substr(0, pattern.size() - 1))
                                  : pattern == event;
}

bool wants(const Client& client, std::string_view event, const Audience& audience) {
    static constexpr std::array mirrored{"stage:changed", "cue:looped", "cue:stopped",  "audio:*",
                                         "voice:*",       "fade:ended", "request:ended"};
    const auto matches = [&](std::string_view pattern) { return matchesFilter(pattern, event); };
    if (audience.owner != 0 && audience.owner != client.id && client.numbersThings) return false;
    if (client.hello.mirror && std::ranges::any_of(mirrored, matches)) return true;
    if (audience.mirrorsOnly || audience.except == client.id) return false;
    return !client.hello.events || std::ranges::any_of(*client.hello.events, matches);
}

std::shared_ptr<const dsp::Head> headFor(const Config& config) {
    return config.head || config.layout != dsp::Layout::headphones ? config.head
                                                                   : assets::builtInHead(config.rate);
}

}  // namespace

Core::Core(Config itsConfig, assets::Library& itsLibrary, Host& itsHost)
    : config{std::move(itsConfig)},
      library{itsLibrary},
      host{itsHost},
      mixer{config.rate, config.block, config.layout, headFor(config), config.tap} {}

Client* Core::findClient(ClientId id) {
    const auto found = clients.find(id);
    return found == clients.end() ? nullptr : &found->second;
}

void Core::offer(const Client& client, protocol::View event, const Audience& audience) {
    if (!wants(client, event.shape->name, audience)) return;
    if (line_.empty()) protocol::writeEvent(line_, event);
    if (audience.owedTo == client.id && client.hello.mirror) {
        host.sendOwedEvent(client.id, line_);
    } else {
        host.sendEvent(client.id, line_);
    }
}

void Core::tellNewcomers(protocol::View event, const Audience& audience) {
    line_.clear();
    for (const auto& [id, client] : clients) {
        if (client.stage == nullptr) offer(client, event, audience);
    }
}

void Core::deliver(const Stage& stage, protocol::View event, const Audience& audience) {
    if (!audience.mirrorsOnly) host.onEvent(stage.name, event, noticeFrame);
    if (audience.logOnly) return;
    line_.clear();
    for (const Client* client : stage.clients) offer(*client, event, audience);
    const auto current = stages.find("default");
    if (current != stages.end() && current->second.get() == &stage) tellNewcomers(event, audience);
}

void Core::sendReply(const Pending& to, protocol::View body) {
    if (to.id.empty()) return;
    line_.clear();
    protocol::writeReply(line_, to.id, body);
    host.sendReply(to.client, line_);
}

void Core::sendRefusal(const Pending& to, const Error& error) {
    host.onRefusal(to.client, to.op, error);
    line_.clear();
    protocol::writeRefusal(line_, to.id, to.op, error);
    host.sendReply(to.client, line_);
}

void Core::finish(const Pending& to, protocol::View body) {
    if (Client* client = findClient(to.client)) {
        --client->owed;
        sendReply(to, body);
    }
}

void Core::fail(const Pending& to, const Error& error) {
    if (Client* client = findClient(to.client)) {
        --client->owed;
        sendRefusal(to, error);
    }
}

Question& Core::ask(std::function<void(Frame)> done, std::function<void()> look) {
    auto question = std::make_unique<Question>();
    question->done = std::move(done);
    question->look = std::move(look);
    const mixer::Query* key = question.get();
    return *(questions[key] = std::move(question));
}

void Core::afterBlock(std::function<void(Frame)> done, std::function<void()> look) {
    mixer.post(
        [this, question = &ask(std::move(done), std::move(look))] { mixer.answerAfterBlock(*question); });
}

void refuseOverLimit(std::string_view what, std::size_t most) {
    throw Error{ErrorCode::limit, "there can be at most " + std::to_string(most) + ' ' + std::string{what}};
}

}  // namespace cued::engine
