#pragma once

#include "server/engine/core.hpp"

namespace cued::engine {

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
// How far it would have come since its start, at its present pace.
Frame framesPlayed(const Core& core, const Voice& voice);
void retune(Core& core, Voice& voice, double blendMs = 0);
void retuneAll(Core& core, Stage& stage);
void respace(Core& core, Voice& voice);
void moveVoice(Core& core, Voice& voice, const Vec3& at);
void aimVoice(Core& core, Voice& voice, const Point& facing, const Point& velocity);
void swapSound(Core& core, Voice& voice, std::shared_ptr<const dsp::Sound> sound);
mixer::Vector narrow(const Vec3& vector);

// moveVoice for many voices of one stage, as one command.
class Moves {
public:
    Moves(Core& core, Stage& stage, std::size_t expected);

    void add(Voice& voice, const Vec3& at) {
        if (!voice.asked.positioned) return moveVoice(core_, voice, at);
        voice.asked.at = at;
        placings_.push_back({&voice.live, {at.x, at.y, at.z}});
    }
    void post();

private:
    Core& core_;
    Stage& stage_;
    std::vector<mixer::Placing> placings_;
};

}  // namespace cued::engine
