#pragma once

#include "server/engine/core.hpp"

namespace cued::engine {

Cue* findCue(const Stage& stage, const std::string& name);
// Throws unknown-cue.
const std::shared_ptr<Cue>& cueNamed(const Stage& stage, const std::string& name);
// Throws limit if the stage has no room for the name.
Name& nameEntry(Stage& stage, const std::string& name);
void makeRoomForNames(Stage& stage, std::size_t count);
// Notes that the client declares the name. True the first time.
bool firstDeclaration(Client& client, const std::string& cue);
Declaration toneDeclaration(const Core& core, Spec spec, const CueOptions& options);
enum class Rebind : std::uint8_t { restart, keepIfSame, swap };
void bindCue(Core& core, Stage& stage, const std::string& name, Declaration declaration, Rebind rebind,
             ClientId by);
void unbindCue(Core& core, Stage& stage, const std::string& name, ClientId by);
// From 0 up to 1, in the name's own sequence.
double draw(const Core& core, std::optional<std::uint64_t>& state, std::string_view name);

}  // namespace cued::engine
