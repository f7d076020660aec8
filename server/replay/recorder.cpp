#include "server/replay/recorder.hpp"

#include <algorithm>
#include <cmath>
#include <system_error>

#include "protocol/design_ops.hpp"
#include "protocol/requests.hpp"
#include "server/engine/inputs.hpp"
#include "server/replay/paths.hpp"

namespace cued::replay {
namespace {

std::optional<ClientId> clientOf(const engine::Entry& entry) {
    return entry.client != 0 ? std::optional{entry.client} : std::nullopt;
}

std::vector<std::filesystem::path> filesNamedBy(const protocol::Message& body,
                                                const std::filesystem::path& assetRoot) {
    std::vector<std::filesystem::path> files;
    if (const auto* load = body.as<protocol::Load>())
        files.push_back(assetRoot / load->root.value_or("") / load->path);
    if (const auto* apply = body.as<protocol::ApplyBank>()) {
        const auto root = assetRoot / apply->root.value_or("");
        for (const auto& [name, cue] : apply->bank.cues) {
            if (cue.file) files.push_back(root / *cue.file);
            for (const std::string& file : cue.files) files.push_back(root / file);
        }
    }
    return files;
}

// Empty for a file that has gone since it was loaded, which its replay will name.
std::string hashIfThere(const std::filesystem::path& file) {
    try {
        return assets::hashFile(file);
    } catch (const assets::LoadError&) {
        return {};
    }
}

}  // namespace

Recorder::Recorder(const std::filesystem::path& log, Header header, std::optional<Opening> opening,
                   Spool::OnEnd onEnd)
    : folder_{folderOf(log)},
      assetRoot_{header.assetRoot},
      framesPerMs_{static_cast<double>(header.rate) / 1000} {
    std::vector<engine::Entry> state;
    if (opening) {
        header.stage = stage_ = opening->stage;
        origin_ = opening->origin;
        state = std::move(opening->state);
        for (const engine::Entry& entry : state) onStage_.insert(entry.client);
    }
    spool_.emplace(
        log,
        [this, header = std::move(header), state = std::move(state)] { return openingText(header, state); },
        std::move(onEnd));
}

std::string Recorder::relative(const std::string& path) const {
    return resolve(assetRoot_, path).lexically_relative(folder_).string();
}

// On the spool's thread, because it reads files.
std::string Recorder::openingText(Header header, const std::vector<engine::Entry>& state) const {
    header.recorded = true;
    header.version = CUED_VERSION;
    header.assetRoot = relative(header.assetRoot);
    if (header.hrtf) header.hrtf = relative(*header.hrtf);
    std::string text;
    writeHeader(text, header);
    for (const engine::Entry& entry : state) {
        for (const auto& file : filesNamedBy(entry.input, assetRoot_))
            writeLine(text, {}, protocol::View::of(Asset{relative(file), hashIfThere(file)}));
        writeLine(text, {.client = clientOf(entry)},
                  mapPaths(entry.input, [this](const std::string& path) { return relative(path); }));
    }
    if (header.stage) writeLine(text, {}, protocol::View::of(Begin{}));
    return text;
}

void Recorder::onLoad(const engine::LoadJob& job) {
    filesByLoad_[job.load] = filesOf(job);
}

void Recorder::onLoadedAtOnce(const engine::LoadJob& job, const engine::LoadResult& result) {
    // Only a stage that is being restored loads like this, and so not one that was already running.
    if (stage_) return;
    const auto files = filesOf(job);
    Loaded loaded{.load = job.load, .files = {files.begin(), files.end()}, .atOnce = true};
    for (const assets::Asset& asset : result.assets) loaded.hashes.push_back(asset.hash);
    if (result.fault) loaded.fault = result.fault->what();
    write({}, protocol::Message::of(std::move(loaded)));
}

void Recorder::onEntry(const engine::Entry& entry) {
    protocol::Message body = entry.input;
    if (const auto* bound = entry.input.as<engine::Bound>()) {
        const auto asked = filesByLoad_.extract(bound->load);
        if (!asked) return;
        const auto& files = asked.mapped();
        body = protocol::Message::of(
            Loaded{bound->load, {files.begin(), files.end()}, bound->hashes, bound->fault});
    }
    if (stage_ && !admit(entry)) return;
    Stamp stamp{.frame = std::max<Frame>(entry.frame - origin_, 0), .client = clientOf(entry)};
    if (const Frame seen = std::max<Frame>(entry.seen - origin_, 0); seen != stamp.frame) stamp.seen = seen;
    latest_ = std::max(latest_, *stamp.frame);
    write(stamp, body);
}

// True if the entry belongs in the recording of one stage. The hello that takes a client away does.
bool Recorder::admit(const engine::Entry& entry) {
    const bool here = entry.stage == stage_;
    if (entry.client == 0) return here || entry.stage.empty();
    if (const auto refusals = unplaced_.extract(entry.client); refusals && here) {
        for (const Refused& each : refusals.mapped())
            write({.client = entry.client}, protocol::Message::of(each));
    }
    const bool wasHere = onStage_.erase(entry.client) != 0;
    const bool stays = here || (wasHere && entry.stage.empty());
    if (stays && entry.input.as<engine::Close>() == nullptr) onStage_.insert(entry.client);
    return here || wasHere;
}

void Recorder::onRefusal(ClientId client, std::string_view op, const Error& error) {
    Refused refused{std::string{op}, error.code()};
    if (stage_ && !onStage_.contains(client)) {
        unplaced_[client].push_back(std::move(refused));
    } else {
        write({.client = client}, protocol::Message::of(std::move(refused)));
    }
}

void Recorder::onTick(Frame rendered, bool sounding) {
    constexpr double shortestGapMs = 200;
    const Frame now = rendered - origin_;
    soundUnmarked_ = soundUnmarked_ || sounding;
    if (!soundUnmarked_ || static_cast<double>(now - latest_) < shortestGapMs * framesPerMs_) return;
    soundUnmarked_ = sounding;
    latest_ = now;
    write({}, protocol::Message::of(Reached{std::floor(static_cast<double>(now) / framesPerMs_)}));
}

void Recorder::finish(Frame end) {
    write({.frame = std::max<Frame>(end - origin_, 0)}, protocol::Message::of(End{}));
    spool_->close();
}

void Recorder::write(const Stamp& stamp, const protocol::Message& body) {
    line_.clear();
    writeLine(line_, stamp, mapPaths(body, [this](const std::string& path) { return relative(path); }));
    spool_->append(line_);
}

}  // namespace cued::replay
