#include "server/daemon/recordings.hpp"

#include <algorithm>

#include "protocol/requests.hpp"
#include "server/daemon/earlier_files.hpp"
#include "server/daemon/log.hpp"
#include "server/engine/inputs.hpp"

namespace cued::daemon {

Recordings::Recordings(EventLoop& loop, engine::Engine& engine, Clients& clients, replay::Header header)
    : loop_{loop}, engine_{engine}, clients_{clients}, header_{std::move(header)} {}

Recordings::Recording& Recordings::open(const std::filesystem::path& log,
                                        std::optional<replay::Recorder::Opening> opening) {
    makeRoomForRecording(log);
    std::list<Recording> made(1);
    const auto place = made.begin();
    place->path = log;
    if (opening) place->stage = opening->stage;
    place->recorder.emplace(log, header_, std::move(opening),
                            [this, place](const std::optional<std::string>& fault) {
                                place->fault = fault;
                                loop_.post([this, place] { onEnd(place); });
                            });
    recordings_.splice(recordings_.end(), made);
    engine_.keepJournal(true);
    if (recordings_.size() == 1) ticker_.after({}, [this] { tick(); });
    return *place;
}

void Recordings::tick() {
    if (recordings_.empty()) return;
    const bool sounding = engine_.activity().sounding();
    for (Recording& each : recordings_) {
        if (each.startMark == 0 && each.stopMark == 0) each.recorder->onTick(engine_.rendered(), sounding);
    }
    ticker_.after(std::chrono::milliseconds{125}, [this] { tick(); });
}

void Recordings::recordAll(const std::filesystem::path& log) {
    open(log, std::nullopt);
}

Recordings::Place Recordings::findRunning(const std::string& stage) {
    return std::ranges::find_if(
        recordings_, [&](const Recording& each) { return each.stage == stage && each.stopMark == 0; });
}

// The journal runs behind the requests. A visit by a client that does nothing shows where in it "now" is.
ClientId Recordings::markJournal(const std::string& stage) {
    const ClientId mark = clients_.newId();
    engine_.apply(mark, {protocol::Message::of(protocol::Hello{.stage = stage, .tool = true})});
    engine_.apply(mark, {protocol::Message::of(engine::Close{})});
    return mark;
}

void Recordings::start(const std::string& stage, const std::filesystem::path& log) {
    const std::string shown = protocol::quote(log.native());
    if (!log.is_absolute() || log.native().find('\0') != std::string::npos) {
        throw Error{ErrorCode::badPath, shown + " is not an absolute path"};
    }
    std::error_code ignored;
    if (std::filesystem::exists(log, ignored) && !std::filesystem::is_regular_file(log, ignored)) {
        throw Error{ErrorCode::badPath, shown + " is not a regular file"};
    }
    for (const Recording& each : recordings_) {
        if ((each.stage == stage && each.stopMark == 0) ||
            std::filesystem::equivalent(each.path, log, ignored)) {
            throw Error{ErrorCode::conflict, "already recording to " + protocol::quote(each.path.native())};
        }
    }
    try {
        Recording& recording = open(log, {{stage, engine_.describeLive(stage), engine_.rendered()}});
        recording.startMark = markJournal(stage);
    } catch (const std::runtime_error& error) {
        throw Error{ErrorCode::badPath, error.what()};
    }
}

void Recordings::stop(const std::string& stage, OnStopped onStopped) {
    const auto place = findRunning(stage);
    if (place == recordings_.end()) {
        throw Error{ErrorCode::conflict, "stage " + protocol::quote(stage) + " is not being recorded"};
    }
    place->onStopped = std::move(onStopped);
    place->stopMark = markJournal(stage);
}

void Recordings::onEnd(Place place) {
    const OnStopped onStopped = std::move(place->onStopped);
    const std::optional<std::string> fault = place->fault;
    if (fault) logWarning("the recording " + place->path.string() + " stopped: " + *fault);
    if (fault && !place->stage) wholeLogFailed_ = true;
    recordings_.erase(place);
    if (recordings_.empty()) engine_.keepJournal(false);
    if (onStopped) onStopped(fault);
}

bool Recordings::finish(dsp::Frame end) {
    bool whole = !wholeLogFailed_;
    for (Recording& each : recordings_) {
        if (!each.finished) each.recorder->finish(end);
        each.recorder.reset();
        if (each.fault) logFatal("the recording " + each.path.string() + " stopped: " + *each.fault);
        whole = whole && !each.fault;
    }
    recordings_.clear();
    return whole;
}

std::vector<std::string> Recordings::paths() const {
    std::vector<std::string> paths;
    for (const Recording& each : recordings_) paths.push_back(each.path);
    return paths;
}

void Recordings::onLoad(const engine::LoadJob& job) {
    for (Recording& each : recordings_) each.recorder->onLoad(job);
}

void Recordings::onLoadedAtOnce(const engine::LoadJob& job, const engine::LoadResult& result) {
    for (Recording& each : recordings_) each.recorder->onLoadedAtOnce(job, result);
}

void Recordings::onEntry(const engine::Entry& entry) {
    for (Recording& each : recordings_) {
        if (each.finished) continue;
        if (each.startMark != 0) {
            if (entry.client == each.startMark && entry.input.as<engine::Close>() != nullptr)
                each.startMark = 0;
        } else if (each.stopMark != 0 && entry.client == each.stopMark) {
            each.recorder->finish(entry.frame + header_.block);
            each.finished = true;
        } else {
            each.recorder->onEntry(entry);
        }
    }
}

void Recordings::onRefusal(ClientId client, std::string_view op, const Error& error) {
    for (Recording& each : recordings_) {
        if (each.stopMark == 0) each.recorder->onRefusal(client, op, error);
    }
}

}  // namespace cued::daemon
