// Verbs that act on a stage as a whole.
#include "tools/cli/catalogue.hpp"
#include "tools/cli/op_verb.hpp"

namespace cued::cli {
namespace {

Verb muteVerb(const std::string& name, std::string help, bool muted) {
    return {.name = name,
            .help = std::move(help),
            .example = name,
            .run = [muted](const Arguments& arguments, Session& session) {
                printReply(session.tell(protocol::SetMuted{muted}), arguments);
                return Exit::done;
            }};
}

Exit sayHello(const protocol::Shape& /*op*/, const Arguments& arguments, Session& session) {
    std::string reply = R"({"ok":true)";
    protocol::writeMembers(
        reply, protocol::View::of(session.join(readFlags<protocol::Hello>(arguments, {"stage"}))));
    printReply(protocol::Document{}.parse(reply + '}'), arguments);
    return Exit::done;
}

Verb helloVerb() {
    Verb verb = opVerb({.op = "hello",
                        .example = "hello --stage menu --locked",
                        .except = {"stage", "events", "assetRoot", "exclusive", "mirror", "tool"},
                        .run = sayHello});
    verb.sharesConnection = false;
    return verb;
}

}  // namespace

std::vector<Verb> stageVerbs() {
    return {
        muteVerb("mute", "Silence the stage; its loops keep their place", true),
        muteVerb("unmute", "Bring a muted stage back", false),
        opVerb({"setMuted", "set-muted false", "muted"}),
        opVerb({"state", "state"}),
        opVerb({"configure", "configure --master-volume 0.8 --panning equalpower"}),
        opVerb({"listener", "listener --at 0,1.7,0 --forward 1,0,0"}),
        opVerb({"snapshot", "snapshot underwater --duration-ms 1s", "snapshot"}),
        opVerb({"focus", "focus true", "focused"}),
        opVerb({"tick", "tick 1000 --time-scale 0.5", "t"}),
        opVerb({"unlock", "unlock"}),
        opVerb({"sync", "sync"}),
        helloVerb(),
        opVerb({"destroy", "destroy"}),
    };
}

}  // namespace cued::cli
