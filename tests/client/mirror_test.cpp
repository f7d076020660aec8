#include <algorithm>
#include <random>

#include "tests/client/rig.hpp"

namespace cued::test {
namespace {

const std::vector<std::string> mirroredCues{"a", "b", "c", "d"};
const std::vector<std::string> mirroredChannels{"sfx", "music", "music/calm", "ui"};

// Makes random calls. Nothing that it starts ends by itself, so the stage holds still after a sync.
class Player {
public:
    Player(Client& client, unsigned seed) : audio{client}, random_{seed} {}

    void act() {
        try {
            pick(3) == 0 ? actOnVoice() : actOnStage();
        } catch (const Error& error) {
            REQUIRE(error.code() == ErrorCode::unknownCue);
        }
    }

    Client& audio;
    std::vector<Voice> voices;

private:
    std::size_t pick(std::size_t count) { return random_() % count; }
    bool flag() { return pick(2) == 0; }
    double level() { return static_cast<double>(pick(9)) / 8; }
    const std::string& cue() { return mirroredCues[pick(mirroredCues.size())]; }
    const std::string& channel() { return mirroredChannels[pick(mirroredChannels.size())]; }
    std::optional<std::string> maybeChannel() { return flag() ? std::optional{channel()} : std::nullopt; }

    void actOnStage() {
        switch (pick(22)) {
            case 0:
            case 1:
                return audio.define(cue(), {.freq = flag() ? 100.0 : 200.0, .durationMs = 1e6},
                                    {.channel = maybeChannel()}, flag());
            case 2:
                audio.load(cue(), flag() ? "long.wav" : "missing.wav");
                return;
            case 3:
                audio.registerSound(cue(), Buffer::ofSamples({0, 0.1F}, 48'000));
                return;
            case 4:
                return flag() ? audio.unload(cue()) : audio.unregisterSound(cue());
            case 5:
            case 6:
            case 7:
                return audio.loop(cue(), {.channel = maybeChannel()});
            case 8:
                return audio.stop(cue());
            case 9:
                return audio.setMuted(flag());
            case 10:
                return audio.setChannel(channel(), {.volume = level(), .paused = flag(), .muted = flag()});
            case 11:
                return audio.set({.all = true}, {.volume = level()});
            case 12:
                return audio.configure(
                    {.masterVolume = level(), .channels = {{channel(), {.muted = flag()}}}});
            case 13:
                return pick(4) == 0 ? audio.stopAll() : audio.stopChannel(channel());
            case 14:
                audio.crossfade(cue(), cue(), 1h);
                return;
            case 15:
                audio.fadeChannel(channel(), level(), 1h);
                return;
            case 16:
                audio.fadeOut({.cue = cue()}, 1h);
                return;
            case 17:
                return audio.play(cue(), {.channel = maybeChannel()});
            case 18:
                if (pick(6) == 0) audio.destroy();
                return;
            default:
                voices.push_back(audio.start(
                    cue(), {.at = {0, 0, 0}, .loop = true, .channel = maybeChannel(), .volume = level()}));
        }
    }

    void actOnVoice() {
        if (voices.empty()) return;
        const Voice& voice = voices[pick(voices.size())];
        switch (pick(6)) {
            case 0:
                return voice.stop();
            case 1:
                voice.setPosition({level(), level()});
                return;
            case 2:
                voice.set({.at = {level(), level(), level()}});
                return;
            case 3:
                voice.setVolume(2 * level()).setPan(level());
                return;
            default:
                voice.set({.speed = 1 + level(), .paused = flag(), .muted = flag()});
        }
    }

    std::mt19937 random_;
};

void requireSameStage(const Client& audio, const protocol::State& state) {
    REQUIRE(audio.muted() == state.muted);
    REQUIRE(audio.masterVolume() == state.settings.masterVolume);
    for (const std::string& cue : mirroredCues) {
        REQUIRE(audio.hasCue(cue) == (std::ranges::count(state.cues, cue) == 1));
        REQUIRE(audio.looping(cue) == (std::ranges::count(state.looping, cue) == 1));
    }
    std::vector<std::string> channels;
    for (const auto& [name, channel] : state.settings.channels) {
        channels.push_back(name);
        REQUIRE(audio.channelVolume(name) == channel.volume);
        REQUIRE(audio.channelMuted(name) == channel.muted);
        REQUIRE(audio.channelPaused(name) == channel.paused);
    }
    REQUIRE(audio.channels() == channels);
}

std::string ownedTarget(const Voice& voice, Id owner) {
    return R"("voice":)" + std::to_string(voice.id()) + R"(,"owner":)" + std::to_string(owner);
}

// Returns how many are playing.
std::size_t requireSameVoices(std::vector<Voice>& voices, Connection& wire, Id owner) {
    for (const Voice& voice : voices) {
        const auto state =
            wire.must(R"({"op":"get",)" + ownedTarget(voice, owner) + '}').as<protocol::VoiceState>();
        REQUIRE(voice.playing() == state.playing);
        if (!state.playing) continue;
        REQUIRE(voice.volume() == state.volume);
        REQUIRE(voice.speed() == state.speed);
        REQUIRE(voice.pan() == state.pan);
        REQUIRE(voice.paused() == state.paused);
        REQUIRE(voice.muted() == state.muted);
        REQUIRE(voice.position() == state.at.over({}));
    }
    std::erase_if(voices, [](const Voice& voice) { return !voice.playing(); });
    return voices.size();
}

}  // namespace

TEST_CASE("after a sync, two clients' mirrors equal the daemon's state") {
    Game game{{.arguments = {"--block", "64"}}};
    game.writeTone("long.wav");
    const Id owner = game.owner();
    ClientOptions options = optionsFor(game.daemon.socket());
    options.assetRoot = game.daemon.folder();
    options.events.emplace();
    Client other{options};
    const auto ignored = other.onError([](const Error&) {});
    Connection wire = game.wire();

    Player first{game.audio, 1};
    Player second{other, 2};
    std::size_t voicesCompared = 0;
    for (int round = 0; round < 150; ++round) {
        CAPTURE(round);
        {
            std::optional<Frame> frame;
            if (round % 2 == 0) frame.emplace(game.audio, round, std::nullopt);
            for (int call = 0; call < 10; ++call) {
                first.act();
                second.act();
            }
            if (!first.voices.empty())
                other.set({.voice = first.voices.front().id(), .owner = owner},
                          {.volume = 0.375, .muted = true});
        }
        game.audio.sync();
        other.sync();
        game.audio.sync();
        const auto state = wire.must(R"({"op":"state"})").as<protocol::State>();
        requireSameStage(game.audio, state);
        requireSameStage(other, state);
        voicesCompared += requireSameVoices(first.voices, wire, owner);
        wire.backlog().clear();
    }
    CHECK(voicesCompared > 100);
}

}  // namespace cued::test
