#include <cued/level.hpp>

#include "client-lib/src/from_destructor.hpp"
#include "client-lib/src/session.hpp"

namespace cued {

SoundComponent::SoundComponent(Options options) : options_{std::move(options)} {
    protocol::validate(protocol::View::of(protocol::Play{
        .cue = options_.cue, .options = {.channel = options_.channel, .volume = options_.volume}}));
}

SoundComponent& SoundComponent::operator=(SoundComponent other) noexcept {
    std::swap(options_, other.options_);
    std::swap(session_, other.session_);
    std::swap(voice_, other.voice_);
    return *this;
}

SoundComponent::~SoundComponent() {
    detail::fromDestructor([this] { stop(); });
}

void SoundComponent::addTo(Client& client) {
    stop();
    session_ = client.session_;
    if (options_.playOnAdd) play();
}

Voice SoundComponent::play() {
    if (!session_) throw Error{ErrorCode::noDaemon, "the component has not been added to a client"};
    const PlayOptions options{.loop = options_.loop, .channel = options_.channel, .volume = options_.volume};
    std::exchange(voice_, session_->start({.cue = options_.cue, .options = options})).stop();
    return voice_;
}

void SoundComponent::stop() {
    std::exchange(voice_, {}).stop();
}

}  // namespace cued
