// Declarations that must be decoded first, and the requests that wait for them.
#include <algorithm>

#include "protocol/bank_file.hpp"
#include "protocol/json.hpp"
#include "protocol/limits.hpp"
#include "server/engine/cues.hpp"
#include "server/engine/handlers.hpp"
#include "server/engine/loads.hpp"
#include "server/engine/settings.hpp"

namespace cued::engine {
namespace {

Take fileTake(Call& call, const std::string& cue, const std::string& path,
              const std::filesystem::path& root) {
    if (const auto refusal = protocol::refusalOfPath(path)) {
        call.core.emit(
            call.stage(),
            AssetFailed{.path = path.substr(0, limits::pathBytes), .reason = refusal->what(), .cue = cue});
        throw Error{*refusal};
    }
    return {.root = root, .path = path};
}

// Calls `visit` for each take that has no sound yet, in the order of the job's recipes.
template <class Visit>
void forEachDecode(Load& load, Visit visit) {
    for (Load::Item& item : load.items) {
        if (item.declaration.spec) continue;
        for (Take& take : item.declaration.takes) visit(item, take);
    }
}

void checkRoomToLoad(const Client& client) {
    if (client.loads.size() >= limits::pendingLoads)
        refuseOverLimit("loads under way on a connection", limits::pendingLoads);
}

// Nothing may refuse the request from here on.
void beginLoad(Call& call, Load load) {
    Core& core = call.core;
    LoadJob job{.load = ++core.lastLoad};
    forEachDecode(load, [&](const Load::Item& item, const Take& take) {
        const CueOptions& options = item.declaration.options;
        assets::Recipe& recipe = job.recipes.emplace_back(
            assets::Recipe{take.root / take.path, options.loopStartMs, options.loopEndMs, options.stream});
        if (take.memory.bytes) recipe.from = take.memory;
    });
    load.pending = call.defer();
    load.stage = &call.stage();
    for (const Load::Item& item : load.items) load.stage->names[item.cue].latestLoad = job.load;
    call.client.loads.insert(job.load);
    if (load.kind == LoadKind::registration) call.client.heldBy = job.load;
    core.loads.emplace(job.load, std::move(load));
    if (const auto result = core.host.load(job)) completeLoad(core, job.load, *result);
}

template <class Op>
void beginDeclaring(Call& call, LoadKind kind, const Op& op, Take take) {
    const bool first = firstDeclaration(call.client, op.cue);
    beginLoad(
        call,
        {.kind = kind,
         .items = {
             {op.cue, {.takes = {std::move(take)}, .options = op.options}, op.keep.value_or(first), first}}});
}

Name* stillWaiting(Stage& stage, const std::string& cue, std::int64_t load) {
    const auto found = stage.names.find(cue);
    return found != stage.names.end() && found->second.latestLoad == load ? &found->second : nullptr;
}

Error reportFailure(Core& core, std::int64_t number, Load& load, std::size_t failedIndex,
                    const Error& fault) {
    std::string message = fault.what();
    std::size_t index = 0;
    forEachDecode(load, [&](const Load::Item& item, const Take& take) {
        if (index++ != failedIndex) return;
        const bool file = !take.memory.bytes;
        message = file ? "cannot load " + protocol::quote(urlOf(take)) + ": " + message
                       : "cannot register " + protocol::quote(item.cue) + ": " + message;
        if (file && load.stage != nullptr)
            core.emit(*load.stage, AssetFailed{take.path, urlOf(take), fault.what(), item.cue});
    });
    Client* client = core.findClient(load.pending.client);
    for (const Load::Item& item : load.items) {
        if (item.first && client != nullptr) client->declared.erase(item.cue);
        if (Name* entry = load.stage != nullptr ? stillWaiting(*load.stage, item.cue, number) : nullptr) {
            entry->latestLoad = 0;
            entry->loadFault = message;
        }
    }
    return {fault.code(), message};
}

void dropCuesLeftOutOf(Core& core, Stage& stage, const Load& load) {
    std::set<std::string> dropped;
    for (const auto& [name, entry] : stage.names) {
        if (entry.cue && entry.latestLoad == 0 && entry.cue->declared.bank == load.bank->name)
            dropped.insert(name);
    }
    for (const Load::Item& item : load.items) dropped.erase(item.cue);
    for (const std::string& name : dropped) unbindCue(core, stage, name, load.pending.client);
}

void bindLoaded(Core& core, std::int64_t number, Load& load, const LoadResult& result) {
    Stage& stage = *load.stage;
    const ClientId by = load.pending.client;
    if (load.bank) checkSettings(stage, load.bank->bank.settings);
    std::vector<AssetLoaded> events;
    std::size_t index = 0;
    forEachDecode(load, [&](const Load::Item& item, Take& take) {
        take.sound = result.assets.at(index++).sound;
        if (!take.memory.bytes) events.push_back({take.path, urlOf(take), item.cue});
    });
    if (load.bank) {
        applySettings(core, stage, load.bank->bank.settings, by);
        if (load.bank->name && !load.bank->partial) dropCuesLeftOutOf(core, stage, load);
    }
    const bool swaps = load.kind == LoadKind::bank || load.kind == LoadKind::reload;
    for (Load::Item& item : load.items) {
        if (stillWaiting(stage, item.cue, number) == nullptr) continue;
        bindCue(core, stage, item.cue, std::move(item.declaration),
                swaps       ? Rebind::swap
                : item.keep ? Rebind::keepIfSame
                            : Rebind::restart,
                by);
    }
    for (AssetLoaded& event : events) core.emit(stage, std::move(event));
}

void syncWithMixer(Core& core, const Pending& pending) {
    core.afterBlock([&core, pending](Frame) { core.finish(pending); });
}

void releaseWaiters(Core& core, Client& client, std::int64_t load) {
    client.loads.erase(load);
    while (!client.syncs.empty() &&
           (client.loads.empty() || *client.loads.begin() > client.syncs.front().afterLoad)) {
        syncWithMixer(core, client.syncs.front().pending);
        client.syncs.pop_front();
    }
    if (client.heldBy != load) return;
    client.heldBy = 0;
    for (const protocol::Request& request : std::exchange(client.held, {})) dispatch(core, client, request);
}

// The whole upload, once its last part has come.
std::optional<assets::Memory> gather(Client& client, const protocol::Register& op) {
    if (client.uploads.size() >= limits::pendingLoads) client.uploads.clear();
    Client::Upload& upload = client.uploads[op.cue];
    overlay(upload.rate, op.rate);
    overlay(upload.channels, op.channels);
    upload.refused = upload.refused || client.uploadBytes + op.data.data.size() > limits::registerBytes;
    if (!upload.refused) {
        upload.bytes += op.data.data;
        client.uploadBytes += op.data.data.size();
        if (op.more) return std::nullopt;
    }
    client.uploadBytes -= upload.bytes.size();
    assets::Memory memory{std::make_shared<const std::string>(std::exchange(upload.bytes, {})),
                          static_cast<int>(upload.rate.value_or(0)),
                          static_cast<int>(upload.channels.value_or(0))};
    const bool refused = upload.refused;
    if (!op.more) client.uploads.erase(op.cue);
    if (refused) refuseOverLimit("bytes being registered on a connection", limits::registerBytes);
    return memory;
}

}  // namespace

LoadResult runLoad(assets::Library& library, const LoadJob& job) {
    LoadResult result;
    try {
        for (const assets::Recipe& recipe : job.recipes) result.assets.push_back(library.load(recipe));
    } catch (const assets::LimitError& error) {
        result.fault.emplace(ErrorCode::limit, error.what());
    } catch (const std::exception& error) {
        result.fault.emplace(ErrorCode::loadFailed, error.what());
    }
    return result;
}

std::filesystem::path rootOf(const Core& core, const Client& client, const std::optional<std::string>& root) {
    const auto& given = root ? root : client.hello.assetRoot;
    return given ? core.config.assetRoot / *given : core.config.assetRoot;
}

std::string urlOf(const Take& take) {
    return (take.root / take.path).lexically_normal();
}

void completeLoad(Core& core, std::int64_t number, const LoadResult& result) {
    auto node = core.loads.extract(number);
    Load& load = node.mapped();
    try {
        if (result.fault) throw reportFailure(core, number, load, result.assets.size(), *result.fault);
        if (load.stage != nullptr) bindLoaded(core, number, load, result);
        core.finish(load.pending);
    } catch (const Error& error) {
        if (!result.fault) reportFailure(core, number, load, result.assets.size(), error);
        core.fail(load.pending, error);
    }
    if (Client* client = core.findClient(load.pending.client)) releaseWaiters(core, *client, number);
}

void handle(Call& call, const protocol::Load& op) {
    checkRoomToLoad(call.client);
    Take take = fileTake(call, op.cue, op.path, rootOf(call.core, call.client, op.root));
    nameEntry(call.stage(), op.cue);
    beginDeclaring(call, LoadKind::load, op, std::move(take));
}

void handle(Call& call, const protocol::Register& op) {
    Stage& stage = call.stage();
    const auto memory = gather(call.client, op);
    if (!memory) return;
    const Name& entry = nameEntry(stage, op.cue);
    const auto load = call.core.loads.find(entry.latestLoad);
    const bool loading = load != call.core.loads.end() && load->second.kind != LoadKind::registration;
    if (loading || (entry.cue && !entry.cue->declared.registered())) {
        throw Error{ErrorCode::conflict,
                    "cue " + protocol::quote(op.cue) + " is already loaded or defined; unload it first"};
    }
    beginDeclaring(call, LoadKind::registration, op, {.memory = *memory});
}

void handle(Call& call, const protocol::ApplyBank& op) {
    Stage& stage = call.stage();
    checkRoomToLoad(call.client);
    checkSettings(stage, op.bank.settings);
    const std::filesystem::path root = rootOf(call.core, call.client, op.root);
    Load load{.kind = LoadKind::bank,
              .bank = protocol::ApplyBank{
                  .bank = {.settings = op.bank.settings}, .name = op.name, .partial = op.partial}};
    std::size_t newNames = 0;
    for (const auto& [name, cue] : op.bank.cues) {
        Declaration declaration = cue.spec ? toneDeclaration(call.core, *cue.spec, cue.options)
                                           : Declaration{.options = cue.options};
        if (cue.file) declaration.takes.push_back(fileTake(call, name, *cue.file, root));
        for (const std::string& file : cue.files)
            declaration.takes.push_back(fileTake(call, name, file, root));
        declaration.bank = op.name;
        load.items.push_back({name, std::move(declaration)});
        newNames += findCue(stage, name) == nullptr ? 1 : 0;
    }
    makeRoomForNames(stage, newNames);
    beginLoad(call, std::move(load));
}

void handle(Call& call, const protocol::Reload& op) {
    Stage& stage = call.stage();
    const Declaration& declared = cueNamed(stage, op.cue)->declared;
    checkRoomToLoad(call.client);
    // A declaration that is still on its way is newer than anything that this could read again.
    const auto pending = call.core.loads.find(stage.names.at(op.cue).latestLoad);
    const bool overtaken = pending != call.core.loads.end() && pending->second.kind != LoadKind::reload;
    if (declared.spec || declared.registered() || overtaken) return;
    beginLoad(call, {.kind = LoadKind::reload, .items = {{op.cue, declared}}});
}

void handle(Call& call, const protocol::Sync& /*op*/) {
    Client& client = call.client;
    if (client.loads.empty()) {
        syncWithMixer(call.core, call.defer());
    } else {
        client.syncs.push_back({call.defer(), *client.loads.rbegin()});
    }
}

}  // namespace cued::engine
