#include "server/replay/player.hpp"

#include <algorithm>
#include <cmath>

#include "protocol/bank_file.hpp"
#include "protocol/limits.hpp"
#include "protocol/requests.hpp"
#include "server/assets/sofa.hpp"
#include "server/engine/inputs.hpp"
#include "server/replay/banks.hpp"
#include "server/replay/expect.hpp"
#include "server/replay/loads.hpp"
#include "server/replay/reader.hpp"

namespace cued::replay {
namespace {

std::optional<std::filesystem::path> headFileFor(const Header& header, const std::filesystem::path& base,
                                                 const Overrides& overrides) {
    if (overrides.hrtf || !header.hrtf) return overrides.hrtf;
    return resolve(base, *header.hrtf);
}

engine::Config configFor(const Reader& reader, const std::filesystem::path& base, const Overrides& overrides,
                         mixer::Tap* tap) {
    const Header& header = reader.header();
    engine::Config config{.rate = reader.rate(),
                          .block = overrides.block.value_or(static_cast<int>(header.block)),
                          .seed = overrides.seed.value_or(header.seed),
                          .layout = overrides.speakers.value_or(header.speakers),
                          .assetRoot = resolve(base, header.assetRoot),
                          .tap = tap};
    if (const auto file = headFileFor(header, base, overrides))
        config.head = assets::loadHead(*file, config.rate);
    return config;
}

class Player final : engine::Host {
public:
    Player(const std::filesystem::path& log, const Overrides& overrides, std::span<Observer* const> observers,
           mixer::Tap* tap)
        : observers_{observers},
          reader_{log, overrides.rate},
          recorded_{reader_.header().recorded},
          loadsWait_{recorded_ && !reader_.header().stage},
          base_{baseOf(log, overrides)},
          config_{configFor(reader_, base_, overrides, tap)},
          library_{config_.rate, assets::Pace::offline, limits::decodedBytes},
          waiting_{library_, !reader_.header().stage},
          engine_{config_, library_, *this},
          outcome_{.format = {config_.rate, config_.block, engine_.channels()}},
          samplesToSkip_{samplesIn(engine_.latency())} {
        if (const auto file = headFileFor(reader_.header(), base_, overrides)) {
            for (Observer* each : observers_) each->onHead(*file);
        }
    }

    Outcome run() {
        for (Observer* each : observers_) each->onStart(outcome_.format);
        if (!recorded_) engine_.apply(0, {protocol::Message::of(engine::OutputOpened{})});
        while (const auto line = reader_.next()) take(*line);
        if (!end_ && recorded_) {
            end_ = std::max(now_ + config_.block, reached_);
            now_ = std::max(now_, reached_);
            outcome_.cutOff = true;
            note("the recording was cut off here, at " +
                 protocol::numberText(std::round(outcome_.format.msAt(now_)) / 1000) + " s");
        }
        outcome_.frames = end_ ? *end_ : renderUntilQuiet();
        // At least one more block, so that the last lines take effect.
        do {
            renderBlock(engine::Engine::everything);
            deliver(outcome_.frames);
        } while (delivered_ < outcome_.frames);
        for (Observer* each : observers_) each->onEnd(engine_);
        outcome_.refusals = refusals_.unexpected();
        return std::move(outcome_);
    }

private:
    void take(const Line& line) {
        if (const auto* expect = line.as<Expect>()) {
            const Frame reach = expect->toMs ? reader_.framesIn(*expect->toMs)
                                             : reader_.framesIn(expect->fromMs.value_or(0)) + 1;
            horizon_ = std::max(horizon_, reach);
        } else if (const auto* reached = line.as<Reached>()) {
            reached_ = reader_.framesIn(reached->renderedMs);
        } else if (const auto* refused = line.as<Refused>()) {
            refusals_.recorded(line.client, *refused);
        } else if (const auto* loaded = line.as<Loaded>(); loaded != nullptr && loaded->atOnce) {
            finishingAtOnce_[loaded->load] = *withAbsolutePaths(line).as<Loaded>();
        } else if (end_ && line.as<protocol::Invalid>() == nullptr) {
            number_ = line.number;
            if (!std::exchange(passedEnd_, true)) note("this line and those after it come after the end");
        } else if (line.as<End>() != nullptr) {
            end_ = line.frame;
        } else {
            if (!end_) advanceTo(line);
            number_ = line.number;
            apply(line);
        }
    }

    void advanceTo(const Line& line) {
        const Frame seen = recorded_ ? line.seen : engine::Engine::everything;
        while (engine_.rendered() + config_.block <= line.frame) {
            renderBlock(seen);
            deliver(line.frame, Rest::kept);
        }
        if (recorded_) collect(seen);
        now_ = line.frame;
    }

    protocol::Message withAbsolutePaths(const Line& line) const {
        return mapPaths(line.request.body,
                        [&](const std::string& path) { return resolve(base_, path).string(); });
    }

    void apply(const Line& line) {
        const protocol::Message body = withAbsolutePaths(line);
        if (const auto* loaded = body.as<Loaded>()) {
            if (const auto finished = runWaitingLoad(*loaded))
                engine_.finishLoad(finished->load, finished->result);
        } else if (const auto* asset = body.as<Asset>()) {
            hashesAtStart_[asset->path] = asset->hash;
        } else if (const auto* bank = body.as<protocol::LoadBank>()) {
            const auto clientRoot = engine_.assetRootOf(line.client);
            if (protocol::escapeFault(bank->path).empty()) announceFile(bankFileOf(*bank, clientRoot));
            engine_.apply(line.client, {readBankRequest(*bank, clientRoot), line.request.id});
        } else if (body.as<Begin>() != nullptr) {
            loadsWait_ = recorded_;
        } else {
            engine_.apply(line.client, {body, line.request.id}, static_cast<int>(line.frame % config_.block));
        }
    }

    std::optional<WaitingLoads::Finished> runWaitingLoad(const Loaded& line) {
        auto finished = waiting_.finish(line);
        if (!finished) return std::nullopt;
        for (const auto& file : finished->changed) noteChanged(file);
        return finished;
    }

    // Returns the frame that ends a log with no `end`.
    Frame renderUntilQuiet() {
        const Frame lastLine = now_;
        Frame end = std::max(lastLine, horizon_);
        for (bool ringing = false;;) {
            renderBlock(engine::Engine::everything);
            const auto activity = engine_.activity();
            const bool looping = activity.loops > 0;
            if (std::exchange(ringing, activity.reverberating && !looping))
                end = std::max(end, engine_.rendered());
            end = std::max(end, activity.lastSound);
            const bool busy = activity.oneShots > 0 || activity.fadingOut > 0 || ringing;
            const Frame reach = std::max(end, looping ? lastLine + config_.rate : 0);
            if (!busy && engine_.rendered() >= reach) return reach;
            end = std::max(end, engine_.rendered() - config_.block);
            deliver(end, Rest::kept);
        }
    }

    void renderBlock(Frame seen) {
        engine_.commit();
        const std::size_t held = sound_.size();
        sound_.resize(held + samplesIn(config_.block));
        engine_.render(std::span{sound_}.subspan(held));
        const std::size_t skipped = std::min(samplesToSkip_, sound_.size());
        samplesToSkip_ -= skipped;
        dropSamples(skipped);

        collect(seen);
        if (!recorded_) engine_.expire();
        for (Observer* each : observers_) each->onBlock(engine_, reader_.shareRead());
    }

    void collect(Frame seen) {
        now_ = std::min(seen, engine_.rendered());
        engine_.collect(now_);
    }

    // What becomes of less than a block before the limit.
    enum class Rest : bool { kept, delivered };

    void deliver(Frame limit, Rest rest = Rest::delivered) {
        while (delivered_ < limit) {
            const Frame frames = std::min<Frame>(config_.block, limit - delivered_);
            if (samplesIn(frames) > sound_.size() || (frames < config_.block && rest == Rest::kept)) return;
            for (Observer* each : observers_)
                each->onSound(delivered_, std::span{sound_}.first(samplesIn(frames)));
            dropSamples(samplesIn(frames));
            delivered_ += frames;
        }
    }

    std::size_t samplesIn(Frame frames) const {
        return static_cast<std::size_t>(frames * engine_.channels());
    }
    void dropSamples(std::size_t count) {
        sound_.erase(sound_.begin(), sound_.begin() + static_cast<std::ptrdiff_t>(count));
    }

    void announceFile(const std::filesystem::path& file) const {
        for (Observer* each : observers_) each->onFile(file);
    }

    void note(std::string message) { outcome_.notes.push_back({number_, now_, std::move(message)}); }
    void noteChanged(const std::filesystem::path& file) {
        outcome_.changedAssets.push_back(
            {number_, now_, protocol::quote(file.string()) + " has changed since the recording"});
    }

    std::optional<engine::LoadResult> load(const engine::LoadJob& job) override {
        const auto files = filesOf(job);
        for (const auto& file : files) announceFile(file);
        if (loadsWait_) {
            waiting_.add(job);
            const auto line = finishingAtOnce_.extract(job.load);
            if (!line) return std::nullopt;
            return runWaitingLoad(line.mapped()).value().result;
        }
        engine::LoadResult result = engine::runLoad(library_, job);
        for (std::size_t i = 0; i < std::min(files.size(), result.assets.size()); ++i) {
            const auto recorded = hashesAtStart_.extract(files[i].lexically_normal());
            if (recorded && recorded.mapped() != result.assets[i].hash) noteChanged(files[i]);
        }
        return result;
    }

    void onEvent(std::string_view stage, protocol::View event, std::optional<Frame> frame) override {
        // The render runs past the end, to empty the limiter. A daemon's clients heard of that part too.
        if (!recorded_ && end_ && frame > end_) return;
        for (Observer* each : observers_) each->onEvent(frame.value_or(now_), stage, event);
    }

    void onRefusal(ClientId client, std::string_view op, const Error& error) override {
        refusal_ = {number_, now_, error.what()};
        refusals_.replayed(client, {std::string{op}, error.code()}, *refusal_);
    }

    void sendReply(ClientId /*client*/, std::string_view line) override {
        if (const auto refusal = std::exchange(refusal_, {})) {
            for (Observer* each : observers_) each->onRefusal(*refusal, line);
        }
    }

    void sendEvent(ClientId /*client*/, std::string_view /*line*/) override {}

    std::span<Observer* const> observers_;
    Reader reader_;
    const bool recorded_;
    bool loadsWait_;
    const std::filesystem::path base_;
    const engine::Config config_;
    assets::Library library_;
    WaitingLoads waiting_;
    engine::Engine engine_;
    Outcome outcome_;

    std::size_t number_ = 0;  // of the latest line
    Frame now_ = 0;
    Frame horizon_ = 0;  // how far the expectations reach
    Frame reached_ = 0;
    std::optional<Frame> end_;
    bool passedEnd_ = false;

    std::map<std::filesystem::path, std::string> hashesAtStart_;
    std::map<std::int64_t, Loaded> finishingAtOnce_;
    Refusals refusals_;
    std::optional<Problem> refusal_;  // the one whose reply comes next

    std::size_t samplesToSkip_;
    std::vector<float> sound_;  // rendered, and not yet known to lie before the end
    Frame delivered_ = 0;
};

}  // namespace

Outcome play(const std::filesystem::path& log, const Overrides& overrides,
             std::span<Observer* const> observers, mixer::Tap* tap) {
    return Player{log, overrides, observers, tap}.run();
}

std::filesystem::path baseOf(const std::filesystem::path& log, const Overrides& overrides) {
    return overrides.assetRoot
               ? std::filesystem::weakly_canonical(std::filesystem::absolute(*overrides.assetRoot))
               : folderOf(log);
}

}  // namespace cued::replay
