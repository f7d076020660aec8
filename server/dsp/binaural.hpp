#pragma once

#include <array>
#include <memory>
#include <vector>

#include "server/dsp/head_grid.hpp"
#include "server/dsp/kernels.hpp"
#include "server/dsp/voicing.hpp"

namespace cued::dsp {

// One voice's way to the two ears.
struct Ears {
    static constexpr int maxHistory = 192;

    float leftLagFrames = 0;
    int framesInFlight = 0;  // of the history, until all of it has reached the far ear
    alignas(64) std::array<HeadFit::Tap, 2> weights{};
    std::array<float, maxHistory> history{};
};

// Everything that the binaural kernels work on.
struct BinauralBuses {
    static constexpr int terms = HeadFit::terms;
    static constexpr int delayTaps = 6;
    static constexpr int delayPhases = 64;

    // The margin stays silent, so a row can be read early or late. It also keeps rows off each other's
    // cache sets.
    struct alignas(64) Row {
        std::array<float, terms> margin;
        std::array<float, maxBlock> frames;
    };

    // Delayed voices wait in one of these, so that the buses are loaded and stored once for many.
    template <int size>
    struct Queue {
        std::array<Row, size> rows{};
        std::array<HeadFit::Tap, size> weights{};  // at the block's first frame
        int count = 0;
    };
    static constexpr int movingRows = 12;

    struct Ear {
        Queue<terms> still;
        Queue<movingRows> moving;
        alignas(64) std::array<HeadFit::Tap, movingRows> weightSteps{};  // from one vector to the next
        std::array<Row, terms> buses{};
        std::vector<float> output;  // this block, then the filters' tail
    };

    // With a zero at either end, so that filters a whole frame apart can share their samples.
    using DelayFilter = std::array<float, delayTaps + 2>;

    // Each voice is finished during the next one's turn, by when its memory has arrived in the cache.
    struct Turn {
        Ears* ears = nullptr;
        GridCell target{};
        float remaining = 1;
        alignas(64) std::array<float, Ears::maxHistory + maxBlock> line{};
    };

    std::shared_ptr<const Head> head;
    int block = 0;
    int history = 0;
    float maxLagFrames = 0;
    std::vector<HeadFit::Tap> filterTiles;  // for each run of `terms` taps, each term's values
    std::array<DelayFilter, delayPhases> delayFilters{};
    std::array<Turn, 2> turns;
    int latestTurn = 0;
    std::array<Row, terms + 1> tapSignals{};
    std::array<Ear, 2> ears;
};

// Places any number of mono voices around a head. Each is delayed for its far ear and added, by its weights,
// to one bus for each of the head's filters, so the filtering costs the same however many voices there are.
class Binaural {
public:
    Binaural(std::shared_ptr<const Head> head, int block);

    int tailFrames() const noexcept;

    // Silent, and already in its place.
    void start(Ears& ears, Direction direction) noexcept;
    // Moves towards `direction` over the block, until the share `remaining` of the way is left; 1 stays
    // still. `ears` must last until finish().
    void add(Ears& ears, const float* mono, const Gain& gain, Direction direction, float remaining) noexcept;
    // Adds the block to the first two planes.
    void finish(Planes& mix) noexcept;

private:
    BinauralBuses buses_;
    bool used_ = false;  // in this block
    int framesInFlight_ = 0;
};

}  // namespace cued::dsp
