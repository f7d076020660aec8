#pragma once

#include <doctest/doctest.h>

#include <cued/client.hpp>

#include "client-lib/link/descriptor.hpp"
#include "protocol/replies.hpp"
#include "tests/support/process.hpp"

namespace cued::test {

using namespace std::chrono_literals;

inline const Spec hum{.freq = 100, .durationMs = 60'000, .gain = 0.5};
inline const Spec blip{.freq = 1000, .durationMs = 10};

// For the stage "game" on that socket, with time limits that a loaded machine meets.
ClientOptions optionsFor(const std::filesystem::path& socket);

// The events of one kind that a client has delivered.
template <class Event>
class Heard : public std::vector<Event> {
public:
    explicit Heard(Client& client)
        : subscription_{client.on<Event>([this](const Event& event) { this->push_back(event); })} {}

private:
    Subscription subscription_;
};

// The number of the game on the stage "game", which others need in order to name its handles.
Id ownerIn(const Daemon& daemon);

// A daemon, and a client of it whose stage has the cues "hum" and "blip".
struct Game {
    explicit Game(DaemonOptions daemonOptions = {}, const std::function<void(ClientOptions&)>& adjust = {});

    // A raw connection to the stage.
    Connection wire() const;
    protocol::State state() const { return wire().must(R"({"op":"state"})").as<protocol::State>(); }
    Id owner() const { return ownerIn(daemon); }
    protocol::VoiceState stateOf(const Voice& voice) const;
    // Polls until it holds.
    bool until(const std::function<bool()>& condition);
    // Lets that much be rendered.
    void runFor(double ms);
    void writeTone(const std::string& name, double hz = 500, std::size_t frames = 4800) const;

    Daemon daemon;
    std::vector<Error> errors;
    Client audio;
    Subscription onError;
};

// A socket that listens there, for a test that plays the daemon.
link::Descriptor listenAt(const std::filesystem::path& socket);

// What the call throws; a test failure if it throws nothing.
Error thrownBy(const std::function<void()>& call);
bool mentions(std::string_view text, std::string_view part);

// The middle of a captured sound, away from its start and end.
Audio middleOf(const Audio& capture);

}  // namespace cued::test
