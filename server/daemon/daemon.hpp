#pragma once

#include "server/daemon/banks/banks.hpp"
#include "server/daemon/clients.hpp"
#include "server/daemon/listener.hpp"
#include "server/daemon/loader.hpp"
#include "server/daemon/output/capture.hpp"
#include "server/daemon/output/output.hpp"
#include "server/daemon/recordings.hpp"
#include "server/daemon/service.hpp"
#include "server/daemon/state/saved_state.hpp"
#include "server/daemon/state/saved_tweaks.hpp"

namespace cued::daemon {

// Joins the engine to the socket, the output and the disk. All of it runs on the control thread, in turns.
class Daemon final : engine::Host, Clients::Handler, Output::Observer, Banks::Driver {
public:
    // Throws std::runtime_error if it cannot start.
    explicit Daemon(const Options& options);
    // Returns the exit status.
    int run();

private:
    struct Peer {
        bool onStage = false;
        bool waiting = false;      // for one of the daemon's own ops
        dsp::Frame settledAt = 0;  // by when the mixer has answered its last request
        std::size_t burst = 0;     // its requests since the mixer last caught up
        dsp::Frame burstSettledAt = 0;
    };

    // daemon.cpp: starting, turns and ending.
    void startServing();
    void watchLifeline();
    void turn(const Task& work) override;
    void poll();
    void schedulePoll(Clock::time_point now);
    // By this frame the mixer will have taken what is applied now.
    dsp::Frame nextSettled() const { return engine_.rendered() + dsp::Frame{2} * config_.block; }
    void updateSounding();
    bool busy() const { return !serving_ || sounding_ || collected_ < settledAt_ || loader_.busy(); }
    void whileIdle(Clock::duration idleFor);
    void end(int status);
    void finish();

    void onOutputOpened(const std::string& device) override;
    void onOutputLost(const std::string& device, const std::string& reason, bool missing) override;
    void onOutputTried() override;
    Demand demand(Clock::time_point now) const;
    void unlockStages();

    // hosting.cpp: between the clients, the engine and the saved state.
    void onConnect(ClientId client) override;
    void onRequest(ClientId client, const protocol::Request& request, std::string_view line) override;
    void onClose(ClientId client) override;
    bool holding(ClientId client) const override;
    bool owes(ClientId client) const override;
    void restore(const SavedStage& saved);
    void recallTweaks(const std::string& stage);

    void sendReply(ClientId client, std::string_view line) override;
    void sendEvent(ClientId client, std::string_view line) override;
    void sendOwedEvent(ClientId client, std::string_view line) override { clients_.sendReply(client, line); }
    std::optional<engine::LoadResult> load(const engine::LoadJob& job) override;
    void onRefusal(ClientId client, std::string_view op, const Error& error) override;
    void onEntry(const engine::Entry& entry) override;
    void onLastingChange(std::string_view stage, protocol::View change) override;
    void onStageRemoved(std::string_view stage) override;

    void post(Task job) override;
    ClientId newClient() override { return clients_.newId(); }
    void deliver(ClientId client, std::string_view reply) override { clients_.sendReply(client, reply); }
    void remember(std::string_view stage, protocol::View bank) override { state_.onChange(stage, bank); }

    // own_ops.cpp: the ops of daemon_ops.hpp.
    using Answer = std::function<void(const std::optional<Error>& refusal, protocol::View body)>;
    bool handleOwnOp(ClientId client, const protocol::Request& request);
    // Holds the client's further requests until the answer is called, at once or later.
    Answer answerTo(ClientId client, const protocol::Request& request);
    protocol::Status status() const;
    void record(ClientId client, const protocol::Record& request, const Answer& answer);

    const Options options_;
    const Clock::time_point started_ = Clock::now();
    // Before the loop, whose waiting tasks may hold its sounds.
    assets::Library library_;
    EventLoop loop_;
    Listener listener_;
    Service service_;
    const engine::Config config_;
    engine::Engine engine_;
    const std::unique_ptr<Capture> capture_;
    Pump pump_;
    Clients clients_;
    Loader loader_;
    Recordings recordings_;
    Banks banks_;
    SavedState state_;
    SavedTweaks tweaks_;
    Output output_;
    Timer pollTimer_;
    std::optional<Watch> lifeline_;

    std::unordered_map<ClientId, Peer> peers_;
    ClientId asking_ = 0;
    // The request that the engine is applying, with the line that it came as.
    protocol::View applying_;
    std::string_view applyingLine_;
    std::optional<std::string> restoring_;
    bool inTurn_ = false;
    bool serving_ = false;
    bool unlocked_ = false;
    bool sounding_ = false;
    Clock::time_point soundingSeen_;
    dsp::Frame collected_ = 0;
    dsp::Frame settledAt_ = 0;
    Clock::time_point pollAt_ = Clock::time_point::max();
    Clock::time_point lastBusy_ = Clock::now();
    bool trimmed_ = false;
    // None after a signal, which may be a restart beneath a running game.
    std::optional<int> status_;
};

}  // namespace cued::daemon
