#include "tools/logs/measure/analysis.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <map>
#include <set>

#include "protocol/codec.hpp"
#include "server/dsp/panning.hpp"

namespace cued::logs {
namespace {

using Sides = std::array<dsp::Plane, 2>;

struct MeasuredBlock {
    std::vector<CueBlock> cues;
    float limiterGain = 1;
};

dsp::SpeakerGains stereoGains(const dsp::Signal& signal, int channel, const dsp::Voicing& voicing) {
    if (voicing.route == dsp::Route::direct && signal.channels > 1)
        return dsp::bedGains(dsp::Layout::stereo, signal.channels, channel, voicing.pan);
    dsp::SpeakerGains gains = dsp::pointGains(dsp::Layout::stereo, voicing);
    if (signal.channels > 1) {
        for (float& gain : gains) gain *= dsp::monoShare(signal.channels, channel);
    }
    return gains;
}

class Analyser final : public replay::Observer, public mixer::Tap {
public:
    explicit Analyser(std::span<Listener* const> listeners) : listeners_{listeners} {}

    void onStart(const replay::Format& format) override { format_ = format; }

    void voice(std::string_view stage, std::string_view cue, const dsp::Signal& signal,
               const dsp::Voicing& voicing) override {
        if (voicing.gain.from == 0 && voicing.gain.to == 0) return;
        Sides sides{};
        dsp::Plane levelled;
        for (int channel = 0; channel < signal.channels; ++channel) {
            const auto gains = stereoGains(signal, channel, voicing);
            dsp::applyGain(signal.planes[channel], voicing.gain, levelled.data(), format_.block);
            dsp::addToPair(levelled.data(), {gains[0], gains[0]}, {gains[1], gains[1]}, sides.data(),
                           format_.block);
        }
        addVoice(blockOf(stage, cue), sides);
    }

    void endBlock(float limiterGain) override {
        current_.limiterGain = limiterGain;
        ahead_.push_back(std::exchange(current_, {}));
        places_.clear();
    }

    void onSound(Frame start, std::span<const float> interleaved) override {
        Slice slice{.start = start,
                    .frames = static_cast<int>(interleaved.size()) / format_.channels,
                    .channels = format_.channels,
                    .interleaved = interleaved,
                    .cues = ahead_.front().cues,
                    .limiterGain = ahead_.front().limiterGain};
        foldToSides(slice);
        for (Listener* each : listeners_) each->onSlice(slice);
        ahead_.pop_front();
    }

private:
    CueBlock& blockOf(std::string_view stage, std::string_view cue) {
        wanted_.stage = stage;
        wanted_.cue = cue;
        const Track* track = &*tracks_.insert(wanted_).first;
        const auto [place, isNew] = places_.try_emplace(track, current_.cues.size());
        if (isNew) current_.cues.push_back({.track = track});
        return current_.cues[place->second];
    }

    void addVoice(CueBlock& block, const Sides& sides) const {
        const auto& [left, right] = sides;
        // Over the whole plane, whose rest is zero, because a fixed count lets the compiler use vectors.
        for (int i = 0; i < dsp::maxBlock; ++i) {
            block.leftPower[i] += left[i] * left[i];
            block.rightPower[i] += right[i] * right[i];
        }
        const auto silent = [&](int i) { return sides[0][i] == 0 && sides[1][i] == 0; };
        int first = 0;
        int end = format_.block;
        while (first < end && silent(first)) ++first;
        while (first < end && silent(end - 1)) --end;

        float stepPower = 0;
        for (int i = first; i < end; ++i) ++block.voices[i];
        for (int i = first + 1; i < end; ++i) {
            const float leftStep = left[i] - left[i - 1];
            const float rightStep = right[i] - right[i - 1];
            stepPower += leftStep * leftStep + rightStep * rightStep;
        }
        // The step into the block is not known, so it counts as an average one.
        if (end - first > 1) block.stepPower += double{stepPower} * (end - first) / (end - first - 1);
    }

    static void foldToSides(Slice& slice) {
        for (int channel = 0; channel < slice.channels; ++channel) {
            const auto gains = dsp::bedGains(dsp::Layout::stereo, slice.channels, channel, 0);
            for (int i = 0; i < slice.frames; ++i) {
                const float sample = slice.interleaved[i * slice.channels + channel];
                slice.left[i] += gains[0] * sample;
                slice.right[i] += gains[1] * sample;
            }
        }
    }

    std::span<Listener* const> listeners_;
    replay::Format format_;
    std::set<Track> tracks_;
    Track wanted_;  // kept for its buffers
    std::map<const Track*, std::size_t> places_;
    MeasuredBlock current_;
    std::deque<MeasuredBlock> ahead_;  // mixed, and still in the limiter or the player
};

}  // namespace

replay::Outcome analyse(const std::filesystem::path& log, const replay::Overrides& overrides,
                        std::span<Listener* const> listeners, std::vector<replay::Observer*> observers) {
    if (listeners.empty()) return replay::play(log, overrides, observers);
    Analyser analyser{listeners};
    observers.insert(observers.end(), listeners.begin(), listeners.end());
    observers.push_back(&analyser);
    return replay::play(log, overrides, observers, &analyser);
}

double powerToDb(double power) {
    return 10 * std::log10(power);
}

std::optional<std::string> memberOf(protocol::View message, std::string_view name) {
    const protocol::Field* field = message.shape->find(name);
    if (field == nullptr) return std::nullopt;
    const protocol::Type* type = field->type;
    const void* value = field->in(message.data);
    if (type->kind == protocol::Kind::optional) {
        if (type->size(value) == 0) return std::nullopt;
        value = type->at(value, 0);
        type = type->element;
    }
    if (type->kind == protocol::Kind::text) return *static_cast<const std::string*>(value);
    if (type->kind == protocol::Kind::choice)
        return std::string{type->choices()[*static_cast<const std::uint8_t*>(value)]};
    std::string json;
    protocol::writeValue(json, *type, value);
    return json;
}

}  // namespace cued::logs
