#include "server/daemon/output/output.hpp"

#include <future>
#include <thread>

#include "protocol/json.hpp"
#include "server/daemon/log.hpp"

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
constexpr std::chrono::milliseconds fadeWait{100};
constexpr const char* noAnswer = "the sound system does not answer";

}  // namespace

Output::Output(EventLoop& loop, Pump& pump, const Options& options, Observer& observer)
    : loop_{loop},
      observer_{observer},
      pump_{pump},
      buffer_{pump.timeOf(options.block) + std::chrono::milliseconds{options.latencyMs}},
      toleratedQuietChecks_{static_cast<int>((toleratedSilence + buffer_) / checkPeriod)},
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
    if (resting_ && demand == Demand::sound) wake();
    pacer_.setDozing(demand != Demand::sound);
    if (demand == Demand::none) {
        leaveDevice(2 * buffer_);
    } else if (before == Demand::none && wanted_ != nullOutput && !onDevice()) {
        waking_ = !attempting_;
        attempting_ ? checkLater() : attempt();
    }
}

void Output::checkLater() {
    timer_.after(checkPeriod, [this] { check(); });
}

void Output::check() {
    if (onDevice()) watchDevice();
    if (!pacer_.driving() && demand_ == Demand::standby) rest();
    if (switch_ && Clock::now() > switch_->deadline) failSwitch({ErrorCode::conflict, noAnswer});
    if (Clock::now() > listDeadline_) answerListers();
    const bool wantsDevice = wanted_ != nullOutput && demand_ != Demand::none;
    if (wantsDevice && !onDevice()) pursue();
    if (wantsDevice || !listers_.empty()) checkLater();
}

// Counts checks, not time, so that stopping the whole process does not look like a frozen device.
void Output::watchDevice() {
    if (card_.clockless() && !std::exchange(toldClockless_, true))
        logWarning(protocol::quote(wanted_) +
                   " takes sound faster than it could play it, so a timer paces it");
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
    answerListers();
}

void Output::rest() {
    resting_ = true;
    card_.detach();
    pacer_.takeOver(2 * buffer_);
    cardThread_.post([this] { card_.rest(); });
}

// The next block waits for the device, so a sound's start is not lost, and no request has to be held.
void Output::wake() {
    resting_ = false;
    pacer_.handOver(Driver::device);
    cardThread_.post([this] { card_.wake(); });
}

void Output::fadeOut() {
    if (pacer_.driving() || demand_ != Demand::sound) return;
    pump_.fadeOut();
    const auto deadline = Clock::now() + buffer_ + fadeWait;
    while (!pump_.faded() && Clock::now() < deadline)
        std::this_thread::sleep_for(std::chrono::milliseconds{1});
    cardThread_.post([this] { card_.drain(); });
}

void Output::leaveDevice(Clock::duration lead) {
    if (!onDevice()) return;
    if (!std::exchange(resting_, false)) pacer_.takeOver(lead);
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
    if (onDevice() && name != nullOutput && findDevice(known_, name) == nullptr) {
        return list([this, name, onSwitched](const Devices& devices) {
            if (findDevice(devices, name) != nullptr) return switchTo(name, onSwitched);
            onSwitched(Error{ErrorCode::badField, describeMissing(devices, name)});
        });
    }
    fadeOut();
    switch_ =
        Switch{std::exchange(wanted_, name), Clock::now() + answerWait + buffer_, std::move(onSwitched)};
    if (onDevice()) open_.reset();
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
    listers_.push_back(std::move(onListed));
    if (listers_.size() > 1) return;
    listDeadline_ = Clock::now() + answerWait;
    if (!onDevice()) checkLater();
    cardThread_.post([this] {
        const bool outdated = card_.outdated();
        loop_.post([this, devices = card_.list(), outdated] { onLooked(devices, outdated); });
    });
}

// PortAudio finds devices only while none is open, so the sound breaks off for that once they have changed.
void Output::onLooked(const Devices& devices, bool outdated) {
    known_ = devices;
    if (!outdated || !onDevice()) return answerListers();
    fadeOut();
    leaveDevice();
    attempt();
}

void Output::answerListers() {
    for (const OnListed& onListed : std::exchange(listers_, {})) onListed(known_);
}

void Output::stop() {
    fadeOut();
    pacer_.handOver(Driver::nobody);
}

bool Output::close() {
    const auto closed = std::make_shared<std::promise<void>>();
    const auto done = closed->get_future();
    cardThread_.post([this, closed] {
        card_.close();
        closed->set_value();
    });
    return done.wait_for(buffer_ + closeWait) == std::future_status::ready;
}

}  // namespace cued::daemon
