#include "tests/engine/rig.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "protocol/wire.hpp"
#include "server/engine/inputs.hpp"
#include "tests/engine/heap.hpp"

namespace cued::test {
namespace {

constexpr float rampScale = 131'072;

Samples rampSamples() {
    Samples samples(rampFrames);
    for (int i = 0; i < rampFrames; ++i) samples[i] = static_cast<float>(i + 1) / rampScale;
    return samples;
}

Setup rootedAt(Setup setup, const std::filesystem::path& folder) {
    if (setup.assetRoot.empty()) setup.assetRoot = folder;
    return setup;
}

}  // namespace

double gainAt(const Audio& audio, double ms, int channel) {
    return audio.channels.at(channel).at(std::lround(ms * audio.rate / 1000)) / flatLevel;
}

double rampFrame(float sample) {
    return double{sample} * rampScale - 1;
}

double onset(View samples) {
    const auto frames = framesAbove(samples, 0);
    return frames.empty() ? -1 : static_cast<double>(frames.front());
}

double ending(View samples) {
    const auto frames = framesAbove(samples, 0);
    return frames.empty() ? 0 : static_cast<double>(frames.back() + 1);
}

std::string requestLine(protocol::View request) {
    std::string line;
    protocol::writeRequest(line, request);
    return line;
}

void Client::send(std::string_view requests, Args args) {
    const std::string filled = fill(requests, args);
    for (std::size_t start = 0; start < filled.size();) {
        const std::size_t end = std::min(filled.find(';', start), filled.size());
        const std::string line = lineJson("op", std::string_view{filled}.substr(start, end - start));
        rig_.engine().apply(id_, protocol::readRequest(rig_.document_, line));
        start = end + 1;
    }
}

void Client::sendLine(std::string_view line, int offset) {
    expectsRefusals_ = true;
    rig_.engine().apply(id_, protocol::readRequest(rig_.document_, line), offset);
}

Value Client::ask(std::string_view request, Args args) {
    const Pattern reply = has("id:ask$", {++lastRequest_});
    std::size_t next = lines_.size();
    send("$ id:ask$", {fill(request, args), lastRequest_});
    for (int blocks = 0; blocks < 4; ++blocks) {
        for (; next < lines_.size(); ++next) {
            if (lines_[next] == reply) return lines_[next];
        }
        rig_.step();
    }
    throw std::runtime_error{fill("no reply to $", {request})};
}

void Client::close() {
    rig_.engine().apply(id_, {protocol::Message::of(engine::Close{})});
}

void Client::give(std::string_view cue, const Audio& audio, std::string_view options) {
    writeSound(rig_.folder() / fill("$.wav", {cue}), audio);
    send("load cue:$ path:$.wav options:{$}", {cue, cue, options});
}

void Client::stock() {
    static const Audio ramp{{rampSamples()}};
    Samples tick(480);
    tick[0] = tickLevel;
    send("define cue:tone spec:{freq:100 gain:0.5 durationMs:1000}");
    give("flat", {{Samples(48'000, flatLevel)}});
    give("tick", {{tick}});
    give("ramp", ramp);
    forget();
}

std::vector<Value> Client::events(std::string_view pattern, Args args) const {
    const Value wanted{lineJson("event", fill(pattern, args))};
    std::vector<Value> found;
    for (const Value& line : lines_) {
        if (line.matches(wanted)) found.push_back(line);
    }
    return found;
}

int Client::count(std::string_view pattern, Args args) const {
    return static_cast<int>(events(pattern, args).size());
}

Value Client::only(std::string_view pattern, Args args) const {
    const auto found = events(pattern, args);
    if (found.size() == 1) return found.front();
    std::string all;
    for (const Value& line : lines_) all += "\n" + line.json();
    throw std::runtime_error{
        fill("$ events like '$' in:$", {found.size(), fill(pattern, args), all.substr(0, 2000)})};
}

std::string Client::story() const {
    std::string words;
    for (const Value& line : lines_) {
        if (!words.empty()) words += ' ';
        words += line.contains("event")   ? line["event"].text()
                 : line.contains("error") ? line["error"]["code"].text()
                                          : "ok";
    }
    return words;
}

Rig::Rig(Setup setup)
    : Client{*this, 1},
      setup_{rootedAt(std::move(setup), ownFolder_.path())},
      library_{setup_.rate, setup_.pace, setup_.maxAssetBytes} {
    const engine::Config config{.rate = setup_.rate,
                                .block = setup_.block,
                                .seed = setup_.seed,
                                .layout = setup_.layout,
                                .assetRoot = setup_.assetRoot};
    engine_ = std::make_unique<engine::Engine>(config, library_, static_cast<Host&>(*this));
    engine_->keepJournal(setup_.journal);
    if (setup_.output) openOutput();
    engine_->connect(id());
}

Rig::~Rig() {
    if (setup_.pace == assets::Pace::live)
        CHECK_MESSAGE(renderHeapCalls_ == 0, "render() allocated or freed");
}

Client& Rig::connect() {
    const engine::ClientId number = std::ssize(others_) + 2;
    Client& added = others_.try_emplace(number, *this, number).first->second;
    engine_->connect(added.id());
    return added;
}

void Rig::openOutput() {
    engine_->apply(0, {protocol::Message::of(engine::OutputOpened{})});
}

void Rig::finishLoad(std::int64_t load) {
    const engine::LoadResult result = engine::runLoad(library_, heldLoads_.at(load));
    heldLoads_.erase(load);
    engine_->finishLoad(load, result);
}

std::vector<std::int64_t> Rig::heldLoads() const {
    std::vector<std::int64_t> loads;
    loads.reserve(heldLoads_.size());
    for (const auto& [load, job] : heldLoads_) loads.push_back(load);
    return loads;
}

void Rig::render() {
    const std::size_t samples = static_cast<std::size_t>(setup_.block) * engine_->channels();
    output_.resize(output_.size() + samples);
    const std::size_t before = heapCalls();
    engine_->render(std::span{output_}.last(samples));
    renderHeapCalls_ += heapCalls() - before;
}

void Rig::step() {
    engine_->expire();
    engine_->commit();
    render();
    engine_->collect();
}

Audio Rig::run(double ms) {
    const dsp::Frame first = engine_->rendered();
    const dsp::Frame frames = std::lround(ms * setup_.rate / 1000);
    while (engine_->rendered() < first + frames + engine_->latency()) step();
    return part(first, frames);
}

void Rig::runUntil(double ms) {
    while (nowMs() < ms) step();
}

void Rig::skip(dsp::Frame blocks) {
    engine_->commit();
    Samples block(static_cast<std::size_t>(setup_.block) * engine_->channels());
    const std::span<float> interleaved{block};
    for (engine::Engine& running = *engine_; blocks > 0; --blocks) {
        if (running.render(interleaved) || blocks == 1) running.collect();
    }
    output_ = Samples{};
    outputStart_ = engine_->rendered();
}

double Rig::nowMs() const {
    return nowFrame() * 1000 / setup_.rate;
}

Audio Rig::heard() const {
    return part(outputStart_, engine_->rendered() - outputStart_ - engine_->latency());
}

std::vector<double> Rig::gains() {
    const Audio audio = run(settleMs + 1);
    std::vector<double> settled;
    settled.reserve(engine_->channels());
    for (int channel = 0; channel < engine_->channels(); ++channel)
        settled.push_back(gainAt(audio, settleMs, channel));
    return settled;
}

double Rig::power() {
    double sum = 0;
    for (const double each : gains()) sum += each * each;
    return std::sqrt(sum);
}

void Rig::sendReply(engine::ClientId id, std::string_view line) {
    Client& to = client(id);
    const Value& reply = to.lines_.emplace_back(line);
    if (!reply.contains("id") && !to.expectsRefusals_) FAIL_CHECK("unexpected: ", reply);
}

void Rig::sendEvent(engine::ClientId id, std::string_view line) {
    client(id).lines_.emplace_back(line);
}

std::optional<engine::LoadResult> Rig::load(const engine::LoadJob& job) {
    if (!holdingLoads_) return engine::runLoad(library_, job);
    heldLoads_.emplace(job.load, job);
    return std::nullopt;
}

void Rig::onEvent(std::string_view stage, protocol::View event, std::optional<dsp::Frame> frame) {
    if (setup_.journal)
        protocol::writeEvent(allEvents.emplace_back(fill("$ $ ", {stage, frame.value_or(-1)})), event);
}

void Rig::onLastingChange(std::string_view /*stage*/, protocol::View change) {
    lastingChanges.push_back(requestLine(change));
}

Client& Rig::client(engine::ClientId id) {
    if (id == this->id()) return *this;
    // One that a test did not connect is from a journal, which holds refused requests too.
    const auto [entry, fromJournal] = others_.try_emplace(id, *this, id);
    if (fromJournal) entry->second.expectsRefusals_ = true;
    return entry->second;
}

Audio Rig::part(dsp::Frame first, dsp::Frame frames) const {
    const int channels = engine_->channels();
    Audio audio{std::vector<Samples>(channels, Samples(frames)), setup_.rate};
    for (int channel = 0; channel < channels; ++channel) {
        const float* from = output_.data() + (first - outputStart_ + engine_->latency()) * channels + channel;
        float* to = audio.channels[channel].data();
        for (dsp::Frame i = 0; i < frames; ++i) to[i] = from[i * channels];
    }
    return audio;
}

Stocked::Stocked(Setup setup) : Rig{std::move(setup)} {
    stock();
}

Panned::Panned(Setup setup) : Stocked{std::move(setup)} {
    send("configure spatial:{panning:equalpower}");
}

}  // namespace cued::test
