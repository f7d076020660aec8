// The calls that a game makes for each object in each frame. Usual values skip the protocol's validation,
// which walks a table; any other goes through it, and so gets its message.
#include <cmath>

#include "client-lib/src/session.hpp"
#include "protocol/limits.hpp"

namespace cued::detail {
namespace {

// Each of these is false for NaN.
bool inRange(double value, double low, double high) {
    return value >= low && value <= high;
}

bool inRange(const Point& at) {
    return std::abs(at.x) <= limits::coordinate && std::abs(at.y) <= limits::coordinate &&
           std::abs(at.z) <= limits::coordinate;
}

bool isShortAscii(std::string_view name) {
    unsigned outside = 0;
    for (const char each : name) outside |= static_cast<unsigned>(static_cast<signed char>(each) <= 0);
    return outside == 0 && !name.empty() && name.size() <= limits::nameBytes;
}

// Surely valid, and with nothing that a QuickPlay lacks. A new field in PlayOptions breaks the build here.
bool isQuick(const PlayOptions& options) {
    const auto& [at, loop, channel, volume, speed, pan, fadeInMs, offsetMs, delayMs, whenMs, spatial, facing,
                 velocity, source, virtualize, lowpassHz, occlusion, reverb, align, alignTo] = options;
    const bool plain = !loop && fadeInMs == 0 && offsetMs == 0 && !delayMs && !whenMs &&
                       spatial == Spatial{} && !facing && !velocity && virtualize && lowpassHz == 0 &&
                       occlusion == 0 && reverb == 0 && !align && !alignTo;
    return plain && inRange(at) && (!channel || isShortAscii(*channel)) &&
           inRange(volume.value_or(1), 0, 1) && inRange(speed, limits::slowest, limits::fastest) &&
           inRange(pan, -1, 1) && (!source || (*source > 0 && *source <= INT32_MAX && !at));
}

// Surely valid for a voice or a source. A new field in Changes breaks the build here.
bool isQuick(const Changes& changes) {
    constexpr double audibleHz = 20'000;
    const auto& [volume, speed, pan, paused, muted, at, facing, velocity, lowpassHz, occlusion, reverb,
                 suspended] = changes;
    const auto absentOr = [](const std::optional<double>& value, double low, double high) {
        return !value || inRange(*value, low, high);
    };
    return absentOr(volume, 0, 1) && absentOr(speed, limits::slowest, limits::fastest) &&
           absentOr(pan, -1, 1) && inRange(at) && inRange(facing) && inRange(velocity) &&
           absentOr(lowpassHz, 0, audibleHz) && absentOr(occlusion, 0, 1) && absentOr(reverb, 0, 1) &&
           !suspended;
}

void checkPosition(const Point& at) {
    if (!at || !inRange(at)) protocol::validate(protocol::View::of(protocol::Place{.cue = "-", .at = at}));
}

}  // namespace

void Session::play(std::string_view cue, const PlayOptions& playOptions) {
    const bool quick = isQuick(playOptions);
    if (!quick) check(playOptions);
    if (playOptions.loop)
        throw Error{ErrorCode::badField,
                    "a loop needs a way to stop it: give it a handle, or make it the cue's named loop"};
    call([&] {
        mirror.predictPlay(cue, playOptions);
        if (ring_.flooded()) {
            ++playsDropped_;
        } else if (quick) {
            const auto& channel = playOptions.channel;
            ring_.push(QuickPlay{playOptions.at, playOptions.volume, playOptions.speed, playOptions.pan,
                                 playOptions.source.value_or(0)},
                       {cue, channel ? std::string_view{*channel} : std::string_view{}});
        } else {
            ring_.push(playOptions, {cue});
        }
    });
}

void Session::place(std::string_view cue, const Point& at, const Point& facing, const Point& velocity) {
    // The name travels beside it, and is good if the mirror has it.
    protocol::Place op{"-", at, facing, velocity};
    if (!at || !inRange(at) || !inRange(facing) || !inRange(velocity)) check(op);
    call([&] {
        mirror.cues.require(cue);
        ring_.push(std::move(op), {cue});
    });
}

void Session::move(VoiceRecord& voice, const Point& at) {
    checkPosition(at);
    call([&] {
        if (!voice.ended && voice.positioned)
            ring_.push(Position{voice.id, voice.values.moveTo(at, calls.current), false});
    });
}

void Session::move(SourceRecord& source, const Point& at) {
    checkPosition(at);
    call([&] {
        if (!source.ended) ring_.push(Position{source.id, source.values.moveTo(at, calls.current), true});
    });
}

template <class T>
void Session::set(T& record, const Changes& changes) {
    constexpr bool ofSource = std::is_same_v<T, SourceRecord>;
    if (!isQuick(changes)) check(QuickSet{record.id, ofSource, changes}.whole());
    call([&] {
        if (record.ended) return;
        roster.predict(record, changes);
        ring_.push(QuickSet{record.id, ofSource, changes});
    });
}

template void Session::set(VoiceRecord&, const Changes&);
template void Session::set(SourceRecord&, const Changes&);

}  // namespace cued::detail
