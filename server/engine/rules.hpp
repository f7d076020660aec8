#pragma once

#include "server/engine/core.hpp"

// What the engine's parts ask of each other, by the file that holds it.
namespace cued::engine {

inline constexpr double defaultStopMs = 20;

// Takes each field that `given` has.
template <class T>
void overlay(std::optional<T>& base, const std::optional<T>& given) {
    if (given) base = given;
}

// 0 is no filter.
inline double lowerCutoff(double aHz, double bHz) {
    return aHz == 0 || bHz == 0 ? std::max(aHz, bHz) : std::min(aHz, bHz);
}

// stages.cpp
void closeClient(Core& core, ClientId id);
void openOutput(Core& core);
void expireStage(Core& core, Stage& stage);

// settings.cpp
Settings defaultSettings();
Settings settingsOf(const Stage& stage);
Spatial overlaid(Spatial base, const Spatial& nearer);
// Throws if a Spatial that has every field is impossible.
void checkSpatial(const Spatial& whole);
void checkSettings(const Stage& stage, const Settings& given);
void applySettings(Core& core, Stage& stage, const Settings& given, ClientId by);
void announceSettings(Core& core, Stage& stage, const Settings& changed, ClientId by);
void resetSettings(Core& core, Stage& stage);
void updateMixer(Core& core, Stage& stage);
void sendRules(Core& core, Stage& stage);
void needReverb(Core& core, Stage& stage);

// channels.cpp
std::shared_ptr<Channel> findChannel(const Stage& stage, const std::string& name);
// Throws if making these would pass a limit.
void checkChannels(const Stage& stage, std::span<const std::string_view> names);
std::shared_ptr<Channel> makeChannel(Core& core, Stage& stage, const std::string& name, ClientId by);
std::vector<Voice*> voicesOn(const Channel& channel);
// Returns the fields that changed. The caller retunes the voices if `tuningChanged` says so.
ChannelSettings setGroup(Core& core, Group& group, const ChannelSettings& given);
bool tuningChanged(const ChannelSettings& changed);
void setChannel(Core& core, Stage& stage, Channel& channel, const ChannelSettings& given, ClientId by);
void blendSnapshots(Core& core, Stage& stage, double durationMs);
void dropGroup(Core& core, Stage& stage, std::shared_ptr<Group> group);

// cues.cpp
Cue* findCue(const Stage& stage, const std::string& name);
// Throws unknown-cue.
const std::shared_ptr<Cue>& cueNamed(const Stage& stage, const std::string& name);
// Throws limit if the stage has no room for the name.
Name& nameEntry(Stage& stage, const std::string& name);
void makeRoomForNames(Stage& stage, std::size_t count);
// Notes that the client declares the name. True the first time.
bool firstDeclaration(Client& client, const std::string& cue);
Declaration toneDeclaration(const Core& core, Spec spec, const CueOptions& options);
enum class Rebind : std::uint8_t { restart, keepIfSame, swap };
void bindCue(Core& core, Stage& stage, const std::string& name, Declaration declaration, Rebind rebind,
             ClientId by);
void unbindCue(Core& core, Stage& stage, const std::string& name, ClientId by);
// From 0 up to 1, in the name's own sequence.
double draw(const Core& core, std::optional<std::uint64_t>& state, std::string_view name);

// loads.cpp
std::filesystem::path rootOf(const Core& core, const Client& client, const std::optional<std::string>& root);
std::string urlOf(const Take& take);
void completeLoad(Core& core, std::int64_t number, const LoadResult& result);

// voices.cpp
struct Launch {
    std::shared_ptr<Cue> cue;
    const PlayOptions& options;
    std::string channel;
    std::shared_ptr<Source> source;
    bool loop = false;
    bool limited = true;
    bool fromSilence = false;  // a crossfade will raise it
    mixer::Ending skip = mixer::Ending::none;
    mixer::Timing timing;
    ClientId by = 0;
};
std::string channelFor(const Cue& cue, const std::optional<std::string>& asked,
                       const std::optional<std::string>& fallback = {});
// Throws if launch() would pass a limit.
void checkRoomFor(const Stage& stage, const Launch& launch);
// The same, and for options that contradict the defaults.
void checkLaunch(const Stage& stage, const Launch& launch);
Voice& launch(Core& core, Stage& stage, const Launch& launch);
void supplyStrips(Core& core, Stage& stage);
void retune(Core& core, Voice& voice, double blendMs = 0);
void retuneAll(Core& core, Stage& stage);
void respace(Core& core, Voice& voice);
void moveVoice(Core& core, Voice& voice, const Vec3& at);
void aimVoice(Core& core, Voice& voice, const Point& facing, const Point& velocity);
void swapSound(Core& core, Voice& voice, std::shared_ptr<const dsp::Sound> sound);
Vec3 unit(const Vec3& vector);
mixer::Vector narrow(const Vec3& vector);

// endings.cpp
// `by` is the client whose request named the voice, if one did.
void stopVoice(Core& core, Voice& voice, double fadeMs, ClientId by = 0);
void markStopping(Core& core, Voice& voice, ClientId by);
void freeName(Core& core, Voice& voice);
void announceStart(Core& core, Voice& voice);
void tellMirrors(Core& core, Voice& voice, const Changes& changes, ClientId by);
void onVoiceNotice(Core& core, Voice& voice, const mixer::Notice& notice);

// controls.cpp
// What a target names, if it exists. A named channel is made where `create` is set.
struct Aim {
    Voice* voice = nullptr;
    std::shared_ptr<Source> source;
    std::vector<std::shared_ptr<Channel>> channels;

    std::vector<Voice*> voices() const;
};
Aim resolve(Call& call, const Target& target, bool create);
std::shared_ptr<Source> findSource(Call& call, Id number, std::optional<Id> owner);

// playing.cpp
void releaseShare(Core& core, Client& client, Id request, std::optional<double> fadeOutMs);

// fades.cpp
struct FadePlan {
    double to = 0;
    double durationMs = 0;
    std::shared_ptr<const std::vector<float>> curve;
    bool stops = false;
    mixer::Timing timing;
    std::optional<FadeEnded> event;
};
FadeEnded fadeEvent(const Client& client, const Target& target, std::optional<Id> number);
void fadeVoice(Core& core, Voice& voice, const FadePlan& plan);
// For a client that waits on a fade that there is no need to run.
void endFadeAtOnce(Call& call, FadeEnded event, bool completed);
// Its fade no longer decides its volume.
void detachFade(Voice& voice);
void onFadeEnded(Core& core, Fade& fade);

// nodes.cpp
void refreshNodesOf(Core& core, Stage& stage, const std::string& cue);
void refreshNodes(Core& core, Stage& stage);
void removeNodes(Core& core, Stage& stage);

// inspect.cpp
void rememberPlay(const Core& core, const Stage& stage, Name& entry, Voice* voice);
void rememberEnding(Stage& stage, const Voice& voice);

// describe.cpp
std::optional<protocol::Message> describeCue(const Cue& cue);
PlayOptions describeVoice(const Core& core, const Voice& voice);
std::vector<protocol::Message> describeStage(const Core& core, const Stage& stage);
std::vector<Entry> describeStageLive(const Core& core, const Stage& stage);

}  // namespace cued::engine
