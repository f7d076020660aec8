#pragma once

#include "server/engine/core.hpp"
#include "server/engine/inputs.hpp"

// One handler for each op, by the file that holds it.
namespace cued::engine {

// Runs the request's handler, and replies or refuses.
void dispatch(Core& core, Client& client, const protocol::Request& request);

// dispatch.cpp
void handle(Call& call, const protocol::Invalid& op);
void handle(Call& call, const protocol::Batch& op);
// stages.cpp
void handle(Call& call, const protocol::Hello& op);
void handle(Call& call, const protocol::Tick& op);
void handle(Call& call, const protocol::GetState& op);
void handle(Call& call, const protocol::Destroy& op);
void handle(Call& call, const protocol::Unlock& op);
void handle(Call& call, const protocol::SetMuted& op);
void handle(Call& call, const protocol::Focus& op);
void handle(Call& call, const Restore& op);
// settings.cpp
void handle(Call& call, const protocol::Configure& op);
void handle(Call& call, const protocol::SetListener& op);
// channels.cpp
void handle(Call& call, const protocol::GetChannels& op);
void handle(Call& call, const protocol::Snapshot& op);
// cues.cpp
void handle(Call& call, const protocol::Define& op);
void handle(Call& call, const protocol::Unload& op);
void handle(Call& call, const protocol::Unregister& op);
void handle(Call& call, const protocol::IsLooping& op);
void handle(Call& call, const protocol::Tweak& op);
// loads.cpp
void handle(Call& call, const protocol::Load& op);
void handle(Call& call, const protocol::Register& op);
void handle(Call& call, const protocol::ApplyBank& op);
void handle(Call& call, const protocol::Reload& op);
void handle(Call& call, const protocol::Sync& op);
// playing.cpp
void handle(Call& call, const protocol::Play& op);
void handle(Call& call, const protocol::Loop& op);
void handle(Call& call, const protocol::Crossfade& op);
void handle(Call& call, const protocol::Acquire& op);
void handle(Call& call, const protocol::Release& op);
// controls.cpp
void handle(Call& call, const protocol::Place& op);
void handle(Call& call, const protocol::Stop& op);
void handle(Call& call, const protocol::Set& op);
void handle(Call& call, const protocol::Move& op);
void handle(Call& call, const protocol::SetSource& op);
void handle(Call& call, const protocol::RemoveSource& op);
// fades.cpp
void handle(Call& call, const protocol::Fade& op);
void handle(Call& call, const protocol::CancelFade& op);
// nodes.cpp
void handle(Call& call, const protocol::SetNode& op);
void handle(Call& call, const Spent& op);
void handle(Call& call, const protocol::RemoveNode& op);
void handle(Call& call, const protocol::SetSlice& op);
void handle(Call& call, const protocol::SetAudible& op);
void handle(Call& call, const protocol::Waypoint& op);
void handle(Call& call, const protocol::SetAnchor& op);
// inspect.cpp
void handle(Call& call, const protocol::Get& op);
void handle(Call& call, const protocol::GetStats& op);
void handle(Call& call, const protocol::GetMeters& op);
void handle(Call& call, const protocol::GetCues& op);
void handle(Call& call, const protocol::Why& op);

}  // namespace cued::engine
