#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "tools/logs/check/check.hpp"
#include "tools/logs/measure/loudness.hpp"

namespace cued::logs {
namespace {

constexpr double heardDb = -60;
constexpr double silentDb = -80;
constexpr double louderDb = 1;

struct Bounds {
    std::optional<double> least;
    std::optional<double> most;
    std::string_view unit = "dB";

    bool hold(double value) const { return (!least || value >= *least) && (!most || value <= *most); }
    std::string text() const {
        if (least && most) return fmt::format("{} to {} {}", *least, *most, unit);
        return least ? fmt::format("at least {} {}", *least, unit)
                     : fmt::format("at most {} {}", *most, unit);
    }
};

// Measures the line's cue or, if it names none, the mix.
class PowerCheck : public Check {
public:
    using Check::Check;

protected:
    void observe(Frame frame, protocol::View event) override {
        if (!covers(frame)) return;
        if (event.as<CuePlayed>() != nullptr || event.as<CueLooped>() != nullptr) played_ = true;
        if (event.as<CueSkipped>() != nullptr) skipReason_ = memberOf(event, "reason");
    }

    double peakDb() const { return powerToDb(peak_); }
    double levelDb() const { return powerToDb((left_ + right_) / 2 / static_cast<double>(frames_)); }
    double sideDb(replay::Side side) const {
        return powerToDb((side == replay::Side::left ? left_ : right_) / static_cast<double>(frames_));
    }

    std::optional<Frame> firstOver() const { return firstOver_; }
    std::string whySilent() const {
        if (skipReason_) return "it was skipped: " + *skipReason_;
        return played_ ? "it was played without a sound: it is muted, paused or out of range"
                       : "it was not played";
    }
    virtual std::optional<double> ceilingDb() const { return std::nullopt; }

private:
    void measure(const Slice& slice, int first, int end) override {
        dsp::Plane left{};
        dsp::Plane right{};
        dsp::Plane highest{};
        if (expect().cue) {
            for (const CueBlock& cue : slice.cues) {
                if (!concerns(*cue.track)) continue;
                std::ranges::transform(left, cue.leftPower, left.begin(), std::plus{});
                std::ranges::transform(right, cue.rightPower, right.begin(), std::plus{});
            }
            std::ranges::transform(left, right, highest.begin(), std::ranges::max);
        } else {
            for (int i = first; i < end; ++i) {
                left[i] = slice.left[i] * slice.left[i];
                right[i] = slice.right[i] * slice.right[i];
                for (const float sample :
                     slice.interleaved.subspan(std::size_t{1} * i * slice.channels, slice.channels))
                    highest[i] = std::max(highest[i], sample * sample);
            }
        }
        const double ceiling = ceilingDb() ? std::pow(10, *ceilingDb() / 10) : HUGE_VAL;
        for (int i = first; i < end; ++i) {
            left_ += left[i];
            right_ += right[i];
            peak_ = std::max<double>(peak_, highest[i]);
            if (highest[i] > ceiling && !firstOver_) firstOver_ = slice.start + i;
        }
        frames_ += end - first;
    }

    double left_ = 0;
    double right_ = 0;
    double peak_ = 0;
    Frame frames_ = 0;
    std::optional<Frame> firstOver_;
    bool played_ = false;
    std::optional<std::string> skipReason_;
};

// heard, unheard, silence and peak.
class PeakCheck final : public PowerCheck {
public:
    using PowerCheck::PowerCheck;

private:
    Bounds bounds() const {
        const replay::Expect& wanted = expect();
        if (wanted.that == replay::Claim::peak) return {wanted.minDb, wanted.maxDb};
        if (wanted.that == replay::Claim::heard) return {.least = wanted.minDb.value_or(heardDb)};
        return {.most = wanted.maxDb.value_or(wanted.that == replay::Claim::unheard ? heardDb : silentDb)};
    }
    std::optional<double> ceilingDb() const override { return bounds().most; }

    std::string expected() const override {
        const std::string peak = "a peak of " + bounds().text();
        if (expect().that == replay::Claim::heard) return "to hear it (" + peak + ')';
        if (expect().that == replay::Claim::unheard) return "not to hear it (" + peak + ')';
        return expect().that == replay::Claim::silence ? "silence (" + peak + ')' : peak;
    }

    std::optional<Miss> judge() override {
        if (bounds().hold(peakDb())) return std::nullopt;
        if (std::isfinite(peakDb()))
            return Miss{firstOver().value_or(from()), "it peaks at " + levelText(peakDb())};
        return Miss{from(), expect().cue ? whySilent() : "there is silence"};
    }
};

class RmsCheck final : public PowerCheck {
public:
    using PowerCheck::PowerCheck;

private:
    Bounds bounds() const { return {expect().minDb, expect().maxDb}; }
    std::string expected() const override { return "a level of " + bounds().text(); }

    std::optional<Miss> judge() override {
        if (bounds().hold(levelDb())) return std::nullopt;
        return Miss{from(), "it is " + levelText(levelDb())};
    }
};

class SideCheck final : public PowerCheck {
public:
    using PowerCheck::PowerCheck;

private:
    double marginDb() const { return expect().minDb.value_or(louderDb); }
    std::string expected() const override {
        return fmt::format("the {} to be louder by {} dB", protocol::nameOf(*expect().side), marginDb());
    }

    std::optional<Miss> judge() override {
        const double left = sideDb(replay::Side::left);
        const double right = sideDb(replay::Side::right);
        if ((expect().side == replay::Side::left ? left - right : right - left) >= marginDb())
            return std::nullopt;
        return Miss{from(), "the left is " + levelText(left) + " and the right is " + levelText(right)};
    }
};

class LoudnessCheck final : public Check {
public:
    using Check::Check;

    void onStart(const replay::Format& format) override {
        Check::onStart(format);
        meter_.emplace(format, LoudnessMeter::TruePeak::skipped);
    }

private:
    static constexpr double shortestMs = 400;

    void measure(const Slice& slice, int first, int end) override {
        const auto channels = static_cast<std::size_t>(slice.channels);
        meter_->add(slice.interleaved.subspan(first * channels, (end - first) * channels));
        frames_ += end - first;
    }

    Bounds bounds() const { return {expect().minLufs, expect().maxLufs, "LUFS"}; }
    std::string expected() const override { return "a loudness of " + bounds().text(); }

    std::optional<Miss> judge() override {
        if (format().msAt(frames_) < shortestMs) return Miss{from(), "loudness takes 400 ms to measure"};
        const double lufs = meter_->integratedLufs();
        if (bounds().hold(lufs)) return std::nullopt;
        return Miss{from(), "it is " + levelText(lufs, "LUFS")};
    }

    std::optional<LoudnessMeter> meter_;
    Frame frames_ = 0;
};

}  // namespace

std::unique_ptr<Check> makeLevelCheck(Check::Setup setup) {
    switch (setup.expect.that) {
        case replay::Claim::level:
            return std::make_unique<RmsCheck>(std::move(setup));
        case replay::Claim::louder:
            return std::make_unique<SideCheck>(std::move(setup));
        case replay::Claim::loudness:
            return std::make_unique<LoudnessCheck>(std::move(setup));
        default:
            return std::make_unique<PeakCheck>(std::move(setup));
    }
}

}  // namespace cued::logs
