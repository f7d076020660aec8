// Fades, snapshot blends and ducking on a stage's channels and sources.
#include <cmath>

#include "server/mixer/stage.hpp"

namespace cued::mixer {

void Stage::fade(Bus& bus, Fade& fade, const Timing& timing) {
    bus.volume.begin(fade, startFrame(timing), block_);
    keepMoving(bus);
}

void Stage::blend(Bus& bus, float snapshotGain, Frame frames) {
    bus.snapshot.aim(snapshotGain, frames < block_.smoothFrames ? 0 : frames);
    keepMoving(bus);
}

void Stage::keepMoving(Bus& bus) {
    if (!std::exchange(bus.moving, true)) bus.nextMoving = std::exchange(movingBuses_, &bus);
}

void Stage::forget(Bus& bus) {
    bus.volume.cancel(block_);
    if (!std::exchange(bus.moving, false)) return;
    Bus** link = &movingBuses_;
    while (*link != &bus) link = &(*link)->nextMoving;
    *link = bus.nextMoving;
}

void Stage::stepBuses() {
    for (Bus** link = &movingBuses_; *link != nullptr;) {
        Bus& bus = **link;
        if (bus.volume.fade() == nullptr && bus.snapshot.left() == 0) {
            bus.moving = false;
            *link = bus.nextMoving;
            continue;
        }
        const auto [level, stopped] = bus.volume.step(block_, rules_.timeScale);
        bus.volumeStep = level;
        if (stopped) stopAllOn(bus);
        bus.snapshotStep = bus.snapshot.step(0, block_.frames);
        link = &bus.nextMoving;
    }
}

void Stage::stopAllOn(const Bus& bus) {
    const auto onBus = [&](const Voice& voice) { return voice.source == &bus || voice.channel->within(bus); };
    for (auto* list : {&lists_.dozing, &lists_.suspended}) {
        for (std::size_t i = list->size(); i-- > 0;) {
            if (Voice& voice = *(*list)[i].voice; onBus(voice)) rouse(voice);
        }
    }
    for (Voice* voice : lists_.awake) {
        if (onBus(*voice)) stopUnasked(*voice, 0, Ending::stopped);
    }
}

void Stage::setDucks(std::span<Duck> ducks) {
    for (const Duck& duck : ducks_) duck.channel->ducked = 1;
    ducks_ = ducks;
}

void Stage::stepDucks() {
    const auto gainOf = [](float cutDb) { return cutDb == 0 ? 1 : std::pow(10.0F, -cutDb / 20); };
    for (const Duck& duck : ducks_) duck.channel->ducked = 1;
    for (Duck& duck : ducks_) {
        const float from = gainOf(duck.nowDb);
        const float perFrame =
            duck.by->lastHeard == block_.start ? duck.attackDbPerFrame : -duck.releaseDbPerFrame;
        duck.nowDb =
            std::clamp(duck.nowDb + perFrame * static_cast<float>(block_.frames), 0.0F, duck.depthDb);
        // Where several rules duck one channel, the deepest wins.
        Level& level = duck.channel->ducked;
        level = {std::min(level.from, from), std::min(level.to, gainOf(duck.nowDb)), block_.frames};
    }
}

}  // namespace cued::mixer
