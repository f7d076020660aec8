#include <cued/level.hpp>

#include <algorithm>

#include <cued/client.hpp>

#include "client-lib/src/from_destructor.hpp"

namespace cued {
namespace {

// Forgets those that are over whenever the list is full, so that a long level holds only what is live.
template <class Handle, class IsOver>
Handle hold(std::vector<Handle>& handles, Handle handle, IsOver isOver) {
    if (handles.size() == handles.capacity()) {
        std::erase_if(handles, isOver);
        handles.reserve(2 * handles.size());
    }
    return handles.emplace_back(std::move(handle));
}

}  // namespace

Level::Level(Client& client, std::initializer_list<Sound> sounds) : client_{&client} {
    for (const Sound& sound : sounds) preload(sound);
}

Level::Level(Level&& other) noexcept : client_{other.client_}, held_{std::exchange(other.held_, {})} {}

Level& Level::operator=(Level other) noexcept {
    std::swap(client_, other.client_);
    std::swap(held_, other.held_);
    return *this;
}

Level::~Level() {
    detail::fromDestructor([this] { endHandles(); });
}

Level& Level::define(std::string_view cue, const Spec& spec, const CueOptions& options) {
    client_->define(cue, spec, options, true);
    held_.cues.emplace_back(cue);
    return *this;
}

Level& Level::load(std::string_view cue, std::string_view path, const CueOptions& options) {
    held_.loads.push_back(client_->load(cue, path, options, true));
    held_.cues.emplace_back(cue);
    return *this;
}

bool Level::ready() const {
    return std::ranges::all_of(held_.loads, &Pending::ready);
}

void Level::wait() const {
    for (const Pending& load : held_.loads) load.get();
}

void Level::unload() {
    endHandles();
    for (const std::string& cue : std::exchange(held_, {}).cues) client_->unload(cue);
}

Voice Level::start(std::string_view cue, const PlayOptions& options) {
    return adopt(client_->start(cue, options));
}

Voice Level::adopt(Voice voice) {
    return hold(held_.voices, std::move(voice), [](const Voice& each) { return !each.playing(); });
}

Request Level::requestOnce(std::string_view cue, const PlayOptions& options, Duration fadeOut) {
    return hold(held_.requests, client_->requestOnce(cue, options, fadeOut),
                [](const Request& each) { return !each.active(); });
}

Source Level::addSource(const SourceOptions& options) {
    return hold(held_.sources, client_->addSource(options),
                [](const Source& each) { return !each.exists(); });
}

Node Level::addNode(std::string_view name, std::string_view cue, const NodeOptions& options) {
    return hold(held_.nodes, client_->addNode(name, cue, options),
                [](const Node& each) { return !each.exists(); });
}

void Level::endHandles() const {
    for (const Voice& voice : held_.voices) {
        if (voice.playing()) voice.stop();
    }
    for (const Request& request : held_.requests) request.release();
    for (const Source& source : held_.sources) source.remove();
    for (const Node& node : held_.nodes) node.remove();
}

}  // namespace cued
