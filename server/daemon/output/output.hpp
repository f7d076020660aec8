#pragma once

#include "server/daemon/options.hpp"
#include "server/daemon/output/pacer.hpp"
#include "server/daemon/output/sound_card.hpp"

namespace cued::daemon {

enum class Demand : std::uint8_t {
    none,     // the device is let go
    standby,  // silence, but sound may come at any moment: the device rests
    sound,
};

// Keeps the pump driven: by the wanted device while that works, and by the clock while it is retried.
// Control thread; no call waits for a device, but for the length of a fade.
class Output {
public:
    class Observer {
    public:
        virtual ~Observer() = default;
        virtual void onOutputOpened(const std::string& device) = 0;
        // Once for each spell without an output. `missing`: there is no device of that name.
        virtual void onOutputLost(const std::string& device, const std::string& reason, bool missing) = 0;
        // waking() may have turned false.
        virtual void onOutputTried() = 0;
    };
    using OnSwitched = std::function<void(const std::optional<Error>& refusal)>;
    using OnListed = std::function<void(const Devices& devices)>;

    Output(EventLoop& loop, Pump& pump, const Options& options, Observer& observer);

    void start();
    void setDemand(Demand demand);
    // Before the engine is used, to bring its clock up to date.
    void catchUp() { pacer_.catchUp(); }
    // Requests should wait: the device is being taken again, and the start of a sound would be lost.
    bool waking() const { return waking_; }

    // After a refusal, the output is the one that was wanted before.
    void switchTo(const std::string& name, OnSwitched onSwitched);
    void list(OnListed onListed);
    // Fades the device out, and leaves the pump without a driver.
    void stop();
    // After stop(). False if the device does not let go. This object can then never be destroyed.
    bool close();

    const std::optional<std::string>& name() const { return open_; }
    const std::optional<std::string>& fault() const { return fault_; }

private:
    struct Switch {
        std::string previous;
        Clock::time_point deadline;
        OnSwitched onSwitched;
    };

    bool onDevice() const { return resting_ || !pacer_.driving(); }
    void check();
    void checkLater();
    void watchDevice();
    void pursue();
    void attempt();
    void onAttempt(const std::string& wanted, const SoundCard::Opened& result);
    void rest();
    void wake();
    void fadeOut();
    void leaveDevice(Clock::duration lead = {});
    void opened(const std::string& device);
    void lost(const std::string& reason, bool missing = false);
    void failSwitch(const Error& error);
    void onLooked(const Devices& devices, bool outdated);
    void answerListers();

    EventLoop& loop_;
    Observer& observer_;
    Pump& pump_;
    // The most that a device is expected to hold.
    const Clock::duration buffer_;
    const int toleratedQuietChecks_;

    std::string wanted_;
    std::optional<std::string> open_;
    std::optional<std::string> fault_;
    Devices known_;
    std::optional<Switch> switch_;
    std::vector<OnListed> listers_;
    Clock::time_point listDeadline_;

    Demand demand_ = Demand::sound;
    bool waking_ = false;
    bool resting_ = false;
    bool attempting_ = false;
    bool toldClockless_ = false;
    Clock::time_point attempted_;
    std::uint64_t callbacksSeen_ = 0;
    int quietChecks_ = 0;

    Timer timer_;
    Pacer pacer_;
    SoundCard card_;
    Workers cardThread_{1};
};

}  // namespace cued::daemon
