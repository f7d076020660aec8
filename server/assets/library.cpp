#include "server/assets/library.hpp"

#include <cmath>
#include <tuple>

#include "server/assets/feeder.hpp"
#include "server/assets/file.hpp"
#include "server/assets/lasting_memory.hpp"
#include "server/assets/shelf.hpp"
#include "server/dsp/vectors.hpp"

namespace cued::assets {
namespace {

constexpr Frame streamAboveSeconds = 20;

// A file's own points are trusted only as far as they make sense, but a mistake in the recipe is an error.
Range chooseLoop(const Format& format, const Recipe& recipe) {
    const Range whole{0, format.frames};
    Range loop = format.loop.value_or(whole).within(whole);
    if (loop.empty()) loop = whole;
    const auto frameAt = [&](double ms) {
        if (!(ms >= 0)) throw LoadError("a loop point is negative");
        return std::llround(std::min(ms * format.rate / 1000, static_cast<double>(format.frames)));
    };
    if (recipe.loopStartMs) loop.first = frameAt(*recipe.loopStartMs);
    if (recipe.loopEndMs) loop.end = frameAt(*recipe.loopEndMs);
    if (loop.empty()) {
        const Frame startMs =
            recipe.loopStartMs ? std::llround(*recipe.loopStartMs) : loop.first * 1000 / format.rate;
        throw LoadError("its loop would start at " + std::to_string(startMs) +
                        " ms, which is not before its end at " +
                        std::to_string(loop.end * 1000 / format.rate) + " ms");
    }
    return loop;
}

}  // namespace

struct Library::State {
    using BodyKey = std::tuple<std::string, int, int>;  // hash; rate and channels of bare floats
    using SoundKey = std::tuple<BodyKey, std::optional<double>, std::optional<double>, std::optional<bool>>;

    int rate;
    Pace pace;
    std::shared_ptr<Budget> budget;
    Shelf<SoundKey, const dsp::Sound> sounds;
    Shelf<BodyKey, const dsp::Piece> bodies;
    Shelf<BodyKey, Stream> streams;
    Feeder feeder;

    Converter open(const Memory& memory) const {
        if (memory.rate != 0 || memory.channels != 0) {
            return {openFloats(*memory.bytes, memory.rate, memory.channels), rate};
        }
        const double framesThatFit = static_cast<double>(budget->maxBytes) / sizeof(float);
        return {openFile(*memory.bytes, std::min<double>(framesThatFit, dsp::maxSoundFrames) / rate), rate};
    }

    std::shared_ptr<const dsp::Piece> decodeWhole(Converter& converter) const {
        const Range all{0, converter.frames()};
        Charge charge(budget, dsp::Piece::bytesFor(converter.channels(), all));
        converter.holdIfShort();
        return shareCharged(converter.body(all, lastingMemory()), std::move(charge));
    }

    std::shared_ptr<Stream> startStream(const Memory& memory, Converter converter) {
        auto stream = std::make_shared<Stream>(memory.bytes, std::move(converter), pace, budget);
        if (pace == Pace::live) feeder.add(stream);
        return stream;
    }

    std::shared_ptr<const dsp::Sound> makeSound(const Memory& memory, const BodyKey& key,
                                                const Recipe& recipe) {
        Converter converter = open(memory);
        const LoopPlan plan = converter.planLoop(chooseLoop(converter.format(), recipe));
        Charge charge(budget, dsp::Piece::bytesFor(converter.channels(), plan.seam));
        const bool isLong = converter.frames() > streamAboveSeconds * rate;
        if (converter.format().seeking != Seeking::fromStart && recipe.stream.value_or(isLong)) {
            dsp::Piece seam = converter.seam(plan);
            auto stream = streams.obtain(key, [&] { return startStream(memory, std::move(converter)); });
            return shareCharged(dsp::Sound(std::move(stream), plan.loop, std::move(seam)), std::move(charge));
        }
        auto body = bodies.obtain(key, [&] { return decodeWhole(converter); });
        return shareCharged(dsp::Sound(std::move(body), plan.loop, converter.seam(plan)), std::move(charge));
    }
};

Library::Library(int rate, Pace pace, std::size_t maxBytes)
    : state_(new State{.rate = rate, .pace = pace, .budget = std::make_shared<Budget>(maxBytes)}) {
    dsp::chooseVectors();
}

Library::~Library() = default;

Asset Library::load(const Recipe& recipe) try {
    const auto* path = std::get_if<std::filesystem::path>(&recipe.from);
    const Memory memory = path != nullptr
                              ? Memory{std::make_shared<const std::string>(readFile(*path, *state_->budget))}
                              : std::get<Memory>(recipe.from);
    std::string hash = hashBytes(*memory.bytes);
    const State::BodyKey key{hash, memory.rate, memory.channels};
    auto sound = state_->sounds.obtain({key, recipe.loopStartMs, recipe.loopEndMs, recipe.stream},
                                       [&] { return state_->makeSound(memory, key, recipe); });
    return {std::move(sound), std::move(hash)};
} catch (const std::bad_alloc&) {
    throw LimitError("there is not enough memory for it");
}

std::size_t Library::bytesHeld() const {
    return state_->budget->heldBytes;
}

std::optional<std::string> damage(const dsp::Sound& sound) {
    const auto* stream = dynamic_cast<const Stream*>(sound.reel());
    return stream != nullptr ? stream->damage() : std::nullopt;
}

std::string hashFile(const std::filesystem::path& path) {
    return hashBytes(readFile(path, Budget{SIZE_MAX}));
}

}  // namespace cued::assets
