#include "tools/cli/prompt.hpp"

#include <unistd.h>

#include <algorithm>

#include "tools/cli/input.hpp"
#include "tools/cli/line_editor.hpp"
#include "tools/cli/output.hpp"
#include "tools/cli/run.hpp"
#include "tools/cli/stage_choice.hpp"

namespace cued::cli {
namespace {

class Interpreter {
public:
    explicit Interpreter(const Arguments& globals)
        : json_{globals.json()}, kept_{sessionOptions(globals, {.staysOpen = true})} {}

    bool finished() const { return finished_; }

    std::string prompt() {
        const auto stage = daemon().stage;
        return (stage ? harmless(*stage) : "cued") + "> ";
    }

    // Where a verb that has a connection of its own should go.
    Session::Options daemon() {
        return {.socket = kept_.options().socket,
                .stage = kept_.joined() ? kept_.welcome().stage : kept_.options().stage};
    }

    Exit run(const std::string& line) {
        return reportingFailure(false, [&] {
            TypedLine typed = splitWords(line);
            if (!typed.openQuote.empty())
                throw Failure{Exit::usage, "the quote " + typed.openQuote + " is not closed"};
            if (typed.words.empty() || typed.words.front().starts_with('#')) return Exit::done;
            std::ranges::transform(typed.words, typed.words.begin(), withHome);
            noticeLostDaemon();
            return runWords(std::move(typed.words));
        });
    }

private:
    Exit runWords(Words words) {
        finished_ = words == Words{"exit"};
        if (finished_) return Exit::done;
        if (words.front() == "use") return use(words);
        if (json_) words.insert(words.begin(), "--json");
        const Command command = parseCommand(std::move(words));
        const bool elsewhere = command.arguments.has("socket") || command.arguments.has("stage");
        if (command.verb != nullptr && command.verb->sharesConnection && !elsewhere)
            return runCommand(command, kept_);
        Session own{sessionOptions(command.arguments, daemon())};
        return runCommand(command, own);
    }

    Exit use(const Words& words) {
        if (words.size() != 2) throw Failure{Exit::usage, "say `use STAGE`"};
        kept_.options().stage = chooseStage(kept_.ask<protocol::Status>(protocol::GetStatus{}), words[1]);
        kept_.close();
        return Exit::done;
    }

    // The verb then starts afresh, with whichever daemon is there now.
    void noticeLostDaemon() {
        try {
            while (kept_.descriptor() >= 0 && kept_.nextEvent(Session::Clock::time_point{})) continue;
        } catch (const Error&) {
            printError("the daemon went away");
        }
    }

    bool json_;
    bool finished_ = false;
    Session kept_;
};

Exit runScript(Interpreter& interpreter) {
    for (Input input{"-"}; !input.ended();) {
        for (const std::string& line : input.readLines()) {
            const Exit status = interpreter.run(line);
            if (status != Exit::done || interpreter.finished()) return status;
        }
    }
    return Exit::done;
}

}  // namespace

Exit runPrompt(const Arguments& globals) {
    Interpreter interpreter{globals};
    if (isatty(STDIN_FILENO) == 0) return runScript(interpreter);
    print("`help` lists the verbs, Tab completes, `use STAGE` changes stage, and `exit` or Ctrl-D leaves.",
          Style::dim);
    LineEditor editor{[&](const TypedLine& line) { return complete(line, interpreter.daemon()); }};
    while (!interpreter.finished()) {
        const auto line = editor.read(interpreter.prompt());
        if (!line) break;
        interpreter.run(*line);
    }
    return Exit::done;
}

}  // namespace cued::cli
