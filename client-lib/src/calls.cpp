// The calls that make a record or a future.
#include "client-lib/src/session.hpp"

namespace cued::detail {
namespace {

Id nextRecordId() {
    static std::atomic<Id> last{0};
    return last.fetch_add(1, std::memory_order_relaxed) + 1;
}

}  // namespace

template <class Op>
std::shared_ptr<Outcome> Session::declare(Op op, Buffer buffer) {
    check(op);
    // Said outright, since a new connection would count "the first time" afresh.
    if (!op.keep) op.keep = read([&] { return mirror.cues[op.cue].declaredBy == 0; });
    std::shared_ptr<Outcome> outcome;
    if (!std::is_same_v<Op, protocol::Define>)
        outcome = std::make_shared<Outcome>(weak_from_this(), options.loadTimeout);
    Command command{.body = protocol::Message::of(std::move(op)), .outcome = outcome};
    command.buffer = std::move(buffer);
    call([&] {
        mirror.cues.predictDeclaration(command);
        ring_.push(std::move(command));
    });
    return outcome;
}

template std::shared_ptr<Outcome> Session::declare(protocol::Define, Buffer);
template std::shared_ptr<Outcome> Session::declare(protocol::Load, Buffer);
template std::shared_ptr<Outcome> Session::declare(protocol::Register, Buffer);

template <class T>
std::shared_ptr<T> Session::makeRecord() {
    auto record = std::make_shared<T>();
    record->session = shared_from_this();
    record->id = nextRecordId();
    // Until it is enlisted, which never happens if the client has gone.
    record->ended = true;
    return record;
}

template <class Op, class Enlist>
void Session::create(Op op, std::initializer_list<Record*> records, Enlist enlistRecords) {
    check(op);
    Command command{.body = protocol::Message::of(std::move(op)), .creates = (*records.begin())->id};
    const Op& sent = *command.as<Op>();
    call([&] {
        if constexpr (requires { mirror.predict(sent); }) mirror.predict(sent);
        for (Record* record : records) record->ended = false;
        enlistRecords(sent);
        if constexpr (requires { roster.predict(sent); }) roster.predict(sent);
        ring_.push(std::move(command));
    });
}

Voice Session::start(protocol::Play op) {
    auto voice = makeRecord<VoiceRecord>();
    op.voice = voice->id;
    create(std::move(op), {voice.get()}, [&](const protocol::Play& sent) { roster.add(voice, sent); });
    return Voice{std::move(voice)};
}

Request Session::acquire(protocol::Acquire op) {
    auto request = makeRecord<RequestRecord>();
    op.request = request->id;
    request->op = op;
    create(std::move(op), {request.get()}, [&](const auto& /*sent*/) { roster.add(request); });
    return Request{std::move(request)};
}

Source Session::addSource(const SourceOptions& sourceOptions) {
    auto source = makeRecord<SourceRecord>();
    create(protocol::SetSource{.source = source->id, .options = sourceOptions}, {source.get()},
           [&](const auto& /*sent*/) { roster.add(source); });
    return Source{std::move(source)};
}

Node Session::addNode(protocol::SetNode op) {
    check(op);
    auto node = makeRecord<NodeRecord>();
    node->name = op.node;
    call([&] {
        node->ended = false;
        roster.add(node);
        ring_.push(std::move(op));
    });
    return Node{std::move(node)};
}

std::shared_ptr<FadeRecord> Session::makeFade(const Target& target, double durationMs) {
    auto fade = makeRecord<FadeRecord>();
    fade->target = target;
    fade->began = Clock::now();
    fade->outcome = std::make_shared<Outcome>(weak_from_this(), Duration{durationMs} + options.timeout);
    return fade;
}

Fade Session::fade(protocol::Fade op) {
    auto fade = makeFade(op.target, op.durationMs);
    op.fade = fade->id;
    fade->op = op;
    create(std::move(op), {fade.get()}, [&](const auto& /*sent*/) { roster.add(fade); });
    return Fade{std::move(fade)};
}

Crossfade Session::crossfade(protocol::Crossfade op, bool named) {
    const auto voice = named ? nullptr : makeRecord<VoiceRecord>();
    auto fade = makeFade(named ? Target{.cue = op.play.cue} : Target{.voice = voice->id}, op.durationMs);
    op.fade = fade->id;
    op.play.voice = fade->target.voice;
    Record* first = named ? static_cast<Record*>(fade.get()) : voice.get();
    create(std::move(op), {first, fade.get()}, [&](const protocol::Crossfade& sent) {
        if (voice) roster.add(voice, sent.play);
        roster.add(fade);
    });
    return {Voice{voice}, Fade{std::move(fade)}};
}

void Session::abortFade(const FadeRecord& fade) {
    call([&] {
        if (fade.ended || roster.latestFadeOn(fade.target) != &fade) return;
        protocol::CancelFade op{fade.target};
        roster.predict(op);
        ring_.push(std::move(op));
    });
}

}  // namespace cued::detail
