#include "tools/logs/check/check.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "protocol/json.hpp"
#include "protocol/requests.hpp"
#include "tools/logs/measure/clicks.hpp"

namespace cued::logs {

void Check::onEvent(Frame frame, std::string_view stage, protocol::View event) {
    if (!concerns({std::string{stage}, memberOf(event, "cue").value_or("")})) return;
    subjectExists_ = true;
    observe(frame, event);
}

void Check::onSlice(const Slice& slice) {
    const auto first = static_cast<int>(std::clamp<Frame>(from() - slice.start, 0, slice.frames));
    const auto end = static_cast<int>(std::clamp<Frame>(to() - slice.start, 0, slice.frames));
    if (first < end) measure(slice, first, end);
}

Verdict Check::verdict(Frame end) {
    const std::string cue = expect().cue.value_or("");
    const std::string wanted = expected() + rangeText();
    Verdict verdict{
        fmt::format("line {}: {}{}", setup_.line, cue.empty() ? "" : protocol::quote(cue) + ": ", wanted)};
    if (const auto miss = missBy(end)) {
        verdict.failures.push_back({format_.msAt(std::min(miss->frame, end)), setup_.line, cue,
                                    fmt::format("expected {}, but {}", wanted, miss->actual)});
    }
    return verdict;
}

std::optional<Check::Miss> Check::missBy(Frame end) {
    // A misspelt name, or a time that never comes, would pass every upper bound.
    if (!subjectExists_ && expect().cue) return Miss{from(), "the log declares no such cue"};
    if (!subjectExists_ && expect().stage) return Miss{from(), "the log has no such stage"};
    const bool startsLate = from() >= end && (from() > 0 || expect().that != replay::Claim::event);
    if (startsLate || (expect().toMs && to() > end))
        return Miss{end, "the log ends before that, at " + secondsText(format_.msAt(end))};
    return judge();
}

std::string Check::rangeText() const {
    if (!expect().toMs) return from() > 0 ? " from " + secondsText(*expect().fromMs) + " on" : "";
    return " between " + secondsText(expect().fromMs.value_or(0)) + " and " + secondsText(*expect().toMs);
}

bool Check::concerns(const Track& track) const {
    return (!expect().stage || expect().stage == track.stage) && (!expect().cue || expect().cue == track.cue);
}

namespace {

std::string timesText(std::int64_t count) {
    return count == 1 ? "once" : std::to_string(count) + " times";
}

class EventCheck final : public Check {
public:
    using Check::Check;

private:
    void observe(Frame frame, protocol::View event) override {
        if (!matches(event)) return;
        if (!covers(frame)) {
            if (!nearest_ || distanceTo(frame) < distanceTo(*nearest_)) nearest_ = frame;
        } else if (const auto limit = most(); count_++ == limit) {
            firstTooMany_ = frame;
        }
    }

    bool matches(protocol::View event) const {
        const replay::Expect& wanted = expect();
        return event.shape->name == wanted.event &&
               (!wanted.reason || wanted.reason == memberOf(event, "reason")) &&
               (!wanted.node || wanted.node == memberOf(event, "node")) &&
               (!wanted.voice || std::to_string(*wanted.voice) == memberOf(event, "voice"));
    }

    Frame distanceTo(Frame frame) const { return frame < from() ? from() - frame : frame - to(); }
    std::optional<std::int64_t> most() const { return expect().count ? expect().count : expect().max; }
    std::int64_t least() const {
        return expect().count.value_or(expect().min.value_or(expect().max ? 0 : 1));
    }

    std::string expected() const override {
        const std::string event = *expect().event + (expect().reason ? " (" + *expect().reason + ')' : "");
        if (most() == 0) return "no " + event;
        if (most() == least()) return event + ' ' + timesText(least());
        if (!most()) return event + " at least " + timesText(least());
        return fmt::format("{} {} to {} times", event, least(), *most());
    }

    std::optional<Miss> judge() override {
        if (firstTooMany_) return Miss{*firstTooMany_, "it happened " + timesText(count_)};
        if (count_ >= least()) return std::nullopt;
        return Miss{from(), (count_ == 0 ? "it did not happen" : "it happened " + timesText(count_)) +
                                (nearest_ ? "; the nearest outside that is at " +
                                                secondsText(format().msAt(*nearest_))
                                          : "")};
    }

    std::int64_t count_ = 0;
    std::optional<Frame> firstTooMany_;
    std::optional<Frame> nearest_;
};

class ClickCheck final : public Check {
public:
    using Check::Check;

    void onStart(const replay::Format& format) override {
        Check::onStart(format);
        finder_.emplace(format.rate, from(), to());
    }
    void onSlice(const Slice& slice) override { finder_->add(slice); }

private:
    std::string expected() const override {
        return expect().maxStep ? fmt::format("no step between samples above {}", *expect().maxStep)
                                : "no click";
    }

    std::optional<Miss> judge() override {
        finder_->finish();
        std::optional<Step> click = finder_->firstClick();
        if (expect().maxStep) click = finder_->steepest();
        if (!click || click->size <= expect().maxStep.value_or(0)) return std::nullopt;
        return Miss{click->frame, fmt::format("the output steps by {:.3g}", click->size)};
    }

    std::optional<ClickFinder> finder_;
};

class LimitingCheck final : public Check {
public:
    using Check::Check;

private:
    void measure(const Slice& slice, int first, int /*end*/) override {
        if (slice.limiterGain < 1 && !first_) first_ = slice.start + first;
        lowestGain_ = std::min(lowestGain_, slice.limiterGain);
    }

    std::string expected() const override { return "no limiting"; }

    std::optional<Miss> judge() override {
        if (!first_) return std::nullopt;
        return Miss{*first_, "the mix overloads, and is turned down by up to " +
                                 levelText(-20 * std::log10(lowestGain_))};
    }

    std::optional<Frame> first_;
    float lowestGain_ = 1;
};

class VoiceCheck final : public Check {
public:
    using Check::Check;

private:
    void measure(const Slice& slice, int first, int end) override {
        std::array<int, dsp::maxBlock> voices{};
        for (const CueBlock& cue : slice.cues) {
            if (concerns(*cue.track)) std::ranges::transform(voices, cue.voices, voices.begin(), std::plus{});
        }
        for (int i = first; i < end; ++i) {
            if (voices[i] > *expect().max && !firstOver_) firstOver_ = slice.start + i;
            most_ = std::max(most_, voices[i]);
        }
    }

    std::string expected() const override { return fmt::format("at most {} voices at once", *expect().max); }

    std::optional<Miss> judge() override {
        if (!firstOver_) return std::nullopt;
        return Miss{*firstOver_, fmt::format("there are up to {}", most_)};
    }

    std::optional<Frame> firstOver_;
    int most_ = 0;
};

class LoopCheck final : public Check {
public:
    using Check::Check;

    void onBlock(const engine::Engine& engine, double /*shareOfLog*/) override {
        if (engine.rendered() >= moment()) look(engine);
    }
    void onEnd(const engine::Engine& engine) override { look(engine); }

private:
    // The range's last frame; for a line with only a time, the block that holds it.
    Frame moment() const { return expect().toMs || !expect().fromMs ? to() : from() + 1; }

    static bool startsLoop(const protocol::Message& request) {
        const auto* play = request.as<protocol::Play>();
        return request.as<protocol::Loop>() != nullptr || request.as<protocol::SetNode>() != nullptr ||
               (play != nullptr && play->options.loop);
    }

    void look(const engine::Engine& engine) {
        if (loops_) return;
        loops_ = engine.activity().loops;
        for (const auto& stage : engine.stages()) {
            for (const engine::Entry& entry : engine.describeLive(stage.stage)) {
                if (startsLoop(entry.input)) cues_.insert(memberOf(entry.input, "cue").value_or(""));
            }
        }
    }

    std::string expected() const override { return "no loop left running"; }

    std::optional<Miss> judge() override {
        if (loops_ == 0) return std::nullopt;
        std::string names;
        for (const std::string& cue : cues_) names += (names.empty() ? ": " : ", ") + protocol::quote(cue);
        return Miss{moment(), (loops_ == 1 ? "one is" : std::to_string(*loops_) + " are") + names};
    }

    std::optional<std::size_t> loops_;
    std::set<std::string> cues_;
};

}  // namespace

std::unique_ptr<Check> makeCheck(Check::Setup setup) {
    switch (setup.expect.that) {
        case replay::Claim::event:
            return std::make_unique<EventCheck>(std::move(setup));
        case replay::Claim::noClick:
            return std::make_unique<ClickCheck>(std::move(setup));
        case replay::Claim::noLimiting:
            return std::make_unique<LimitingCheck>(std::move(setup));
        case replay::Claim::voices:
            return std::make_unique<VoiceCheck>(std::move(setup));
        case replay::Claim::noLoops:
            return std::make_unique<LoopCheck>(std::move(setup));
        default:
            return makeLevelCheck(std::move(setup));
    }
}

}  // namespace cued::logs
