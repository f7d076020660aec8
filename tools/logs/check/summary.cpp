#include "tools/logs/check/summary.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>
#include <numeric>

#include "protocol/wire.hpp"

namespace cued::logs {
namespace {

double toTenths(double number) {
    return std::round(number * 10) / 10;
}

double sumOf(const dsp::Plane& plane, int first, int end) {
    return std::reduce(plane.begin() + first, plane.begin() + end, 0.0);
}

}  // namespace

std::int64_t windowMsFor(double logMs) {
    constexpr double mostWindows = 600;
    constexpr std::int64_t shortest = 100;
    return shortest * std::max<std::int64_t>(std::llround(std::ceil(logMs / shortest / mostWindows)), 1);
}

EventKind kindOf(std::string_view stage, protocol::Json json) {
    EventKind kind{.track = {std::string{stage}}, .name = std::string{json.find("event")->string()}};
    constexpr std::string_view leftOut[] = {"event", "stage", "ms", "t", "startMs", "clockMs", "url"};
    for (const protocol::Json member : json) {
        const std::string_view key = member.key();
        const bool namesAFolder = key == "reason" && kind.name == AssetFailed::name;
        if (key == "cue") {
            kind.track.cue = member.string();
        } else if (std::ranges::count(leftOut, key) == 0 && !namesAFolder &&
                   member.type() != protocol::JsonType::null) {
            kind.details += ',' + protocol::quote(key) + ':';
            protocol::writeJson(kind.details, member);
        }
    }
    return kind;
}

void Summariser::onEvent(Frame frame, std::string_view stage, protocol::View event) {
    // These two keep other clients' copies of a stage up to date, and say nothing about its sound.
    if (event.as<StageChanged>() != nullptr || event.as<VoiceChanged>() != nullptr) return;
    std::string line;
    protocol::writeEvent(line, event);
    summary_.eventsMs[kindOf(stage, document_.parse(line))].push_back(toTenths(format_.msAt(frame)));
}

Frame Summariser::windowEnd() const {
    return (window_ + 1) * summary_.windowMs * format_.rate / 1000;
}

void Summariser::onSlice(const Slice& slice) {
    constexpr std::uint64_t fnvPrime = 0x100000001b3;
    for (const float sample : slice.interleaved)
        checksum_ = (checksum_ ^ (std::bit_cast<std::uint32_t>(sample) + 1)) * fnvPrime;
    for (int first = 0; first < slice.frames;) {
        const auto end = static_cast<int>(std::min<Frame>(slice.frames, windowEnd() - slice.start));
        add(slice, first, end);
        if (slice.start + end == windowEnd()) closeWindow();
        first = end;
    }
}

void Summariser::add(const Slice& slice, int first, int end) {
    for (const CueBlock& cue : slice.cues) {
        const double left = sumOf(cue.leftPower, first, end);
        const double right = sumOf(cue.rightPower, first, end);
        if (left + right == 0) continue;
        const bool whole = end - first == format_.block;
        const double blockPower =
            whole ? left + right
                  : sumOf(cue.leftPower, 0, format_.block) + sumOf(cue.rightPower, 0, format_.block);
        Sums& sums = sums_[*cue.track];
        sums.left += left;
        sums.right += right;
        sums.steps += cue.stepPower * (left + right) / blockPower;
    }
    Sums& mix = sums_[{}];
    for (int i = first; i < end; ++i) {
        const double left = slice.left[i];
        const double right = slice.right[i];
        const double leftStep = left - std::exchange(lastLeft_, slice.left[i]);
        const double rightStep = right - std::exchange(lastRight_, slice.right[i]);
        mix.left += left * left;
        mix.right += right * right;
        mix.steps += leftStep * leftStep + rightStep * rightStep;
    }
}

void Summariser::closeWindow() {
    constexpr double widestDb = 20;
    const double frames = static_cast<double>(summary_.windowMs) * format_.rate / 1000;
    for (const auto& [track, sums] : sums_) {
        const double power = sums.left + sums.right;
        const double levelDb = toTenths(powerToDb(power / 2 / frames));
        if (levelDb <= Print::floorDb) continue;
        // A sine of w radians a sample has steps 2 sin(w / 2) times its own size.
        const double radians = 2 * std::asin(std::min(std::sqrt(sums.steps / power) / 2, 1.0));
        summary_.prints[track][window_] = {
            levelDb,
            std::round(std::clamp(powerToDb(sums.right) - powerToDb(sums.left), -widestDb, widestDb)),
            std::round(radians * format_.rate / (2 * std::numbers::pi))};
    }
    sums_.clear();
    ++window_;
}

void Summariser::onEnd(const engine::Engine& /*engine*/) {
    closeWindow();
    for (auto& [kind, times] : summary_.eventsMs) std::ranges::sort(times);
}

}  // namespace cued::logs
