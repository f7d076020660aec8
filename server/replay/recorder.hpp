#pragma once

#include <map>
#include <set>

#include "server/replay/format.hpp"
#include "server/replay/spool.hpp"

namespace cued::replay {

// Writes the engine's journal as a log. Control thread; only the destructor waits for the disk.
//
// While Engine::keepJournal is on, pass on every Host::load, Host::onEntry and Host::onRefusal, whatever
// its stage.
class Recorder {
public:
    // One stage of a running daemon.
    struct Opening {
        std::string stage;
        std::vector<engine::Entry> state;  // Engine::describeLive
        Frame origin = 0;                  // Engine::rendered, which becomes the log's frame 0
    };

    // `header` has the daemon's settings, with absolute paths. With no `opening`, the engine must be new.
    // `onEnd` is called on another thread. Throws std::system_error if the file cannot be made,
    // or holds something other than a log.
    Recorder(const std::filesystem::path& log, Header header, std::optional<Opening> opening,
             Spool::OnEnd onEnd);

    void onLoad(const engine::LoadJob& job);
    // In place of onLoad, where Host::load returns its result.
    void onLoadedAtOnce(const engine::LoadJob& job, const engine::LoadResult& result);
    void onEntry(const engine::Entry& entry);
    void onRefusal(ClientId client, std::string_view op, const Error& error);
    // Several times a second. Marks the time if there has been sound, and no line for a while.
    void onTick(Frame rendered, bool sounding);
    // After the last collect(). For a replay as long as the capture: Engine::rendered less Engine::latency.
    // Without this the log reads as cut off.
    void finish(Frame end);

private:
    std::string relative(const std::string& path) const;
    std::string openingText(Header header, const std::vector<engine::Entry>& state) const;
    bool admit(const engine::Entry& entry);
    void write(const Stamp& stamp, const protocol::Message& body);

    const std::filesystem::path folder_;
    const std::filesystem::path assetRoot_;
    const double framesPerMs_;
    std::optional<std::string> stage_;
    Frame origin_ = 0;
    Frame latest_ = 0;  // that the log tells of
    bool soundUnmarked_ = false;

    std::map<std::int64_t, std::vector<std::filesystem::path>> filesByLoad_;
    std::set<ClientId> onStage_;
    // A refusal comes before the entry that says which stage its client is on.
    std::map<ClientId, std::vector<Refused>> unplaced_;
    std::string line_;
    std::optional<Spool> spool_;
};

}  // namespace cued::replay
