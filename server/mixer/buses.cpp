// Fades, snapshot blends and ducking on a stage's channels and sources.
#include <cmath>

#include "server/mixer/stage.hpp"

namespace cued::mixer {
namespace {

void stopMoving(Bus& bus) {
    if (bus.movingLink == nullptr) return;
    if (bus.nextMoving != nullptr) bus.nextMoving->movingLink = bus.movingLink;
    *std::exchange(bus.movingLink, nullptr) = bus.nextMoving;
}

}  // namespace

void Stage::fade(Bus& bus, Fade& fade, const Timing& timing) {
    bus.volume.begin(fade, startFrame(timing), block_);
    keepMoving(bus);
}

void Stage::blend(Bus& bus, float snapshotGain, Frame frames) {
    bus.snapshot.aim(snapshotGain, frames < block_.smoothFrames ? 0 : frames);
    keepMoving(bus);
}

void Stage::keepMoving(Bus& bus) {
    if (bus.movingLink != nullptr) return;
    bus.movingLink = &movingBuses_;
    bus.nextMoving = std::exchange(movingBuses_, &bus);
    if (bus.nextMoving != nullptr) bus.nextMoving->movingLink = &bus.nextMoving;
}

void Stage::forget(Bus& bus) {
    bus.volume.cancel(block_);
    stopMoving(bus);
}

void Stage::stepBuses() {
    bool anyStopped = false;
    for (Bus* bus = movingBuses_; bus != nullptr; bus = bus->nextMoving) {
        if (bus->volume.fade() == nullptr && bus->snapshot.left() == 0) {
            stopMoving(*bus);
            continue;
        }
        const auto [level, stopped] = bus->volume.step(block_, rules_.timeScale);
        bus->volumeStep = level;
        bus->snapshotStep = bus->snapshot.step(0, block_.frames);
        if (stopped) bus->lastStopped = block_.start;
        anyStopped = anyStopped || stopped;
    }
    if (anyStopped) stopVoicesOnStoppedBuses();
}

void Stage::stopVoicesOnStoppedBuses() {
    const auto onBus = [&](const Voice& voice) {
        return (voice.source != nullptr && voice.source->stopsIn(block_)) || voice.channel->stopsIn(block_);
    };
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
