#include <algorithm>

#include "client-lib/src/records.hpp"
#include "protocol/limits.hpp"

namespace cued::detail {
namespace {

double msSince(Clock::time_point then) {
    return Duration{Clock::now() - then}.count();
}

// It starts now, and without a click, as it may begin in mid-wave.
PlayOptions resumed(PlayOptions options) {
    options.delayMs.reset();
    options.whenMs.reset();
    options.align.reset();
    options.alignTo.reset();
    options.fadeInMs = quickFade.count();
    return options;
}

void appendChanges(std::vector<Command>& commands, Target target, const Changes& changes) {
    if (changes != Changes{}) commands.push_back(ownCommand(protocol::Set{std::move(target), changes}));
}

}  // namespace

void restore(const VoiceRecord& voice, double playedMs, std::vector<Command>& commands) {
    Changes rest = voice.values.now();
    PlayOptions options = resumed(voice.options);
    if (!voice.startMs && voice.options.delayMs)
        options.delayMs = *voice.options.delayMs - (steadyMs() - voice.askedAtMs);
    options.fadeInMs = std::max(options.fadeInMs, voice.options.fadeInMs - playedMs);
    options.volume = std::exchange(rest.volume, {});
    options.speed = *std::exchange(rest.speed, {});
    options.pan = *std::exchange(rest.pan, {});
    if (const Point at = std::exchange(rest.at, {}); voice.positioned) options.at = at;
    options.offsetMs = std::clamp(options.offsetMs + playedMs, 0.0, limits::durationMs);
    protocol::Play play{.voice = voice.id, .once = voice.shared, .options = std::move(options)};
    if (!voice.cue.empty()) play.cue = voice.cue;
    commands.push_back(ownCommand(std::move(play), voice.id));
    appendChanges(commands, {.voice = voice.id}, rest);
}

void restore(const SourceRecord& source, std::vector<Command>& commands) {
    Changes rest = source.values.now();
    const SourceOptions options{.at = std::exchange(rest.at, {}),
                                .volume = std::exchange(rest.volume, {}),
                                .spatial = source.spatial,
                                .channel = source.channel};
    commands.push_back(ownCommand(protocol::SetSource{.source = source.id, .options = options}, source.id));
    appendChanges(commands, {.source = source.id}, rest);
}

void restore(const RequestRecord& request, std::vector<Command>& commands) {
    protocol::Acquire op = request.op;
    op.play.options = resumed(op.play.options);
    commands.push_back(ownCommand(std::move(op), request.id));
}

void restore(const FadeRecord& fade, std::vector<Command>& commands) {
    protocol::Fade op = *fade.op;
    op.durationMs = std::max(op.durationMs - msSince(fade.began), 0.0);
    commands.push_back(ownCommand(std::move(op), fade.id));
}

}  // namespace cued::detail
