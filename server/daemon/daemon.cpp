#include "server/daemon/daemon.hpp"

#include <malloc.h>
#include <sys/stat.h>

#include <algorithm>

#include "protocol/limits.hpp"
#include "server/assets/sofa.hpp"
#include "server/daemon/earlier_files.hpp"
#include "server/daemon/log.hpp"
#include "server/engine/inputs.hpp"

namespace cued::daemon {
namespace {

// The audio thread makes no system calls, so it cannot wake the control thread, which polls it instead.
constexpr std::chrono::milliseconds pollWhileSettling{1};
constexpr std::chrono::milliseconds pollWhileSounding{5};
constexpr std::chrono::milliseconds pollWhileIdle{100};
constexpr std::chrono::seconds quietBeforeRest{2};

engine::Config configFor(const Options& options) {
    return {.rate = options.rate,
            .block = engineBlockFor(options.block),
            .seed = options.seed,
            .layout = options.speakers,
            .head = options.hrtf.empty() ? nullptr : assets::loadHead(options.hrtf, options.rate),
            .assetRoot = options.assetRoot};
}

replay::Header headerFor(const Options& options) {
    return {.rate = options.rate,
            .block = engineBlockFor(options.block),
            .seed = options.seed,
            .speakers = options.speakers,
            .hrtf = options.hrtf.empty() ? std::nullopt : std::optional{options.hrtf.string()},
            .assetRoot = options.assetRoot};
}

std::unique_ptr<Capture> captureFor(const Options& options, const engine::Engine& engine) {
    if (options.capture.empty()) return nullptr;
    makeRoomForCapture(options.capture);
    return std::make_unique<Capture>(options.capture, options.rate, engine.channels(), engine.latency());
}

std::filesystem::path stateFolderFor(const Options& options, const std::filesystem::path& socket) {
    return options.stateDir.empty() ? std::filesystem::absolute(socket.native() + ".state")
                                    : options.stateDir;
}

}  // namespace

Daemon::Daemon(const Options& options)
    : options_{options},
      library_{options.rate, assets::Pace::live, limits::decodedBytes},
      listener_{options.socket},
      config_{configFor(options)},
      engine_{config_, library_, *this},
      capture_{captureFor(options, engine_)},
      pump_{engine_, options.rate, config_.block, capture_.get()},
      clients_{loop_, listener_.descriptor(), *this},
      loader_{loop_, library_,
              [this](std::int64_t load, const engine::LoadResult& result) {
                  turn([&] { engine_.finishLoad(load, result); });
              }},
      recordings_{loop_, engine_, clients_, headerFor(options)},
      banks_{engine_, *this},
      state_{engine_, banks_, stateFolderFor(options, listener_.path())},
      tweaks_{engine_, options.stateDir.empty() ? defaultTweakFolder() : options.stateDir},
      output_{loop_, pump_, options, *this},
      pollTimer_{loop_} {
    if (!options.record.empty()) recordings_.recordAll(options.record);
    if (!options.isPrivate) return;
    struct stat input{};
    if (fstat(STDIN_FILENO, &input) != 0 || (!S_ISFIFO(input.st_mode) && !S_ISSOCK(input.st_mode))) {
        throw std::runtime_error("--private needs a pipe as standard input");
    }
    lifeline_.emplace(loop_, STDIN_FILENO);
    watchLifeline();
}

int Daemon::run() {
    turn([this] {
        for (const SavedStage& saved : state_.read()) restore(saved);
        if (capture_ || !options_.record.empty()) unlockStages();
    });
    output_.start();
    loop_.run();
    finish();
    return *status_;
}

// Only once the output has opened or failed, or the first one-shot of whoever started the daemon would be
// lost.
void Daemon::startServing() {
    if (std::exchange(serving_, true)) return;
    lastBusy_ = Clock::now();
    clients_.startAccepting();
    logInfo("listening on " + listener_.path().string());
    Service::ready();
}

void Daemon::watchLifeline() {
    lifeline_->whenReadable([this] {
        std::array<char, 4096> ignored;
        if (read(STDIN_FILENO, ignored.data(), ignored.size()) == 0) return end(0);
        watchLifeline();
    });
}

void Daemon::turn(const Task& work) {
    if (std::exchange(inTurn_, true)) return work();
    output_.catchUp();
    collected_ = engine_.rendered();
    engine_.collect();
    work();
    engine_.commit();
    const auto now = Clock::now();
    if (busy()) lastBusy_ = now;
    output_.setDemand(demand(now));
    // What no one is told of can wait for the next poll, and be saved in fewer writes.
    if (clients_.hasOutput()) {
        tweaks_.save();
        state_.save();
    }
    clients_.flush();
    schedulePoll(now);
    inTurn_ = false;
}

void Daemon::poll() {
    pollAt_ = Clock::time_point::max();
    turn([this] {
        engine_.reportLoad(pump_.load(), pump_.underruns());
        engine_.expire();
        updateSounding();
    });
    tweaks_.save();
    state_.save();
    const auto now = Clock::now();
    service_.progress(collected_, now);
    whileIdle(now - lastBusy_);
}

void Daemon::schedulePoll(Clock::time_point now) {
    const auto delay = collected_ < settledAt_ ? pollWhileSettling
                       : sounding_             ? pollWhileSounding
                                               : pollWhileIdle;
    const auto due = now + delay;
    if (due >= pollAt_) return;
    pollAt_ = due;
    pollTimer_.after(delay, [this] { poll(); });
}

// This visits every voice, so a sound's end is noticed at leisure.
void Daemon::updateSounding() {
    const auto now = Clock::now();
    if (sounding_ && now - soundingSeen_ < pollWhileIdle) return;
    soundingSeen_ = now;
    sounding_ = engine_.activity().sounding();
}

void Daemon::whileIdle(Clock::duration idleFor) {
    if (idleFor < quietBeforeRest) {
        trimmed_ = false;
    } else if (!std::exchange(trimmed_, true)) {
        malloc_trim(0);
    }
    if (options_.exitWhenIdle && clients_.empty() && !busy() && idleFor >= *options_.exitWhenIdle) end(0);
}

void Daemon::end(int status) {
    status_ = status;
    loop_.stop();
}

void Daemon::finish() {
    Service::stopping();
    listener_.stopListening();
    output_.stop();
    const dsp::Frame last = pump_.finish();
    engine_.collect(last);
    tweaks_.save();

    std::vector<std::string> resumed;
    for (const protocol::StageStatus& stage : engine_.stages()) {
        const bool inUse = std::ranges::any_of(stage.clients, &protocol::ClientStatus::game);
        if (!serving_ || (inUse && !status_ && !options_.isPrivate)) resumed.push_back(stage.stage);
    }
    state_.keepOnly(resumed);
    clients_.flush();

    status_ = status_.value_or(0);
    if (!recordings_.finish(last)) status_ = failedStatus;
    try {
        if (capture_) capture_->finish();
    } catch (const std::runtime_error& error) {
        logFatal(error.what());
        status_ = failedStatus;
    }
    listener_.unlock();
    // Neither a frozen sound server nor a long decode may keep the process alive.
    if (!output_.close() || loader_.busy()) std::_Exit(*status_);
}

void Daemon::onOutputOpened(const std::string& device) {
    turn([&] {
        unlockStages();
        engine_.announce(DeviceOpened{device});
    });
    const std::string news = "playing through " + protocol::quote(device);
    logInfo(news);
    Service::status(news);
    startServing();
}

void Daemon::onOutputLost(const std::string& device, const std::string& reason, bool missing) {
    if (missing && !serving_ && device != "default") {
        logFatal(reason);
        clients_.turnAwayWaiting({ErrorCode::conflict, "the daemon cannot start: " + reason});
        return end(usageStatus);
    }
    turn([&] { engine_.announce(DeviceLost{device, reason}); });
    logWarning("no output: " + reason);
    Service::status("no output: " + reason);
    startServing();
}

void Daemon::onOutputTried() {
    turn([] {});
}

Demand Daemon::demand(Clock::time_point now) const {
    if (now - lastBusy_ < quietBeforeRest) return Demand::sound;
    // A loop that waits for the first output is not sounding yet.
    const auto waits = [](const protocol::StageStatus& stage) { return stage.loops + stage.voices > 0; };
    const bool wanted = !clients_.empty() || (!unlocked_ && std::ranges::any_of(engine_.stages(), waits));
    return wanted ? Demand::standby : Demand::none;
}

void Daemon::unlockStages() {
    if (std::exchange(unlocked_, true)) return;
    engine_.apply(0, {protocol::Message::of(engine::OutputOpened{})});
    settledAt_ = nextSettled();
}

}  // namespace cued::daemon
