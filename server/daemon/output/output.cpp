#include "server/daemon/output/output.hpp"

#include <future>

#include "protocol/json.hpp"

namespace cued::daemon {
namespace {

constexpr std::string_view nullOutput = "null";
constexpr std::chrono::milliseconds checkPeriod{100};
constexpr std::chrono::milliseconds toleratedSilence{500};
constexpr std::chrono::milliseconds toleratedOpening{750};
constexpr std::chrono::milliseconds eagerRetry{500};
constexpr std::chrono::milliseconds standbyRetry{1500};
constexpr std::chrono::seconds answerWait{2};
constexpr std::chrono::milliseconds closeWait{500};
constexpr const char* noAnswer = "the sound system does not answer";

}  // namespace

Output::Output(EventLoop& loop, Pump& pump, const Options& options, Observer& observer)
    : loop_{loop},
      observer_{observer},
      block_{options.block},
      toleratedQuietChecks_{static_cast<int>(
          (toleratedSilence + pump.timeOf(block_) + std::chrono::milliseconds{options.latencyMs}) /
          checkPeriod)},
      wanted_{options.output},
      timer_{loop},
      pacer_{pump, options.block},
      card_{pump, options.block, options.latencyMs} {}

void Output::start() {
    pacer_.takeOver();
    if (wanted_ == nullOutput) {
        opened(wanted_);
    } else {
        attempt();
    }
}

void Output::setDemand(Demand demand) {
    const Demand before = std::exchange(demand_, demand);
    if (demand == before) return;
    pacer_.setDozing(demand != Demand::sound);
    if (demand == Demand::none) {
        leaveDevice();
    } else if (before == Demand::none && wanted_ != nullOutput && pacer_.driving()) {
        waking_ = !attempting_;
        attempting_ ? checkLater() : attempt();
    }
}

void Output::checkLater() {
    timer_.after(checkPeriod, [this] { check(); });
}

void Output::check() {
    if (!pacer_.driving()) watchDevice();
    if (switch_ && Clock::now() > switch_->deadline) failSwitch({ErrorCode::conflict, noAnswer});
    if (Clock::now() > listDeadline_) answerListers();
    const bool wantsDevice = wanted_ != nullOutput && demand_ != Demand::none;
    if (wantsDevice && pacer_.driving()) pursue();
    if (wantsDevice || !listers_.empty()) checkLater();
}

// Counts checks, not time, so that stopping the whole process does not look like a frozen device.
void Output::watchDevice() {
    const std::uint64_t callbacks = card_.callbacks();
    quietChecks_ = std::exchange(callbacksSeen_, callbacks) == callbacks ? quietChecks_ + 1 : 0;
    const bool ended = card_.ended();
    if (!ended && quietChecks_ <= toleratedQuietChecks_) return;
    leaveDevice();
    lost(ended ? "the device has gone" : "the device has stopped asking for sound");
}

void Output::pursue() {
    const auto waited = Clock::now() - attempted_;
    if (attempting_) {
        if (waited > toleratedOpening && !switch_) lost(fault_.value_or(noAnswer));
    } else if (waited > (demand_ == Demand::sound ? eagerRetry : standbyRetry)) {
        attempt();
    }
}

void Output::attempt() {
    attempted_ = Clock::now();
    attempting_ = true;
    cardThread_.post([this, wanted = wanted_, doubted = fault_.has_value()] {
        const SoundCard::Opened result = card_.open(wanted, doubted);
        loop_.post([this, wanted, result] {
            onAttempt(wanted, result);
            observer_.onOutputTried();
        });
        if (result.fault) card_.close();
    });
    checkLater();
}

void Output::onAttempt(const std::string& wanted, const SoundCard::Opened& result) {
    attempting_ = false;
    known_ = result.devices;
    if (wanted != wanted_ || demand_ == Demand::none) {
        cardThread_.post([this] { card_.close(); });
        if (wanted_ != nullOutput && demand_ != Demand::none) attempt();
    } else if (!result.fault) {
        pacer_.handOver(Driver::device);
        quietChecks_ = 0;
        opened(result.name);
    } else if (switch_) {
        failSwitch({result.missing ? ErrorCode::badField : ErrorCode::conflict, *result.fault});
    } else {
        lost(*result.fault, result.missing);
    }
}

void Output::leaveDevice() {
    if (pacer_.driving()) return;
    pacer_.takeOver();
    cardThread_.post([this] { card_.close(); });
}

void Output::opened(const std::string& device) {
    waking_ = false;
    fault_.reset();
    if (std::exchange(open_, device) != device) observer_.onOutputOpened(device);
    if (const auto done = std::exchange(switch_, std::nullopt)) done->onSwitched(std::nullopt);
}

void Output::lost(const std::string& reason, bool missing) {
    waking_ = false;
    open_.reset();
    if (!std::exchange(fault_, reason)) observer_.onOutputLost(wanted_, reason, missing);
}

void Output::switchTo(const std::string& name, OnSwitched onSwitched) {
    if (switch_) return onSwitched(Error{ErrorCode::conflict, "the output is already being switched"});
    if (name == wanted_ && open_) return onSwitched(std::nullopt);
    // Looking again would mean closing the device that is playing.
    if (!pacer_.driving() && name != nullOutput && findDevice(known_, name) == nullptr) {
        return onSwitched(Error{ErrorCode::badField, describeMissing(known_, name)});
    }
    switch_ = Switch{std::exchange(wanted_, name), Clock::now() + answerWait, std::move(onSwitched)};
    if (!pacer_.driving()) open_.reset();
    leaveDevice();
    if (name == nullOutput) {
        opened(name);
    } else if (!attempting_) {
        attempt();
    }
}

void Output::failSwitch(const Error& error) {
    const Switch failed = *std::exchange(switch_, std::nullopt);
    wanted_ = failed.previous;
    if (wanted_ != nullOutput && !attempting_) attempt();
    failed.onSwitched(error);
}

void Output::list(OnListed onListed) {
    if (!pacer_.driving()) return onListed(known_);
    listers_.push_back(std::move(onListed));
    if (listers_.size() > 1) return;
    listDeadline_ = Clock::now() + answerWait;
    cardThread_.post([this] {
        loop_.post([this, devices = card_.list()] {
            known_ = devices;
            answerListers();
        });
    });
    checkLater();
}

void Output::answerListers() {
    for (const OnListed& onListed : std::exchange(listers_, {})) onListed(known_);
}

bool Output::close() {
    pacer_.handOver(Driver::nobody);
    const auto closed = std::make_shared<std::promise<void>>();
    const auto done = closed->get_future();
    cardThread_.post([this, closed] {
        card_.close();
        closed->set_value();
    });
    return done.wait_for(closeWait) == std::future_status::ready;
}

}  // namespace cued::daemon
