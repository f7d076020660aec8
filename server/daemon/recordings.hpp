#pragma once

#include <list>

#include "server/daemon/clients.hpp"
#include "server/engine/engine.hpp"
#include "server/replay/recorder.hpp"

namespace cued::daemon {

// The logs being written: the whole daemon's, and single stages'.
class Recordings {
public:
    using OnStopped = std::function<void(const std::optional<std::string>& fault)>;

    Recordings(EventLoop& loop, engine::Engine& engine, Clients& clients, replay::Header header);

    // Before the engine's first input. Throws std::runtime_error.
    void recordAll(const std::filesystem::path& log);
    // Both throw Error. `onStopped` comes once the file is whole.
    void start(const std::string& stage, const std::filesystem::path& log);
    void stop(const std::string& stage, OnStopped onStopped);
    // Waits for the disk. False if a log was cut short.
    bool finish(dsp::Frame end);
    std::vector<std::string> paths() const;

    void onLoad(const engine::LoadJob& job);
    void onLoadedAtOnce(const engine::LoadJob& job, const engine::LoadResult& result);
    void onEntry(const engine::Entry& entry);
    void onRefusal(ClientId client, std::string_view op, const Error& error);

private:
    struct Recording {
        std::filesystem::path path;
        std::optional<std::string> stage;
        ClientId startMark = 0;  // until the journal has passed it
        ClientId stopMark = 0;
        bool finished = false;
        OnStopped onStopped;
        std::optional<std::string> fault;  // the spool's thread writes it, last of all
        std::optional<replay::Recorder> recorder;
    };
    using Place = std::list<Recording>::iterator;

    Recording& open(const std::filesystem::path& log, std::optional<replay::Recorder::Opening> opening);
    Place findRunning(const std::string& stage);
    ClientId markJournal(const std::string& stage);
    void onEnd(Place place);
    void tick();

    EventLoop& loop_;
    engine::Engine& engine_;
    Clients& clients_;
    const replay::Header header_;
    std::list<Recording> recordings_;
    Timer ticker_{loop_};
    bool wholeLogFailed_ = false;
};

}  // namespace cued::daemon
