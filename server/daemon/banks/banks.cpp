#include "server/daemon/banks/banks.hpp"

#include <algorithm>

#include "protocol/replies.hpp"
#include "protocol/wire.hpp"
#include "server/daemon/log.hpp"
#include "server/engine/inputs.hpp"

namespace cued::daemon {
namespace {

using protocol::Message;

Error refusalOf(const std::filesystem::path& path, const protocol::BankFile& file) {
    const std::size_t others = file.faults.size() - 1;
    const std::string more =
        others == 0 ? "" : " (and " + std::to_string(others) + " more; see `cuectl bank check`)";
    return {file.faults.front().code, file.faults.front().text(path.native()) + more};
}

Message applying(const std::filesystem::path& path, const protocol::BankFile& file) {
    return Message::of(protocol::ApplyBank{.bank = file.bank, .root = path.parent_path(), .name = path});
}

void logFault(const std::optional<Error>& fault) {
    if (fault) logWarning("a saved file was not applied: " + protocol::quote(fault->what()));
}

protocol::LoadBank naming(const std::filesystem::path& path) {
    return {.path = path.filename(), .root = path.parent_path()};
}

}  // namespace

Banks::Banks(engine::Engine& engine, Driver& driver)
    : engine_{engine},
      driver_{driver},
      watcher_{[this](std::vector<Path> saved) {
                   driver_.post([this, files = std::move(saved)] { onSaved(files); });
               },
               [this](const std::string& fault) { driver_.post([fault] { logWarning(fault); }); }} {}

void Banks::load(ClientId client, const protocol::LoadBank& op, const std::string& id) {
    const auto refuse = [this, client, id](const Error& error) {
        engine_.apply(client, {Message::of(protocol::Invalid{"loadBank", error.code(), error.what()}), id});
    };
    if (const auto refusal = protocol::refusalOfPath(op.path)) return refuse(*refusal);
    const Path path = (engine_.assetRootOf(client) / op.root.value_or("") / op.path).lexically_normal();
    reading_.insert(client);
    read(path, [this, client, id, path, refuse](const protocol::BankFile& file) {
        if (reading_.erase(client) == 0) return;
        if (!file.faults.empty()) return refuse(refusalOf(path, file));
        applyFirst(client, id, path, file);
    });
}

void Banks::applyFirst(ClientId client, const std::string& id, const Path& path,
                       const protocol::BankFile& file) {
    apply(client, applying(path, file),
          [this, client, id, path, stage = engine_.stageOf(client)](const auto& fault) {
              std::string reply;
              if (fault) {
                  protocol::writeRefusal(reply, id, "loadBank", *fault);
              } else {
                  resume(stage, naming(path));
                  driver_.remember(stage, protocol::View::of(naming(path)));
                  if (!id.empty()) protocol::writeReply(reply, id);
              }
              if (!reply.empty()) driver_.deliver(client, reply);
          });
}

void Banks::resume(const std::string& stage, const protocol::LoadBank& bank) {
    const Path path = Path{bank.root.value_or("")} / bank.path;
    if (stages_[stage].banks.try_emplace(path).second) watcher_.watch(path);
}

std::vector<Message> Banks::describe(std::string_view stage) const {
    std::vector<Message> banks;
    if (const auto found = stages_.find(stage); found != stages_.end()) {
        for (const auto& [path, bank] : found->second.banks) banks.push_back(Message::of(naming(path)));
    }
    return banks;
}

void Banks::read(const Path& bank, Read then) {
    watcher_.run([this, bank, use = std::move(then)] {
        driver_.post([use, file = protocol::readBank(bank)] { use(file); });
    });
}

void Banks::apply(ClientId client, Message op, Done done) {
    const std::string id = protocol::quote("cued:banks:" + std::to_string(++requests_));
    owed_[client].emplace(id, std::move(done));
    engine_.apply(client, {std::move(op), id});
}

// Each request has a client of its own, so that none stays to keep a stage alive.
void Banks::applyAsTool(const std::string& stage, Message op, Done done) {
    const ClientId client = driver_.newClient();
    const protocol::Hello hello{
        .stage = stage, .name = "hot reload", .events = std::vector<std::string>{}, .tool = true};
    engine_.apply(client, {Message::of(hello)});
    apply(client, std::move(op), [this, client, then = std::move(done)](const auto& fault) {
        driver_.post([this, client, then, fault] {
            then(fault);
            engine_.apply(client, {Message::of(engine::Close{})});
        });
    });
}

bool Banks::takeReply(ClientId client, std::string_view line) {
    constexpr std::string_view opening = R"({"id":)";
    const auto owed = owed_.find(client);
    if (owed == owed_.end() || !line.starts_with(opening)) return false;
    const auto request = owed->second.find(line.substr(opening.size(), line.find(',') - opening.size()));
    if (request == owed->second.end()) return false;
    const Done done = std::move(owed->second.extract(request).mapped());
    if (owed->second.empty()) owed_.erase(owed);

    protocol::Document document;
    std::optional<Error> fault;
    if (const auto refused = document.parse(line).find("error")) {
        const auto cause = protocol::readTrusted<protocol::Refusal::Cause>(*refused);
        fault.emplace(cause.code, cause.message);
    }
    done(fault);
    return true;
}

void Banks::onClosed(ClientId client) {
    reading_.erase(client);
    owed_.erase(client);
}

void Banks::onSaved(const std::vector<Path>& files) {
    const std::set<Path> saved{files.begin(), files.end()};
    const auto wasSaved = [&](const Path& file) { return saved.contains(file); };
    std::set<std::pair<std::string, std::string>> stale;
    for (const auto& [name, stage] : stages_) {
        for (const auto& [path, bank] : stage.banks) {
            if (wasSaved(path) || std::ranges::any_of(bank.awaited, wasSaved)) readAgain(name, path);
        }
        for (const Path& file : files) {
            for (auto each = stage.players.lower_bound({file, {}});
                 each != stage.players.end() && each->first == file; ++each)
                stale.emplace(name, each->second);
        }
    }
    for (const auto& [stage, cue] : stale) applyAsTool(stage, Message::of(protocol::Reload{cue}), logFault);
}

void Banks::readAgain(const std::string& stage, const Path& path) {
    read(path, [this, stage, path](const protocol::BankFile& file) { applyAgain(stage, path, file); });
}

void Banks::applyAgain(const std::string& stage, const Path& path, const protocol::BankFile& file) {
    if (findBank(stage, path) == nullptr) return;
    const Done settle = [this, stage, path, sounds = file.sounds](const std::optional<Error>& fault) {
        Bank* bank = findBank(stage, path);
        if (bank == nullptr) return;
        if (!fault) return rewatch(bank->awaited, {});
        if (bank->awaited != sounds) {
            // One of them may have been saved before its watch began.
            rewatch(bank->awaited, sounds);
            return readAgain(stage, path);
        }
        logFault(fault);
        engine_.announce(stage, AssetFailed{.path = path.filename(), .url = path, .reason = fault->what()});
    };
    if (file.faults.empty()) {
        applyAsTool(stage, applying(path, file), settle);
    } else {
        settle(refusalOf(path.filename(), file));
    }
}

Banks::Bank* Banks::findBank(const std::string& stage, const Path& path) {
    const auto found = stages_.find(stage);
    return found != stages_.end() && found->second.banks.contains(path) ? &found->second.banks[path]
                                                                        : nullptr;
}

void Banks::onChange(std::string_view stage, protocol::View change) {
    const auto below = [](const std::optional<std::string>& root, const std::string& path) {
        return (Path{*root} / path).lexically_normal();
    };
    if (const auto* loaded = change.as<protocol::Load>()) {
        setFiles(stage, loaded->cue, {below(loaded->root, loaded->path)});
    } else if (const auto* several = change.as<protocol::ApplyBank>()) {
        for (const auto& [name, cue] : several->bank.cues) {
            std::vector<Path> files(cue.files.size());
            std::ranges::transform(cue.files, files.begin(), std::bind_front(below, several->root));
            setFiles(stage, name, std::move(files));
        }
    } else if (const auto* defined = change.as<protocol::Define>()) {
        setFiles(stage, defined->cue, {});
    } else if (const auto* unloaded = change.as<protocol::Unload>()) {
        setFiles(stage, unloaded->cue, {});
    } else if (change.as<protocol::Destroy>() != nullptr) {
        onStageRemoved(stage);
    }
}

void Banks::onStageRemoved(std::string_view stage) {
    const auto found = stages_.find(stage);
    if (found == stages_.end()) return;
    for (auto& [cue, files] : found->second.cues) rewatch(files, {});
    for (auto& [path, bank] : found->second.banks) {
        rewatch(bank.awaited, {});
        watcher_.unwatch(path);
    }
    stages_.erase(found);
}

void Banks::setFiles(std::string_view stageName, const std::string& cue, std::vector<Path> files) {
    Stage& stage = stages_[std::string{stageName}];
    std::vector<Path>& watched = stage.cues[cue];
    for (const Path& file : watched) stage.players.erase({file, cue});
    for (const Path& file : files) stage.players.emplace(file, cue);
    rewatch(watched, std::move(files));
    if (watched.empty()) stage.cues.erase(cue);
}

// The new ones first, so that a file in both is watched throughout.
void Banks::rewatch(std::vector<Path>& watched, std::vector<Path> files) {
    for (const Path& file : files) watcher_.watch(file);
    for (const Path& file : watched) watcher_.unwatch(file);
    watched = std::move(files);
}

}  // namespace cued::daemon
