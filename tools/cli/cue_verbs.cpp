// Declaring cues, and finding out what is declared.
#include <fmt/core.h>

#include <filesystem>

#include "protocol/channel_names.hpp"
#include "protocol/design_ops.hpp"
#include "tools/cli/catalogue.hpp"
#include "tools/cli/input.hpp"
#include "tools/cli/op_verb.hpp"
#include "tools/cli/output.hpp"
#include "tools/cli/values.hpp"

namespace cued::cli {
namespace {

namespace fs = std::filesystem;

// The file's own name, if the daemon can open it by one: not a pipe, nor a name that JSON cannot carry.
std::optional<fs::path> nameForDaemon(const std::string& typed) {
    std::error_code fault;
    const fs::path path = fs::canonical(typed, fault);
    const bool named = typed != "-" && !fault && fs::is_regular_file(path) && protocol::isUtf8(path.native());
    return named ? std::optional{path} : std::nullopt;
}

Arguments withAbsoluteRoot(Arguments arguments) {
    if (const auto root = arguments.text("root"))
        arguments.add("root", fs::weakly_canonical(fs::absolute(*root)));
    return arguments;
}

Exit sendWithRoot(const protocol::Shape& op, const Arguments& arguments, Session& session) {
    return sendOp(op, withAbsoluteRoot(arguments), session);
}

Exit sendWithFile(const protocol::Shape& op, Arguments arguments, Session& session, const fs::path& file) {
    arguments.add("root", file.parent_path());
    arguments.add("path", file.filename());
    return sendOp(op, arguments, session);
}

Exit registerFile(const protocol::Shape& /*op*/, const Arguments& typed, Session& session) {
    constexpr std::size_t partBytes = std::size_t{512} << 10;
    Arguments arguments = typed;
    arguments.add("data", "");
    auto part = readFlags<protocol::Register>(arguments);
    Input input{*arguments.text("path")};
    while (true) {
        part.data.data = input.read(partBytes);
        part.more = !input.ended();
        const auto reply = session.tell(part);
        if (part.more) continue;
        printReply(reply, arguments);
        return Exit::done;
    }
}

Exit loadFile(const protocol::Shape& op, const Arguments& arguments, Session& session) {
    if (arguments.has("root")) return sendWithRoot(op, arguments, session);
    const std::string path = *arguments.text("path");
    const auto file = nameForDaemon(path);
    if (!file) return registerFile(op, arguments, session);
    const Input readable{path};
    return sendWithFile(op, arguments, session, *file);
}

Exit loadBankFile(const protocol::Shape& op, const Arguments& arguments, Session& session) {
    if (arguments.has("root")) return sendWithRoot(op, arguments, session);
    const std::string path = *arguments.text("path");
    const Input readable{path};
    const auto file = nameForDaemon(path);
    if (!file) throw Failure{Exit::usage, path + " is not a regular file with a name in UTF-8"};
    return sendWithFile(op, arguments, session, *file);
}

std::string soundText(const protocol::CueSummary& cue) {
    if (cue.spec) {
        const auto& spec = *cue.spec;
        const std::string sweep =
            spec.freqTo.value_or(spec.freq) == spec.freq ? "" : " to " + shortNumber(*spec.freqTo);
        return fmt::format("{} {}{} Hz", protocol::nameOf(spec.wave), shortNumber(spec.freq), sweep);
    }
    return (cue.files.empty() ? "from memory" : joined(cue.files, ", ")) +
           (cue.streamed ? " (streamed)" : "");
}

Exit listCues(const protocol::Shape& op, const Arguments& arguments, Session& session) {
    if (arguments.json()) return sendOp(op, arguments, session);
    const auto list = session.ask<protocol::CueList>(protocol::GetCues{});
    if (list.cues.empty()) {
        print("The stage " + protocol::quote(session.welcome().stage) + " has no cues.");
        return Exit::done;
    }
    Table table{{"CUE", "LOOP", "VOICES", "LENGTH", "CHANNEL", "SOUND"}};
    for (const auto& [name, cue] : list.cues) {
        table.add({name, cue.looping ? Text{"looping", Style::good} : Text{"-", Style::dim},
                   std::to_string(cue.voices), durationText(cue.durationMs),
                   cue.options.channel.value_or(std::string{protocol::defaultChannel}), soundText(cue)});
    }
    table.print();
    return Exit::done;
}

Verb listVerb(const std::string& name, std::string help) {
    Verb verb = opVerb({.op = "cues", .example = name, .run = listCues});
    verb.name = name;
    verb.help = std::move(help);
    return verb;
}

Verb fileVerb(OpVerb declared, std::string fileHelp) {
    declared.startsDaemon = true;
    Verb verb = opVerb(declared);
    verb.positionals.push_back({.name = "path",
                                .value = "FILE",
                                .help = std::move(fileHelp),
                                .offer = Offer::file,
                                .required = true});
    return verb;
}

}  // namespace

std::vector<Verb> cueVerbs() {
    return {
        opVerb({"define", "define coin --wave square --freq 880 --duration-ms 120", "cue", true}),
        fileVerb({.op = "load",
                  .example = "load music theme.ogg --channel music",
                  .positional = "cue",
                  .run = loadFile,
                  .details = "A pipe, or - for standard input, is sent as `register` would send it."},
                 "a sound file"),
        fileVerb({.op = "register",
                  .example = "register music theme.ogg",
                  .positional = "cue",
                  .except = {"data", "more"},
                  .run = registerFile},
                 "a sound file or, with --rate and --channels, 32-bit float samples; - is standard input"),
        listVerb("list", "List the cues and their loops"),
        listVerb("cues", "The same as list"),
        opVerb({"unload", "unload coin", "cue"}),
        opVerb({"unregister", "unregister music", "cue"}),
        opVerb({"reload", "reload music", "cue"}),
        fileVerb({.op = "loadBank", .example = "load-bank sounds.json", .run = loadBankFile}, "a bank file"),
        opVerb({.op = "applyBank",
                .example = R"(apply-bank '{"cues":{"music":{"file":"theme.ogg"}}}' --root .)",
                .positional = "bank",
                .startsDaemon = true,
                .run = sendWithRoot}),
    };
}

}  // namespace cued::cli
