// Verbs that start and control sounds. Handles, shares and emitters end with the connection that made them,
// so outside the prompt a verb that makes one stays for as long as it lasts.
#include <fmt/core.h>

#include <algorithm>

#include "tools/cli/catalogue.hpp"
#include "tools/cli/interrupt.hpp"
#include "tools/cli/op_verb.hpp"
#include "tools/cli/output.hpp"
#include "tools/cli/stage_choice.hpp"
#include "tools/cli/values.hpp"

namespace cued::cli {
namespace {

struct Held {
    std::string_view kind;  // the flag that numbers it
    std::string_view endEvent;
    protocol::Message letGo;
};

Exit sendAndHold(protocol::View op, const Held& held, const Arguments& arguments, Session& session) {
    const Id owner = session.join({.events = {{std::string{held.endEvent}}}}).client;
    const InterruptScope scope;
    printReply(session.request(op), arguments);
    const Id number = *arguments.integer(held.kind);
    if (arguments.json()) {
        printJson(fmt::format(R"({{"{}":{},"owner":{}}})", held.kind, number, owner));
    } else {
        print(fmt::format("Holding {} {} as owner {}. Ctrl-C lets go.", held.kind, number, owner),
              Style::dim);
    }
    if (const auto ended = session.nextEvent()) {
        printEvent(ended->line, arguments.json());
    } else {
        session.request(held.letGo);
    }
    return Exit::done;
}

Exit startVoice(const protocol::Shape& op, const Arguments& typed, Session& session) {
    if (session.options().staysOpen) return sendOp(op, typed, session);
    Arguments arguments = typed;
    if (arguments.isOn("loop") && !arguments.has("voice") && !arguments.has("from-cue"))
        arguments.add("voice", "1");
    if (!arguments.has("voice")) return sendOp(op, arguments, session);
    const auto stop = protocol::Message::of(protocol::Stop{{.voice = arguments.integer("voice")}});
    return sendAndHold(readFlags(op, arguments), {"voice", VoiceEnded::name, stop}, arguments, session);
}

Exit acquireShare(const protocol::Shape& op, const Arguments& arguments, Session& session) {
    if (session.options().staysOpen) return sendOp(op, arguments, session);
    const auto release = protocol::Message::of(protocol::Release{*arguments.integer("request")});
    return sendAndHold(readFlags(op, arguments), {"request", RequestEnded::name, release}, arguments,
                       session);
}

Exit setSource(const protocol::Shape& op, const Arguments& arguments, Session& session) {
    if (session.options().staysOpen || arguments.has("owner")) return sendOp(op, arguments, session);
    const auto remove = protocol::Message::of(protocol::RemoveSource{*arguments.integer("source")});
    // An emitter has no event of its own, and with no handles of ours there is none of these.
    return sendAndHold(readFlags(op, arguments), {"source", RequestEnded::name, remove}, arguments, session);
}

// The stage's only game or, with no game, its only other client.
std::optional<Id> obviousOwner(Session& session) {
    const auto& welcome = session.welcome();
    const auto status = session.ask<protocol::Status>(protocol::GetStatus{});
    const auto* stage = findStage(status, welcome.stage);
    if (stage == nullptr) return std::nullopt;
    auto others = stage->clients;
    const bool hasGame = std::ranges::any_of(others, &protocol::ClientStatus::game);
    std::erase_if(others,
                  [&](const auto& each) { return each.client == welcome.client || each.game != hasGame; });
    if (others.size() <= 1) return others.empty() ? std::nullopt : std::optional{others.front().client};
    std::vector<std::string> owners;
    owners.reserve(others.size());
    for (const auto& each : others)
        owners.push_back(fmt::format("{} ({})", each.client, each.name.value_or("no name")));
    throw Failure{Exit::usage, "whose number is that? Give --owner with one of " + joined(owners, ", ")};
}

// A new connection has no handles, so a number can only be someone else's.
Exit control(const protocol::Shape& op, const Arguments& typed, Session& session) {
    Arguments arguments = typed;
    const auto given = [&](std::string_view flag) { return arguments.has(flag); };
    const bool numbered = std::ranges::any_of(std::array{"voice", "voices", "source", "sources"}, given);
    if (numbered && !given("owner") && !session.options().staysOpen) {
        readFlags(op, arguments);  // bad usage is reported before the daemon is looked for
        if (const auto owner = obviousOwner(session)) arguments.add("owner", std::to_string(*owner));
    }
    return sendOp(op, arguments, session);
}

Verb controlVerb(std::string_view op, std::string example, std::string positional, FieldNames except = {}) {
    return opVerb({.op = op,
                   .example = std::move(example),
                   .positional = std::move(positional),
                   .except = std::move(except),
                   .run = control,
                   .details =
                       "Without --owner, a voice's or a source's number is that of the stage's only game or, "
                       "with no game, of its only other client. At the prompt it is the prompt's own."});
}

Verb holdingVerb(OpVerb declared) {
    declared.details =
        "A handle, a share or an emitter ends with its connection, so outside the prompt cuectl holds one "
        "that it makes until it ends or Ctrl-C is pressed.";
    return opVerb(declared);
}

}  // namespace

std::vector<Verb> voiceVerbs() {
    return {
        holdingVerb({"play", "play coin --at 3,0,-1", "cue", true, {}, startVoice}),
        opVerb({"loop", "loop music --fade-in-ms 1.5s", "cue", true}),
        opVerb({"place", "place music --at -2,0,1", "cue"}),
        opVerb({"looping", "looping music", "cue"}),
        controlVerb("stop", "stop music --fade-ms 2s", "cue"),
        controlVerb("set", "set --channel music --volume 0.5", "cue"),
        controlVerb("get", "get music", "cue"),
        controlVerb("move", "move --voices 1,2 --at 1,0,0,-1,0,0", "", {"packedVoices", "packedSources"}),
        controlVerb("fade", "fade music --to 0.2 --duration-ms 3s --easing outQuad", "cue"),
        controlVerb("cancelFade", "cancel-fade music", "cue"),
        holdingVerb(
            {"crossfade", "crossfade coin --from-cue music --duration-ms 2s", "cue", true, {}, startVoice}),
        holdingVerb({"acquire", "acquire coin --request 1", "cue", true, {}, acquireShare}),
        opVerb({.op = "release",
                .example = "release 1 --fade-out-ms 500ms",
                .positional = "request",
                .details = "A share can be released only by the connection that acquired it, so this is for "
                           "the prompt."}),
        opVerb({"channels", "channels"}),
        opVerb({"meters", "meters"}),
    };
}

std::vector<Verb> worldVerbs() {
    return {
        holdingVerb({"source", "source 7 --owner 1 --at 10,0,-4", "source", false, {}, setSource}),
        controlVerb("removeSource", "remove-source 7", "source"),
        opVerb({"node", "node well --cue music --rows 0,0,-5,1 --rows 8,0,2,3", "node", true}),
        opVerb({"removeNode", "remove-node well", "node"}),
        opVerb({"slice", "slice --at 0,0,0,1 --tolerance 0,0,0,0.5"}),
        opVerb({"audible", "audible well --rows true,false", "node"}),
        opVerb({"waypoint", "waypoint arrive --when 3=1", "on"}),
        opVerb({"anchor", "anchor ship --min -1,0,-4 --max 1,2,4", "anchor"}),
        opVerb({"stats", "stats"}),
    };
}

}  // namespace cued::cli
