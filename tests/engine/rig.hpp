#pragma once

#include <algorithm>

#include <map>

#include "server/engine/engine.hpp"
#include "tests/protocol/printing.hpp"
#include "tests/support/files.hpp"

// An engine that a test steps by hand. Requests are written in shorthand, op first: "play cue:coin".
namespace cued::test {

class Rig;

// The cues that Client::stock declares. `tone` is a 100 Hz sine at 0.5, and 1 s long. The rest are files.
inline constexpr double flatLevel = 0.25;  // `flat` holds this for 1 s, so its samples show every gain
inline constexpr float tickLevel = 0.5F;   // `tick` is one sample of this, and 10 ms of silence
inline constexpr int rampFrames = 96'000;  // `ramp` rises evenly, so its samples show its position
// `tone`'s own steepest step is 0.0065.
inline constexpr double clickStep = 0.01;
// How long any change may take.
inline constexpr double settleMs = 30;

// The gain that `flat` has at a moment.
double gainAt(const Audio& audio, double ms, int channel = 0);
// The frame of `ramp` that a sample at gain 1 came from.
double rampFrame(float sample);
// The first frame that is not silent, or -1.
double onset(View samples);
// The frame after the last that is not silent.
double ending(View samples);

// One connection.
class Client {
public:
    Client(Rig& rig, engine::ClientId id) : rig_{rig}, id_{id} {}
    Client(const Client&) = delete;
    Client& operator=(const Client&) = delete;

    engine::ClientId id() const { return id_; }
    // Requests with no id, parted by semicolons. A refusal fails the test.
    void send(std::string_view requests, Args args = {});
    // As it stands; whatever comes back is in lines().
    void sendLine(std::string_view line, int offset = 0);
    // The reply, rendering as many blocks as that takes.
    Value ask(std::string_view request, Args args = {});
    void close();

    // Writes the sound to "<cue>.wav" and loads it.
    void give(std::string_view cue, const Audio& audio, std::string_view options = {});
    void stock();

    // All since the last forget().
    const std::vector<Value>& lines() const { return lines_; }
    void forget() { lines_ = std::vector<Value>{}; }
    // A name, then any members that the event must have: "voice:ended reason:stolen".
    std::vector<Value> events(std::string_view pattern, Args args = {}) const;
    int count(std::string_view pattern, Args args = {}) const;
    // The one event that matches, or the test fails.
    Value only(std::string_view pattern, Args args = {}) const;
    // The lines in order: each event's name, "ok" or the error's code.
    std::string story() const;

private:
    friend class Rig;

    Rig& rig_;
    engine::ClientId id_;
    std::vector<Value> lines_;
    int lastRequest_ = 0;
    bool expectsRefusals_ = false;
};

struct Setup {
    int rate = 48000;
    int block = 256;
    std::uint64_t seed = 1;
    dsp::Layout layout = dsp::Layout::headphones;
    bool output = true;
    bool journal = false;
    // Offline, streams are decoded inside render(), so it may allocate.
    assets::Pace pace = assets::Pace::live;
    std::size_t maxAssetBytes = std::size_t{1} << 30;
    std::filesystem::path assetRoot;  // the rig's own folder if empty
};

// Also its own first client. A render() that allocates or frees fails the test.
class Rig : public Client, private engine::Host {
public:
    explicit Rig(Setup setup = {});
    ~Rig() override;

    Client& connect();
    engine::Engine& engine() { return *engine_; }
    const std::filesystem::path& folder() const { return setup_.assetRoot; }
    void openOutput();

    // While held, a load finishes only when told. They are numbered from 1.
    void holdLoads(bool hold = true) { holdingLoads_ = hold; }
    void finishLoad(std::int64_t load);
    std::vector<std::int64_t> heldLoads() const;

    // The audio thread's turn alone.
    void render();
    // One block, with the control thread's turn around it.
    void step();
    // What is heard over the next `ms`, from the block that applies what has been sent. Time moves on to the
    // end of a block, so by up to a block and a look-ahead more.
    Audio run(double ms);
    // Stops at the first block that begins at or after `ms`.
    void runUntil(double ms);
    // Renders without keeping the sound: heard() starts again.
    void skip(dsp::Frame blocks);
    double nowMs() const;
    double nowFrame() const { return static_cast<double>(engine_->rendered()); }
    // Everything so far, without the limiter's delay.
    Audio heard() const;

    // Where `flat` has settled: on each output, on the left, and in power over all outputs.
    std::vector<double> gains();
    double gain() { return gains().front(); }
    double power();

    // These two are kept if the setup asks for a journal.
    std::vector<engine::Entry> journal;
    std::vector<std::string> allEvents;

    std::vector<std::string> lastingChanges;
    std::vector<std::string> removedStages;

private:
    friend class Client;

    void sendReply(engine::ClientId client, std::string_view line) override;
    void sendEvent(engine::ClientId client, std::string_view line) override;
    std::optional<engine::LoadResult> load(const engine::LoadJob& job) override;
    void onEvent(std::string_view stage, protocol::View event, std::optional<dsp::Frame> frame) override;
    void onEntry(const engine::Entry& entry) override { journal.push_back(entry); }
    void onLastingChange(std::string_view stage, protocol::View change) override;
    void onStageRemoved(std::string_view stage) override { removedStages.emplace_back(stage); }

    Client& client(engine::ClientId id);
    Audio part(dsp::Frame first, dsp::Frame frames) const;

    TempDir ownFolder_;
    Setup setup_;
    assets::Library library_;
    std::map<engine::ClientId, Client> others_;
    std::map<std::int64_t, engine::LoadJob> heldLoads_;
    bool holdingLoads_ = false;
    protocol::Document document_;
    std::unique_ptr<engine::Engine> engine_;
    Samples output_;  // interleaved
    dsp::Frame outputStart_ = 0;
    std::size_t renderHeapCalls_ = 0;
};

// A rig whose stage has the stock cues, and whose client has heard nothing yet.
struct Stocked : Rig {
    explicit Stocked(Setup setup = {});
};

// The same with equal-power panning, which leaves `flat` flat.
struct Panned : Stocked {
    explicit Panned(Setup setup = {});
};

std::string requestLine(protocol::View request);

}  // namespace cued::test
