#pragma once

#include "client-lib/src/record_list.hpp"
#include "client-lib/src/records.hpp"

namespace cued::detail {

// This client's live voices, sources, requests, fades and nodes. Needs the session's lock.
class Roster {
public:
    Roster(const Calls& calls, const Mirror& mirror, Dispatcher& dispatcher)
        : calls_{calls}, mirror_{mirror}, dispatcher_{dispatcher} {}

    void add(const std::shared_ptr<VoiceRecord>& voice, const protocol::Play& play);
    void add(const std::shared_ptr<SourceRecord>& source);
    void add(const std::shared_ptr<RequestRecord>& request);
    void add(const std::shared_ptr<FadeRecord>& fade);
    void add(const std::shared_ptr<NodeRecord>& node);

    void predict(const protocol::Stop& op) { predictStop(op.target); }
    void predict(const protocol::Set& op);
    void predict(VoiceRecord& voice, const Changes& changes);
    void predict(SourceRecord& source, const Changes& changes);
    void predict(const protocol::Fade& op) { predict(protocol::Set{op.target, {.volume = op.to}}); }
    void predict(const protocol::CancelFade& op);
    void predict(const protocol::Crossfade& op);
    void predict(const protocol::Release& op);
    void predict(const protocol::SetSource& op);
    void predict(const protocol::RemoveSource& op);
    void predict(const protocol::RemoveNode& op);
    void predict(const protocol::Destroy& op);
    void predict(const protocol::Focus& /*op*/) { paceAll(); }
    void predict(const protocol::Snapshot& /*op*/) { paceAll(); }

    // A voice or a source that the daemon still has, or soon will.
    bool knows(Id id) const { return voices_.contains(id) || sources_.contains(id); }
    // The game has stopped, removed or released it.
    bool unwanted(Id id) const;
    // The last of this client's fades on it, if that is still running.
    FadeRecord* latestFadeOn(const Target& target) const;

    void follow(protocol::View event, Id self);
    // The daemon carried it out.
    void accept(const protocol::SetSource& op);
    // Events were missed: these questions find what has changed. How a record began and ended is never
    // missed.
    std::vector<Command> doubt();
    void adopt(const protocol::Get& question, protocol::Json answer);
    // The mirror's pauses or speeds may have changed.
    void paceAll() { paceOn({.all = true}); }
    // Its request was refused or dropped.
    void abandon(Id id);
    // The connection has gone: ends all that a new one cannot take up.
    void loseConnection();
    std::vector<Command> restoration() const;
    void close();

private:
    // The daemon has taken the call that made it.
    bool taken(const Record& record) const { return record.madeBy <= calls_.confirmed; }
    template <class T>
    std::vector<Id> takenIn(const RecordList<T>& records) const {
        return records.idsWhere([this](const Record& record) { return taken(record); });
    }

    void putOnChannel(VoiceRecord& voice, const std::string& channel);
    void takeOffChannel(VoiceRecord& voice);
    // Of a channel, a source or all.
    void forEachOn(const Target& target, const std::function<void(VoiceRecord&)>& visit) const;
    void paceOn(const Target& target);
    void followPace(const Settings& changed);
    double clockMsOf(const VoiceRecord& voice) const;
    void pace(VoiceRecord& voice) const;
    void predictStop(const Target& target);
    void followDestroy();
    void followVoice(protocol::View event, Id self);
    void followFade(const FadeEnded& event, Id self);
    void adopt(VoiceRecord& voice, const protocol::VoiceState& state);
    LiveValues* valuesOf(const Target& target) const;
    void endVoice(Id id, EndReason reason);
    void endVoiceHere(Id id, EndReason reason);
    void endRequest(Id id, bool finished);
    void endFade(Id id, bool completed);

    const Calls& calls_;
    const Mirror& mirror_;
    Dispatcher& dispatcher_;
    RecordList<VoiceRecord> voices_;
    std::map<std::string, VoiceSet> byChannel_;
    RecordList<SourceRecord> sources_;
    RecordList<RequestRecord> requests_;
    RecordList<FadeRecord> fades_;
    ByName<Id> latestFades_;
    ByName<std::shared_ptr<NodeRecord>> nodes_;
};

}  // namespace cued::detail
