#include <cued/handles.hpp>

#include "client-lib/src/session.hpp"

namespace cued {
namespace {

using detail::FadeRecord;
using detail::RequestRecord;
using detail::SourceRecord;
using detail::VoiceRecord;

// An empty handle reads as a record that has ended.
template <class Record, class Reading>
auto readRecord(const std::shared_ptr<Record>& record, Reading reading) {
    if (record) return record->session->read([&] { return reading(*record); });
    static Record none{{.ended = true}};
    return reading(none);
}

template <class Value>
Value voiceValue(const std::shared_ptr<VoiceRecord>& record, std::optional<Value> Changes::* member,
                 Value usual) {
    return readRecord(record,
                      [&](const VoiceRecord& voice) { return (voice.values.now().*member).value_or(usual); });
}

// Calls the handler with `result(record)` when the record ends, or now if it has.
template <class Record, class Result, class Reading>
Subscription whenEnded(const std::shared_ptr<Record>& record, detail::Handlers Record::* list,
                       std::function<void(Result)> handler, Reading result) {
    auto waiting = std::make_shared<detail::Handler>([handler = std::move(handler)](const void* argument) {
        handler(*static_cast<const Result*>(argument));
    });
    const auto already = readRecord(record, [&](Record& live) -> std::optional<Result> {
        if (live.ended) return result(live);
        detail::enlist(live.*list, waiting);
        return std::nullopt;
    });
    if (already) waiting->call(&*already);
    return Subscription{std::move(waiting)};
}

template <class Record, class Op>
void control(const std::shared_ptr<Record>& record, Op op) {
    if (record) record->session->sendWhile(record.get(), std::move(op));
}

template <class Record>
Fade fadeRecord(const std::shared_ptr<Record>& record, protocol::Fade op) {
    const bool ended = readRecord(record, [](const Record& each) { return each.ended; });
    return ended ? Fade{} : record->session->fade(std::move(op));
}

detail::Outcome::Value readProgress(protocol::Json reply) {
    const auto state = protocol::readTrusted<protocol::VoiceState>(reply);
    return std::make_shared<Progress>(
        Progress{state.playing, state.positionMs, state.volume, state.loudness});
}

}  // namespace

Id Fade::id() const {
    return record_ ? record_->id : 0;
}

bool Fade::running() const {
    return readRecord(record_, [](const FadeRecord& fade) { return !fade.ended; });
}

bool Fade::completed() const {
    return readRecord(record_, [](const FadeRecord& fade) { return fade.completed; });
}

void Fade::abort() const {
    if (record_) record_->session->abortFade(*record_);
}

bool Fade::wait(std::optional<Duration> timeout) const {
    if (running() && timeout && !record_->outcome->waitFor(*timeout))
        throw Error{ErrorCode::timeout, "the fade was still running when the time to wait was up"};
    if (running()) record_->outcome->get();
    return completed();
}

Subscription Fade::onEnded(std::function<void(bool)> handler) const {
    return whenEnded(record_, &FadeRecord::onEnded, std::move(handler),
                     [](const FadeRecord& fade) { return fade.completed; });
}

Id Voice::id() const {
    return record_ ? record_->id : 0;
}

std::string Voice::cue() const {
    return readRecord(record_, [](const VoiceRecord& voice) { return voice.cue; });
}

std::string Voice::channel() const {
    return readRecord(record_, [](const VoiceRecord& voice) { return voice.channel; });
}

std::optional<double> Voice::startMs() const {
    return readRecord(record_, [](const VoiceRecord& voice) { return voice.startMs; });
}

bool Voice::playing() const {
    return readRecord(record_, [](const VoiceRecord& voice) {
        if (voice.ended || !voice.playing.value(voice.session->calls)) return false;
        return !voice.options.source || voice.session->roster.knows(*voice.options.source);
    });
}

std::optional<EndReason> Voice::endReason() const {
    return readRecord(record_, [](const VoiceRecord& voice) { return voice.endReason; });
}

bool Voice::loops() const {
    return readRecord(record_, [](const VoiceRecord& voice) { return voice.options.loop; });
}

double Voice::volume() const {
    return voiceValue(record_, &Changes::volume, 0.0);
}

double Voice::speed() const {
    return voiceValue(record_, &Changes::speed, 1.0);
}

double Voice::pan() const {
    return voiceValue(record_, &Changes::pan, 0.0);
}

bool Voice::paused() const {
    return voiceValue(record_, &Changes::paused, false);
}

bool Voice::muted() const {
    return voiceValue(record_, &Changes::muted, false);
}

bool Voice::suspended() const {
    return readRecord(record_, [](const VoiceRecord& voice) {
        return !voice.ended && voice.options.loop && (voice.asleep || voice.values.now().suspended == true);
    });
}

std::optional<Vec3> Voice::position() const {
    return readRecord(record_, [](const VoiceRecord& voice) {
        return voice.positioned && !voice.ended ? std::optional{voice.values.now().at.over({})}
                                                : std::nullopt;
    });
}

Future<Progress> Voice::progress() const {
    if (readRecord(record_, [](const VoiceRecord& voice) { return !voice.ended; })) {
        detail::Session& session = *record_->session;
        return Future<Progress>{
            session.ask(protocol::Get{{.voice = id()}}, session.options.timeout, readProgress)};
    }
    auto known = std::make_shared<detail::Outcome>(std::weak_ptr<detail::Session>{}, Duration{});
    known->succeed(std::make_shared<Progress>());
    return Future<Progress>{std::move(known)};
}

const Voice& Voice::set(const Changes& changes) const {
    if (record_) record_->session->set(*record_, changes);
    return *this;
}

const Voice& Voice::setPosition(const Point& at) const {
    if (record_) record_->session->move(*record_, at);
    return *this;
}

void Voice::stop(Duration fade) const {
    control(record_, protocol::Stop{{.voice = id()}, fade.count()});
}

Fade Voice::fadeTo(double volume, Duration duration, Easing easing) const {
    return fadeRecord(record_, {{.voice = id()}, volume, duration.count(), std::move(easing)});
}

Fade Voice::fadeOut(Duration duration, Easing easing) const {
    return fadeRecord(record_, {{.voice = id()}, 0, duration.count(), std::move(easing), true});
}

Crossfade Voice::crossfadeTo(std::string_view cue, Duration duration, const PlayOptions& options,
                             Easing easing) const {
    if (!record_) return {};
    protocol::Play play{.cue = std::string{cue}, .options = options};
    return record_->session->crossfade(
        {{.voice = id()}, duration.count(), std::move(easing), {}, std::move(play)}, false);
}

Subscription Voice::onEnded(std::function<void(EndReason)> handler) const {
    return whenEnded(record_, &VoiceRecord::onEnded, std::move(handler),
                     [](const VoiceRecord& voice) { return voice.endReason.value_or(EndReason::skipped); });
}

Id Request::id() const {
    return record_ ? record_->id : 0;
}

bool Request::active() const {
    return readRecord(record_, [](const RequestRecord& request) { return !request.ended; });
}

void Request::release(std::optional<Duration> fadeOut) const {
    control(record_, protocol::Release{id(), fadeOut ? std::optional{fadeOut->count()} : std::nullopt});
}

Subscription Request::onEnd(std::function<void()> handler) const {
    std::function<void(bool)> ifFinished = [handler = std::move(handler)](bool finished) {
        if (finished) handler();
    };
    return whenEnded(record_, &RequestRecord::onEnd, std::move(ifFinished),
                     [](const RequestRecord& request) { return request.finished; });
}

Id Source::id() const {
    return record_ ? record_->id : 0;
}

bool Source::exists() const {
    return readRecord(record_, [](const SourceRecord& source) { return !source.ended; });
}

Vec3 Source::position() const {
    return readRecord(record_, [](const SourceRecord& source) { return source.values.now().at.over({}); });
}

double Source::volume() const {
    return readRecord(record_,
                      [](const SourceRecord& source) { return source.values.now().volume.value_or(1); });
}

const Source& Source::update(const SourceOptions& options) const {
    control(record_, protocol::SetSource{.source = id(), .options = options});
    return *this;
}

const Source& Source::set(const Changes& changes) const {
    if (record_) record_->session->set(*record_, changes);
    return *this;
}

const Source& Source::setPosition(const Point& at) const {
    if (record_) record_->session->move(*record_, at);
    return *this;
}

void Source::play(std::string_view cue, PlayOptions options) const {
    options.source = id();
    if (exists()) record_->session->play(cue, options);
}

Voice Source::start(std::string_view cue, PlayOptions options) const {
    options.source = id();
    return exists() ? record_->session->start({.cue = std::string{cue}, .options = std::move(options)})
                    : Voice{};
}

Fade Source::fadeTo(double volume, Duration duration, Easing easing) const {
    return fadeRecord(record_, {{.source = id()}, volume, duration.count(), std::move(easing)});
}

void Source::stop(Duration fade) const {
    control(record_, protocol::Stop{{.source = id()}, fade.count()});
}

void Source::remove() const {
    control(record_, protocol::RemoveSource{id()});
}

std::string Node::name() const {
    return record_ ? record_->name : std::string{};
}

bool Node::exists() const {
    return readRecord(record_, [](const detail::NodeRecord& node) { return !node.ended; });
}

void Node::remove() const {
    control(record_, protocol::RemoveNode{name()});
}

}  // namespace cued
