#pragma once

#include <map>
#include <set>

#include "protocol/bank_file.hpp"
#include "server/daemon/banks/file_watcher.hpp"
#include "server/engine/engine.hpp"

namespace cued::daemon {

// Serves `loadBank`, and applies every bank and sound file again when it is saved. It does so through
// ordinary requests, so a recording holds them. Everything here belongs to the control thread.
class Banks {
public:
    using ClientId = engine::ClientId;
    using Path = std::filesystem::path;

    class Driver {
    public:
        virtual ~Driver() = default;
        // Any thread. The job runs later, on the control thread, where it may call Engine::apply.
        virtual void post(std::function<void()> job) = 0;
        virtual ClientId newClient() = 0;
        virtual void deliver(ClientId client, std::string_view reply) = 0;
        // To be handed to resume() after a crash, as are those from describe().
        virtual void remember(std::string_view stage, protocol::View bank) = 0;
    };

    Banks(engine::Engine& engine, Driver& driver);

    void load(ClientId client, const protocol::LoadBank& op, const std::string& id);
    // True while the client's bank is being read. Its later requests must wait, to stay in order.
    bool holding(ClientId client) const { return reading_.contains(client); }
    void onClosed(ClientId client);

    std::vector<protocol::Message> describe(std::string_view stage) const;
    // Watches a bank whose contents the stage already has.
    void resume(const std::string& stage, const protocol::LoadBank& bank);

    // These three may be called from inside the engine. A reply that is taken must not be sent.
    bool takeReply(ClientId client, std::string_view line);
    void onChange(std::string_view stage, protocol::View change);
    void onStageRemoved(std::string_view stage);

private:
    struct Bank {
        std::vector<Path> awaited;  // while it is refused: its sounds, as saving one may mend it
    };
    struct Stage {
        std::map<Path, Bank> banks;
        std::map<std::string, std::vector<Path>> cues;
        std::set<std::pair<Path, std::string>> players;  // the same, by file
    };
    using Done = std::function<void(const std::optional<Error>&)>;
    using Read = std::function<void(const protocol::BankFile&)>;

    void read(const Path& bank, Read then);
    void apply(ClientId client, protocol::Message op, Done done);
    void applyAsTool(const std::string& stage, protocol::Message op, Done done);
    void applyFirst(ClientId client, const std::string& id, const Path& path, const protocol::BankFile& file);

    void onSaved(const std::vector<Path>& files);
    void readAgain(const std::string& stage, const Path& path);
    void applyAgain(const std::string& stage, const Path& path, const protocol::BankFile& file);
    Bank* findBank(const std::string& stage, const Path& path);

    void setFiles(std::string_view stageName, const std::string& cue, std::vector<Path> files);
    void rewatch(std::vector<Path>& watched, std::vector<Path> files);

    engine::Engine& engine_;
    Driver& driver_;
    std::map<std::string, Stage, std::less<>> stages_;
    std::set<ClientId> reading_;
    std::map<ClientId, std::map<std::string, Done, std::less<>>> owed_;  // by the id that the reply will have
    std::uint64_t requests_ = 0;
    FileWatcher watcher_;
};

}  // namespace cued::daemon
