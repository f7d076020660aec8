// The ops that read what the mixer is doing. Each looks at the end of a block, and replies after its events.
#include <algorithm>
#include <array>
#include <charconv>

#include "server/engine/controls.hpp"
#include "server/engine/handlers.hpp"
#include "server/engine/inspect.hpp"
#include "server/engine/loads.hpp"

namespace cued::engine {
namespace {

using protocol::Outcome;

constexpr double silenceDb = -120;

double toDecibels(double gain) {
    return gain > 0 ? std::max(silenceDb, 20 * std::log10(gain)) : silenceDb;
}

// The number that was typed, rather than the float's exact value: 0.3, not 0.30000001192092896.
double asTyped(float value) {
    std::array<char, 32> digits{};
    double typed = 0;
    std::from_chars(digits.data(), std::to_chars(digits.begin(), digits.end(), value).ptr, typed);
    return typed;
}

// `look` fills in the answer on the audio thread, and `finish` completes it and gives the reply's body.
template <class Answer, class Look, class Finish>
void answerAfterBlock(Call& call, Answer answer, const Look& look, Finish finish) {
    const auto shared = std::make_shared<Answer>(std::move(answer));
    call.core.afterBlock(
        [&core = call.core, pending = call.defer(), shared, finish](Frame) {
            const auto& body = finish(*shared);
            core.finish(pending, protocol::View::of(body));
        },
        [answer = shared.get(), look] { look(*answer); });
}

void getVoice(Call& call, Voice& voice) {
    const Asked& asked = voice.asked;
    const protocol::VoiceState known{
        .cue = voice.cue->name(),
        .channel = voice.channel->name,
        .loop = voice.loop,
        .speed = asked.speed,
        .pan = asTyped(asked.pan),
        .paused = asked.paused,
        .muted = asked.muted,
        .at = asked.positioned ? Point{asked.at} : Point{},
        .source = voice.source ? std::optional{voice.source->number} : std::nullopt};
    const auto look = [&core = call.core, &voice, born = voice.stage->born](protocol::VoiceState& state) {
        mixer::Voice& live = voice.live;
        const mixer::Stage& stage = voice.stage->live;
        state.playing = live.ending == mixer::Ending::none;
        state.suspended = state.playing && (live.sleep == mixer::Sleep::suspended || live.heldSuspended);
        state.volume = live.volume.value();
        state.loudness = live.volume.value() * stage.heard(live).gain;
        state.startMs = core.milliseconds(static_cast<double>(live.start - born));
        state.positionMs = core.milliseconds(stage.positionAfterBlock(live));
        if (live.phase != mixer::Phase::ended) return;
        state.at = {};
        state.source.reset();
    };
    answerAfterBlock(call, known, look, [](protocol::VoiceState state) {
        state.volume = asTyped(static_cast<float>(state.volume));
        state.loudness = asTyped(static_cast<float>(state.loudness));
        return state;
    });
}

void getGroup(Call& call, const std::shared_ptr<Group>& group, const Point& at) {
    const protocol::GroupState known{
        .muted = *group->settings.muted, .paused = *group->settings.paused, .at = at};
    answerAfterBlock(
        call, known, [group](protocol::GroupState& state) { state.volume = group->live.volume.value(); },
        [](protocol::GroupState state) {
            state.volume = asTyped(static_cast<float>(state.volume));
            return state;
        });
}

Stats statsOf(const Core& core, const Stage& stage, const mixer::Census& census) {
    const auto count = [](std::size_t n) { return static_cast<std::int64_t>(n); };
    std::size_t sources = 0;
    for (const Client* client : stage.clients) sources += client->sources.size();
    return {count(census.voices),
            count(census.audible),
            count(census.voices - census.waiting - census.audible),
            count(census.suspended),
            count(sources),
            count(core.library.bytesHeld()),
            core.load,
            core.underruns};
}

struct Reading {
    const Voice* voice = nullptr;
    float level = 0;
    mixer::Heard heard;
};

struct Readings {
    std::vector<Reading> voices;  // with room for all
    std::vector<std::pair<std::shared_ptr<Channel>, float>> duckGains;
    mixer::Census census;
};

protocol::Meters metersOf(const Core& core, const Stage& stage, Readings& readings) {
    constexpr std::size_t voicesShown = 64;
    std::map<const Channel*, std::pair<double, std::int64_t>> totals;
    for (const Reading& reading : readings.voices) {
        for (const Channel* channel = reading.voice->channel.get(); channel != nullptr;
             channel = channel->parent.get()) {
            totals[channel].first += double{reading.level} * reading.level;
            ++totals[channel].second;
        }
    }
    protocol::Meters meters{.stats = statsOf(core, stage, readings.census)};
    for (const auto& [channel, duckGain] : readings.duckGains) {
        const auto [power, voices] = totals[channel.get()];
        const ChannelSettings& settings = channel->settings;
        meters.channels.emplace_back(
            channel->name,
            protocol::ChannelMeter{toDecibels(std::sqrt(power)), *settings.volume, -toDecibels(duckGain),
                                   *settings.muted, *settings.paused, voices});
    }
    const auto shown = std::span{readings.voices}.first(std::min(voicesShown, readings.voices.size()));
    std::ranges::partial_sort(readings.voices, readings.voices.begin() + std::ssize(shown), std::greater{},
                              &Reading::level);
    for (const auto& [voice, level, heard] : shown) {
        const auto [x, y, z] = heard.direction;
        const Point at = voice->asked.positioned
                             ? Point{x * heard.distance, y * heard.distance, z * heard.distance}
                             : Point{};
        meters.voices.push_back(
            {voice->cue->name(), voice->channel->name, toDecibels(level), voice->loop, at});
    }
    return meters;
}

// What became of a play, copied from its voice.
struct Fate {
    mixer::Story story;
    mixer::Ending ending = mixer::Ending::none;
    float distance = -1;
};

Fate fateOf(const mixer::Voice& voice) {
    return {voice.story, voice.ending, voice.positioned() ? voice.heard.distance : -1};
}

Outcome outcomeOf(const Fate& fate) {
    // In the order of mixer::Ending from `stolen` on, and of mixer::Silence.
    constexpr std::array endings{Outcome::stolen, Outcome::muted, Outcome::locked, Outcome::cooldown,
                                 Outcome::limit};
    constexpr std::array silences{Outcome::heard,    Outcome::waiting,   Outcome::paused,
                                  Outcome::muted,    Outcome::suspended, Outcome::tooFar,
                                  Outcome::silenced, Outcome::overBudget};
    constexpr float deepDuck = 0.1F;
    if (fate.ending >= mixer::Ending::stolen)
        return endings.at(static_cast<std::size_t>(fate.ending) -
                          static_cast<std::size_t>(mixer::Ending::stolen));
    const bool ended = fate.ending != mixer::Ending::none;
    if (fate.story.silence == mixer::Silence::none || (ended && fate.story.peak > 0))
        return fate.story.duckGain <= deepDuck ? Outcome::ducked : Outcome::heard;
    if (ended && fate.story.silence == mixer::Silence::waiting) return Outcome::stopped;
    return silences.at(static_cast<std::size_t>(fate.story.silence));
}

void fillIn(protocol::PlayRecord& record, const Fate& fate) {
    record.outcome = outcomeOf(fate);
    record.playing = fate.ending == mixer::Ending::none;
    if (fate.story.peak > 0) record.levelDb = toDecibels(fate.story.peak);
    if (fate.story.duckGain < 1) record.duckedDb = -toDecibels(fate.story.duckGain);
    if (fate.distance >= 0) record.distance = fate.distance;
}

}  // namespace

void rememberPlay(const Core& core, const Stage& stage, Name& entry, Voice* voice) {
    if (entry.plays.size() == Name::playsKept) entry.plays.erase(entry.plays.begin());
    protocol::PlayRecord record{.clockMs = core.clockMs(stage, core.now()), .outcome = Outcome::notLoaded};
    if (voice != nullptr) record.channel = voice->channel->name;
    entry.plays.push_back({std::move(record), voice});
}

void rememberEnding(Stage& stage, const Voice& voice) {
    const auto entry = stage.names.find(voice.cue->name());
    if (entry == stage.names.end()) return;
    for (Name::Play& play : entry->second.plays) {
        if (play.voice != &voice) continue;
        fillIn(play.record, fateOf(voice.live));
        play.voice = nullptr;
    }
}

void handle(Call& call, const protocol::Get& op) {
    const Aim aim = resolve(call, op.target, false);
    const auto replyLater = [&](const auto& body) {
        answerAfterBlock(call, body, [](auto&) {}, std::identity{});
    };
    if (aim.voice != nullptr) {
        getVoice(call, *aim.voice);
    } else if (aim.source) {
        getGroup(call, aim.source, aim.source->at);
    } else if (!aim.channels.empty()) {
        getGroup(call, aim.channels.front(), {});
    } else if (op.target.channel || op.target.source) {
        replyLater(protocol::GroupState{});
    } else {
        replyLater(protocol::VoiceState{.cue = op.target.cue});
    }
}

void handle(Call& call, const protocol::GetStats& /*op*/) {
    const Stage& stage = call.stage();
    answerAfterBlock(
        call, mixer::Census{}, [&stage](mixer::Census& census) { census = stage.live.census(); },
        [&core = call.core, &stage](const mixer::Census& census) { return statsOf(core, stage, census); });
}

void handle(Call& call, const protocol::GetMeters& /*op*/) {
    const Stage& stage = call.stage();
    Readings readings;
    readings.voices.reserve(stage.stripCount);
    for (const auto& channel : stage.channels) readings.duckGains.emplace_back(channel, 1);
    const auto look = [&stage](Readings& into) {
        into.census = stage.live.census();
        for (auto& [channel, gain] : into.duckGains) gain = channel->live.duckGain();
        for (const mixer::Voice* voice : stage.live.awake()) {
            if (voice->strip == nullptr || into.voices.size() == into.voices.capacity()) continue;
            into.voices.push_back({static_cast<const Voice*>(voice->owner),
                                   voice->story.recentPeak * voice->gain.heard() * voice->life.value(),
                                   voice->heard});
        }
    };
    answerAfterBlock(call, std::move(readings), look,
                     [&core = call.core, &stage](Readings& read) { return metersOf(core, stage, read); });
}

void handle(Call& call, const protocol::GetCues& /*op*/) {
    protocol::CueList list;
    for (const auto& [name, entry] : call.stage().names) {
        if (!entry.cue) continue;
        const Cue& cue = *entry.cue;
        const dsp::Sound& sound = *cue.declared.takes.front().sound;
        protocol::CueSummary summary{
            .spec = cue.declared.spec,
            .durationMs = call.core.milliseconds(static_cast<double>(sound.frames())),
            .channels = sound.channels(),
            .streamed = sound.streamed(),
            .looping = cue.loop != nullptr,
            .voices = std::ssize(cue.voices),
            .options = cue.options};
        for (const Take& take : cue.declared.takes) {
            if (!take.path.empty()) summary.files.push_back(urlOf(take));
        }
        list.cues.emplace_back(name, std::move(summary));
    }
    std::ranges::sort(list.cues, {}, &std::pair<std::string, protocol::CueSummary>::first);
    call.reply(list);
}

void handle(Call& call, const protocol::Why& op) {
    Stage& stage = call.stage();
    struct Inquiry {
        protocol::Explanation explanation;
        std::vector<std::pair<mixer::Voice*, Fate>> fates;
    } inquiry;
    inquiry.explanation.clockMs = call.core.clockMs(stage, call.core.now());
    if (const auto found = stage.names.find(op.cue); found != stage.names.end()) {
        const Name& entry = found->second;
        inquiry.explanation.declared = entry.cue != nullptr;
        inquiry.explanation.loading = entry.latestLoad != 0;
        inquiry.explanation.loadFault = entry.loadFault;
        for (const Name::Play& play : entry.plays) {
            inquiry.explanation.plays.push_back(play.record);
            inquiry.fates.emplace_back(play.voice != nullptr ? &play.voice->live : nullptr, Fate{});
        }
    }
    const auto look = [&stage](Inquiry& into) {
        for (auto& [voice, fate] : into.fates) {
            if (voice == nullptr) continue;
            stage.live.heard(*voice);
            fate = fateOf(*voice);
            if (fate.ending == mixer::Ending::none) fate.story.silence = stage.live.silence(*voice);
        }
    };
    answerAfterBlock(call, std::move(inquiry), look, [](Inquiry& done) {
        for (std::size_t i = 0; i < done.fates.size(); ++i) {
            if (done.fates[i].first != nullptr) fillIn(done.explanation.plays[i], done.fates[i].second);
        }
        return done.explanation;
    });
}

}  // namespace cued::engine
