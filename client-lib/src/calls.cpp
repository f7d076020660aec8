// The calls that need more than Session::send: the fast ones, and those that make a record.
#include <cmath>

#include "client-lib/src/session.hpp"
#include "protocol/limits.hpp"

namespace cued::detail {
namespace {

// Each of these is false for NaN.
bool inRange(double value, double low, double high) {
    return value >= low && value <= high;
}

bool inRange(const Point& at) {
    return std::abs(at.x) <= limits::coordinate && std::abs(at.y) <= limits::coordinate &&
           std::abs(at.z) <= limits::coordinate;
}

bool isShortAscii(std::string_view name) {
    unsigned outside = 0;
    for (const char each : name) outside |= static_cast<unsigned>(static_cast<signed char>(each) <= 0);
    return outside == 0 && !name.empty() && name.size() <= limits::nameBytes;
}

// Surely valid, and with nothing that a QuickPlay lacks. A new field in PlayOptions breaks the build here.
bool isQuick(const PlayOptions& options) {
    const auto& [at, loop, channel, volume, speed, pan, fadeInMs, offsetMs, delayMs, whenMs, spatial, facing,
                 velocity, source, virtualize, lowpassHz, occlusion, reverb, align, alignTo] = options;
    const bool plain = !loop && fadeInMs == 0 && offsetMs == 0 && !delayMs && !whenMs &&
                       spatial == Spatial{} && !facing && !velocity && virtualize && lowpassHz == 0 &&
                       occlusion == 0 && reverb == 0 && !align && !alignTo;
    return plain && inRange(at) && (!channel || isShortAscii(*channel)) &&
           inRange(volume.value_or(1), 0, 1) && inRange(speed, limits::slowest, limits::fastest) &&
           inRange(pan, -1, 1) && (!source || (*source > 0 && *source <= INT32_MAX && !at));
}

void checkPosition(const Point& at) {
    if (!at || !inRange(at)) protocol::validate(protocol::View::of(protocol::Place{.cue = "-", .at = at}));
}

Id nextRecordId() {
    static std::atomic<Id> last{0};
    return last.fetch_add(1, std::memory_order_relaxed) + 1;
}

}  // namespace

void Session::play(std::string_view cue, const PlayOptions& playOptions) {
    const bool quick = isQuick(playOptions);
    if (!quick) check(playOptions);
    if (playOptions.loop)
        throw Error{ErrorCode::badField, "a loop needs a way to stop it: use start() or loop()"};
    call([&] {
        mirror.predictPlay(cue, playOptions);
        if (ring_.flooded()) {
            ++playsDropped_;
        } else if (quick) {
            const auto& channel = playOptions.channel;
            ring_.push(QuickPlay{playOptions.at, playOptions.volume, playOptions.speed, playOptions.pan,
                                 playOptions.source.value_or(0)},
                       {cue, channel ? std::string_view{*channel} : std::string_view{}});
        } else {
            ring_.push(playOptions, {cue});
        }
    });
}

void Session::place(std::string_view cue, const Point& at, const Point& facing, const Point& velocity) {
    // The name travels beside it, and is good if the mirror has it.
    protocol::Place op{"-", at, facing, velocity};
    check(op);
    call([&] {
        mirror.cues.require(cue);
        ring_.push(std::move(op), {cue});
    });
}

void Session::move(VoiceRecord& voice, const Point& at) {
    checkPosition(at);
    call([&] {
        if (!voice.ended && voice.positioned)
            ring_.push(Position{voice.id, voice.values.moveTo(at, calls.current), false});
    });
}

void Session::move(SourceRecord& source, const Point& at) {
    checkPosition(at);
    call([&] {
        if (!source.ended) ring_.push(Position{source.id, source.values.moveTo(at, calls.current), true});
    });
}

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
        if (fade.ended || !roster.isLatest(fade)) return;
        protocol::CancelFade op{fade.target};
        roster.predict(op);
        ring_.push(std::move(op));
    });
}

}  // namespace cued::detail
