#include <cued/client.hpp>

#include "client-lib/src/courier.hpp"
#include "protocol/daemon_ops.hpp"
#include "protocol/limits.hpp"

namespace cued {
namespace {

template <class Argument>
detail::Callback erasing(std::function<void(const Argument&)> handler) {
    return [handler = std::move(handler)](const void* argument) {
        handler(*static_cast<const Argument*>(argument));
    };
}

protocol::Play playOf(std::string_view cue, const PlayOptions& options) {
    return {.cue = std::string{cue}, .options = options};
}

}  // namespace

Easing sampleEasing(const std::function<double(double)>& curve) {
    constexpr int steps = 256;
    std::vector<double> values;
    values.reserve(steps + 1);
    for (int step = 0; step <= steps; ++step) values.push_back(curve(static_cast<double>(step) / steps));
    return values;
}

Frame::Frame(Client& client, std::optional<double> t, std::optional<double> timeScale)
    : session_{*client.session_}, outermost_{session_.beginFrame()} {
    try {
        if (t || timeScale) session_.send(protocol::Tick{t, timeScale});
    } catch (...) {
        if (outermost_) session_.endFrame();
        throw;
    }
}

Frame::~Frame() {
    if (outermost_) session_.endFrame();
}

Client::Client(ClientOptions options)
    : session_{std::make_shared<detail::Session>(std::move(options))},
      courier_{std::make_unique<detail::Courier>(*session_)} {
    try {
        courier_->awaitConnection();
    } catch (const Error& error) {
        if (session_->options.mustConnect) throw;
        session_->dispatcher.report(error);
    }
}

Client::~Client() = default;

void Client::poll() {
    session_->dispatcher.poll();
}

void Client::sync() {
    session_->sync();
}

void Client::tick(double t, std::optional<double> timeScale) {
    session_->send(protocol::Tick{t, timeScale});
}

Subscription Client::subscribe(std::string_view topic, std::function<void(const void*)> handler) {
    return session_->dispatcher.subscribe(topic, std::move(handler));
}

Subscription Client::onAnyEvent(std::function<void(const std::string&)> handler) {
    return subscribe(detail::Dispatcher::anyEvent, erasing(std::move(handler)));
}

Subscription Client::onError(std::function<void(const Error&)> handler) {
    return subscribe(detail::Dispatcher::errors, erasing(std::move(handler)));
}

Subscription Client::onUnlock(std::function<void()> handler) {
    return session_->onUnlock(std::move(handler));
}

void Client::define(std::string_view cue, const Spec& spec, const CueOptions& options,
                    std::optional<bool> keep) {
    session_->declare(protocol::Define{std::string{cue}, spec, keep, options});
}

Pending Client::load(std::string_view cue, std::string_view path, const CueOptions& options,
                     std::optional<bool> keep) {
    return Pending{session_->declare(protocol::Load{
        .cue = std::string{cue}, .path = std::string{path}, .keep = keep, .options = options})};
}

Pending Client::loadBank(std::string_view path) {
    return Pending{
        session_->ask(protocol::LoadBank{.path = std::string{path}}, session_->options.loadTimeout)};
}

Pending Client::registerSound(std::string_view cue, Buffer buffer, const CueOptions& options,
                              std::optional<bool> keep) {
    if (buffer.bytes().size() > limits::registerBytes) {
        throw Error{ErrorCode::limit,
                    "a buffer may be at most " + std::to_string(limits::registerBytes) + " bytes"};
    }
    protocol::Register op{.cue = std::string{cue}, .keep = keep, .options = options};
    if (const auto& format = buffer.format()) {
        op.rate = format->rate;
        op.channels = format->channels;
    }
    return Pending{session_->declare(std::move(op), std::move(buffer))};
}

void Client::unregisterSound(std::string_view cue) {
    session_->send(protocol::Unregister{std::string{cue}});
}

void Client::unload(std::string_view cue) {
    session_->send(protocol::Unload{std::string{cue}});
}

void Client::play(std::string_view cue, const PlayOptions& options) {
    session_->play(cue, options);
}

Voice Client::start(std::string_view cue, const PlayOptions& options) {
    return session_->start(playOf(cue, options));
}

Voice Client::playRandom(std::vector<std::string> cues, const PlayOptions& options) {
    return session_->start({.oneOf = std::move(cues), .options = options});
}

Voice Client::playOnce(std::string_view cue, const PlayOptions& options) {
    return session_->start({.cue = std::string{cue}, .once = true, .options = options});
}

Request Client::requestOnce(std::string_view cue, const PlayOptions& options, Duration fadeOut) {
    return session_->acquire({.fadeOutMs = fadeOut.count(), .play = playOf(cue, options)});
}

void Client::loop(std::string_view cue, const PlayOptions& options) {
    session_->send(protocol::Loop{std::string{cue}, options});
}

void Client::place(std::string_view cue, const Point& at, const Point& facing, const Point& velocity) {
    session_->place(cue, at, facing, velocity);
}

Fade Client::crossfade(std::string_view from, std::string_view to, Duration duration,
                       const PlayOptions& options, Easing easing) {
    protocol::Crossfade op{
        {.cue = std::string{from}}, duration.count(), std::move(easing), {}, playOf(to, options)};
    return session_->crossfade(std::move(op), true).fade;
}

Crossfade Client::crossfade(Target from, std::string_view to, Duration duration, const PlayOptions& options,
                            Easing easing) {
    return session_->crossfade(
        {std::move(from), duration.count(), std::move(easing), {}, playOf(to, options)}, false);
}

void Client::set(Target target, const Changes& changes) {
    session_->send(protocol::Set{std::move(target), changes});
}

void Client::stop(Target target, Duration fade) {
    session_->send(protocol::Stop{std::move(target), fade.count()});
}

Fade Client::fade(Target target, double to, Duration duration, Easing easing) {
    return session_->fade({std::move(target), to, duration.count(), std::move(easing)});
}

Fade Client::fadeOut(Target target, Duration duration, Easing easing) {
    return session_->fade({std::move(target), 0, duration.count(), std::move(easing), true});
}

void Client::cancelFade(Target target) {
    session_->send(protocol::CancelFade{std::move(target)});
}

void Client::configure(const Settings& settings) {
    session_->send(protocol::Configure{settings});
}

void Client::setMuted(bool muted) {
    session_->send(protocol::SetMuted{muted});
}

void Client::setListener(const Listener& listener) {
    session_->send(protocol::SetListener{listener});
}

void Client::setFocused(bool focused) {
    session_->send(protocol::Focus{focused});
}

void Client::setSnapshot(std::string_view snapshot, double weight, Duration blend) {
    session_->send(protocol::Snapshot{std::string{snapshot}, weight, blend.count()});
}

void Client::unlock() {
    session_->send(protocol::Unlock{});
}

void Client::destroy() {
    session_->update([&] { session_->banks.clear(); });
    session_->send(protocol::Destroy{});
}

Source Client::addSource(const SourceOptions& options) {
    return session_->addSource(options);
}

Node Client::addNode(std::string_view name, std::string_view cue, const NodeOptions& options) {
    return session_->addNode({std::string{name}, std::string{cue}, options});
}

void Client::removeNode(std::string_view name) {
    session_->send(protocol::RemoveNode{std::string{name}});
}

void Client::setAudible(std::string_view node, const std::optional<std::vector<bool>>& rows) {
    protocol::SetAudible op{std::string{node}};
    if (rows) op.rows.emplace(rows->begin(), rows->end());
    session_->send(std::move(op));
}

void Client::setSlice(const Slice& slice) {
    session_->send(protocol::SetSlice{slice});
}

void Client::waypoint(Passage passage, const std::vector<std::pair<int, Interval>>& when) {
    protocol::Waypoint op{.on = passage};
    for (const auto& [dimension, interval] : when) op.when.emplace_back(std::to_string(dimension), interval);
    session_->send(std::move(op));
}

void Client::setAnchor(std::string_view anchor, const Point& min, const Point& max) {
    session_->send(protocol::SetAnchor{std::string{anchor}, min, max});
}

bool Client::connected() const {
    return session_->read([&] { return session_->connected; });
}

std::string Client::stage() const {
    return session_->read([&] { return session_->stage; });
}

bool Client::hasCue(std::string_view cue) const {
    return session_->read([&] { return session_->mirror.cues[cue].declared.value(session_->calls); });
}

bool Client::looping(std::string_view cue) const {
    return session_->read([&] { return session_->mirror.cues[cue].looping.value(session_->calls); });
}

bool Client::muted() const {
    return session_->read([&] { return session_->mirror.muted.value(session_->calls); });
}

bool Client::unlocked() const {
    return session_->read([&] { return session_->mirror.unlocked; });
}

double Client::masterVolume() const {
    return session_->read([&] { return session_->mirror.masterVolume.value(session_->calls); });
}

std::vector<std::string> Client::channels() const {
    return session_->read([&] { return session_->mirror.channels.names(); });
}

double Client::channelVolume(std::string_view channel) const {
    return session_->read([&] { return session_->mirror.channels[channel].volume.value(session_->calls); });
}

bool Client::channelMuted(std::string_view channel) const {
    return session_->read([&] { return session_->mirror.channels[channel].muted.value(session_->calls); });
}

bool Client::channelPaused(std::string_view channel) const {
    return session_->read([&] { return session_->mirror.channels[channel].paused.value(session_->calls); });
}

Future<Stats> Client::stats() {
    return Future<Stats>{
        session_->ask(protocol::GetStats{}, session_->options.timeout, detail::readWhole<Stats>)};
}

Future<double> Client::clockMs() {
    const auto reader = [](protocol::Json reply) -> detail::Outcome::Value {
        return std::make_shared<double>(protocol::readTrusted<protocol::State>(reply).clockMs);
    };
    return Future<double>{session_->ask(protocol::GetState{}, session_->options.timeout, reader)};
}

}  // namespace cued
